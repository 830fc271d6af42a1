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
import dev.baleen.pipeline.Lineage;
import dev.baleen.pipeline.Pipeline;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.Feeds;
import dev.baleen.target.Amendments;
import dev.baleen.target.Bookkeeping;
import dev.baleen.target.Fitness;
import dev.baleen.target.PipelineRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares a pipeline file with its source and its target. It writes nothing. */
public final class Preflight {
  private final Pipeline pipeline;
  private final Feeds feeds;
  private final Problems problems;

  public Preflight(Pipeline pipeline, Feeds feeds, Problems problems) {
    this.pipeline = pipeline;
    this.feeds = feeds;
    this.problems = problems;
  }

  /** The plan, if no error was found. A side that cannot be reached does not hide the other's. */
  public Optional<Plan> check(RunOptions options) {
    FlinkOptions.check(pipeline, problems);
    boolean sourceAnswers =
        attempt(() -> feeds.members().forEach(member -> member.feed().checkServer(problems)));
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
      Map<Integer, Lineage> lineages =
          database != null
                  && !options.resync()
                  && new Bookkeeping(database, pipeline.name())
                      .pipeline()
                      .filter(PipelineRow::hasCommitted)
                      .isPresent()
              ? new Amendments(database, pipeline.name()).lineages()
              : Map.of();
      List<Flow> flows = sourceAnswers ? bind(database, lineages) : List.of();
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
        code =
            code == ErrorCode.UNAVAILABLE
                ? ErrorCode.CANNOT_CONNECT
                : code == ErrorCode.SCHEMA_CHANGED
                    ? ErrorCode.SOURCE_NOT_READY
                    : ErrorCode.CHECK_FAILED;
      }
      problems.add(code, problem.place(), problem.message());
    }
  }

  /** The sound flows, with the tables that a first run would create. The target is not asked. */
  List<Flow> bindToSources() {
    List<Flow> flows = new ArrayList<>();
    attempt(() -> flows.addAll(bind(null, Map.of())));
    return flows;
  }

  /** The sound flows, each of which must have its table. */
  List<Flow> bindToExistingTargets() {
    List<Flow> flows = new ArrayList<>();
    attempt(
        () -> {
          try (Database target = Database.open(pipeline.target(), "check")) {
            flows.addAll(bind(target, Map.of()));
            flows.stream()
                .filter(flow -> target.catalog().columns(flow.target().name()).isEmpty())
                .forEach(
                    flow ->
                        problems.add(
                            ErrorCode.UNKNOWN_TABLE,
                            flow.place(),
                            flow.target().name() + " does not exist yet. Run the pipeline first."));
          }
        });
    return flows;
  }

  /** A flow that has state is bound to the table as it was then, and amended. */
  private List<Flow> bind(@Nullable Database target, Map<Integer, Lineage> lineages) {
    List<Flow> flows = new ArrayList<>();
    for (FlowSpec spec : pipeline.flows()) {
      Table existing =
          target == null ? null : target.catalog().describe(spec.target().value()).orElse(null);
      Lineage lineage = lineages.getOrDefault(spec.id(), Lineage.NONE);
      Optional<Table> source =
          feeds.of(spec.id()).describe(spec, problems).map(now -> base(spec, now, lineage));
      Optional<Flow> flow =
          source.flatMap(
              table ->
                  new FlowBinder(pipeline, spec, table, problems)
                      .bind(
                          existing != null || target == null
                              ? existing
                              : design(spec, table, target),
                          flows));
      if (flow.isPresent() && target != null) {
        target.catalog().checkTarget(flow.get().target(), spec.target().place(), problems);
      }
      // A flow that only misfits its table goes on, so that a changed declaration is reported too.
      flow.or(
              () ->
                  source.flatMap(
                      table ->
                          new FlowBinder(pipeline, spec, table, new Problems()).bind(null, flows)))
          .map(lineage::amend)
          .map(
              amended ->
                  existing == null || lineage.amendments().isEmpty()
                      ? amended
                      : amended.fittedTo(existing))
          .ifPresent(flows::add);
    }
    return flows;
  }

  /** A declaration that needs the table as it is now has changed, and is reported as that. */
  private Table base(FlowSpec spec, Table now, Lineage lineage) {
    Table then = lineage.base(now, spec);
    return new FlowBinder(pipeline, spec, then, new Problems()).bind(null, List.of()).isPresent()
        ? then
        : now;
  }

  /** The table that a first run would create. */
  private @Nullable Table design(FlowSpec spec, Table source, Database target) {
    return new FlowBinder(pipeline, spec, source, new Problems())
        .bind(null, List.of())
        .map(flow -> target.catalog().design(flow.target()))
        .orElse(null);
  }

  private void checkTogether(Plan plan, Database target, RunOptions options) {
    Bookkeeping books = new Bookkeeping(target, plan.name());
    new Fitness(target, plan, problems).check(options.resync());
    boolean resuming =
        !options.resync() && books.pipeline().filter(PipelineRow::hasCommitted).isPresent();
    String handle = resuming ? books.pipeline().orElseThrow().sourceHandle() : books.ownHandle();
    feeds
        .members()
        .forEach(member -> member.feed().check(member.share(plan), handle, resuming, problems));
    for (Flow flow : resuming ? plan.flows() : List.<Flow>of()) {
      attempt(() -> feeds.of(flow.id()).checkGrowth(plan, flow));
    }
    if (!options.resync() || options.acceptGap()) {
      return;
    }
    for (Bookkeeping.FlowRow known : books.flows()) {
      String token = known.feedStart();
      plan.flows().stream()
          .filter(
              flow ->
                  flow.id() == known.id()
                      && token != null
                      && feeds.of(flow.id()).isStartGone(flow, token))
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
