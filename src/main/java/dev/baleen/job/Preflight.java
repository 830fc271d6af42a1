package dev.baleen.job;

import dev.baleen.database.Database;
import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Problem;
import dev.baleen.model.Problems;
import dev.baleen.model.Table;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.FlowBinder;
import dev.baleen.pipeline.FlowSpec;
import dev.baleen.pipeline.Pipeline;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.Feed;
import dev.baleen.target.Bookkeeping;
import dev.baleen.target.Fitness;
import dev.baleen.target.PipelineRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares a pipeline file with its source and its target. It writes nothing. */
public final class Preflight {
  private final Pipeline pipeline;
  private final Feed feed;
  private final Problems problems;

  public Preflight(Pipeline pipeline, Feed feed, Problems problems) {
    this.pipeline = pipeline;
    this.feed = feed;
    this.problems = problems;
  }

  /** The plan, if no error was found. A side that cannot be reached does not hide the other's. */
  public Optional<Plan> check(RunOptions options) {
    FlinkOptions.check(pipeline, problems);
    boolean sourceAnswers = attempt(() -> feed.checkServer(problems));
    Database target = null;
    try {
      target = Database.open(pipeline.target(), "check");
    } catch (BaleenException e) {
      report(e);
    }
    try (Database database = target) {
      if (database != null) {
        database.catalog().checkServer(problems);
      }
      List<Flow> flows = sourceAnswers ? bind(database) : List.of();
      if (database == null || flows.size() < pipeline.flows().size()) {
        return Optional.empty();
      }
      Plan plan = new Plan(pipeline.name(), pipeline.zone(), pipeline.target(), flows);
      if (problems.all().stream()
          .noneMatch(problem -> problem.place().equals(database.place()) && !problem.isWarning())) {
        checkTogether(plan, database, options);
      }
      return problems.errorCount() == 0 ? Optional.of(plan) : Optional.empty();
    } catch (BaleenException e) {
      report(e);
      return Optional.empty();
    }
  }

  private boolean attempt(Runnable step) {
    try {
      step.run();
      return true;
    } catch (BaleenException e) {
      report(e);
      return false;
    }
  }

  /** Nothing has been written yet, so whatever goes wrong here is a refusal. */
  private void report(BaleenException failure) {
    for (Problem problem : failure.problems()) {
      ErrorCode code = problem.code();
      if (code.severity() != ErrorCode.Severity.REFUSAL) {
        code = code == ErrorCode.UNAVAILABLE ? ErrorCode.CANNOT_CONNECT : ErrorCode.CHECK_FAILED;
      }
      problems.add(code, problem.place(), problem.message());
    }
  }

  private List<Flow> bind(@Nullable Database target) {
    List<Flow> flows = new ArrayList<>();
    for (FlowSpec spec : pipeline.flows()) {
      Table existing =
          target == null ? null : target.catalog().describe(spec.target().value()).orElse(null);
      Optional<Flow> flow =
          feed.describe(spec, problems)
              .flatMap(
                  source -> new FlowBinder(spec, source, pipeline.zone(), problems).bind(existing));
      if (flow.isPresent() && target != null) {
        target.catalog().checkTarget(flow.get().target(), spec.target().place(), problems);
      }
      flow.filter(bound -> isAlone(bound, flows)).ifPresent(flows::add);
    }
    return flows;
  }

  private boolean isAlone(Flow flow, List<Flow> others) {
    for (Flow other : others) {
      if (other.target().id() == flow.target().id() || other.id() == flow.id()) {
        problems.add(
            ErrorCode.TABLE_TAKEN,
            flow.place(),
            "The flow at "
                + other.place()
                + " already writes "
                + other.target().name()
                + ". Give each flow a target of its own.");
        return false;
      }
    }
    return true;
  }

  private void checkTogether(Plan plan, Database target, RunOptions options) {
    Bookkeeping books = new Bookkeeping(target, plan.name());
    new Fitness(target, plan, problems).check(options.resync());
    boolean resuming =
        !options.resync() && books.pipeline().filter(PipelineRow::hasCommitted).isPresent();
    feed.check(plan, books.sourceHandle(), resuming, problems);
    if (!options.resync() || options.acceptGap()) {
      return;
    }
    for (Bookkeeping.FlowRow known : books.flows()) {
      String token = known.feedStart();
      plan.flows().stream()
          .filter(flow -> flow.id() == known.id() && token != null && feed.isStartGone(flow, token))
          .forEach(
              flow ->
                  problems.add(
                      ErrorCode.SOURCE_GAP,
                      flow.place(),
                      "Events that were read from "
                          + flow.source()
                          + " have been removed, so a replay would forget their order and their"
                          + " deletes. Put them back, or add --accept-gap."));
    }
  }
}
