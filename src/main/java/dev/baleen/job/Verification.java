package dev.baleen.job;

import dev.baleen.audit.Difference;
import dev.baleen.audit.Verifier;
import dev.baleen.database.Database;
import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Mark;
import dev.baleen.model.Problem;
import dev.baleen.model.Problems;
import dev.baleen.model.TableName;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.FlowSpec;
import dev.baleen.pipeline.Pipeline;
import dev.baleen.pipeline.Plan;
import dev.baleen.pipeline.SourceSpec;
import dev.baleen.source.Feed;
import dev.baleen.source.Feeds;
import dev.baleen.target.Bookkeeping;
import dev.baleen.target.PipelineRow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Verifies each flow of a pipeline that reads a database, beside its job or with none running. */
public final class Verification {
  private static final Duration PAUSE = Duration.ofMillis(100);

  /** The job is given up on if its cursor stands still for this long. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Pipeline pipeline;
  private final Consumer<String> messages;

  public Verification(Pipeline pipeline, Consumer<String> messages) {
    this.pipeline = pipeline;
    this.messages = messages;
  }

  /** Returns how many keys differ. */
  public long run(BiConsumer<Flow, Difference> found) {
    if (!(pipeline.source() instanceof SourceSpec.Log log)) {
      throw new BaleenException(
          ErrorCode.USAGE,
          pipeline.file().toString(),
          "Only a database can be compared with the target. For a feed, use rehearse.");
    }
    Problems problems = new Problems();
    try (Feeds feeds = new Feeds(pipeline)) {
      List<Flow> flows = new Preflight(pipeline, feeds, problems).bindToExistingTargets();
      problems.throwIfErrors();
      Plan plan = new Plan(pipeline.name(), pipeline.zone(), pipeline.target(), flows);
      try (Database target = Database.open(plan.target(), "verify")) {
        Bookkeeping books = new Bookkeeping(target, plan.name());
        if (!books.isRunning()) {
          messages.accept(
              "The job is not running, so changes that it has yet to read count as differences.");
        }
        long differences = 0;
        for (FlowSpec spec : pipeline.flows()) {
          Flow flow = plan.flow(spec.id());
          Optional<String> obstacle =
              spec.from() == null
                  ? Verifier.obstacle(plan, flow)
                  : Optional.of("it does not read a database");
          obstacle.ifPresent(
              reason ->
                  messages.accept(
                      new Problem(
                              ErrorCode.WARNING,
                              flow.place(),
                              "This flow is not verified, as " + reason + ".")
                          .toString()));
          differences +=
              obstacle.isPresent() ? 0 : verify(flow, log, feeds.of(flow.id()), books, found);
        }
        return differences;
      }
    }
  }

  private long verify(
      Flow flow,
      SourceSpec.Log log,
      Feed feed,
      Bookkeeping books,
      BiConsumer<Flow, Difference> found) {
    boolean purged =
        books.flows().stream()
            .anyMatch(
                row ->
                    row.id() == flow.id()
                        && row.feedStart() != null
                        && feed.isStartGone(flow, row.feedStart()));
    Verifier.Result result =
        new Verifier(
                flow,
                TableName.parse(flow.source()).orElseThrow(),
                () -> Database.open(log.endpoint(), "verify"),
                () -> Database.open(pipeline.target(), "verify"),
                purged)
            .run(() -> catchUp(feed, books), difference -> found.accept(flow, difference));
    messages.accept(
        "%s: %s rows, %s of %s ranges compared row by row, %s keys differ.%s"
            .formatted(
                flow.target().name(),
                Texts.count(result.rows()),
                Texts.count(result.differingRanges()),
                Texts.count(result.ranges()),
                Texts.count(result.differences()),
                result.unsettled() == 0
                    ? ""
                    : " "
                        + Texts.count(result.unsettled())
                        + " keys change too often to be compared."));
    return result.differences();
  }

  private void catchUp(Feed feed, Bookkeeping books) {
    if (!books.isRunning()) {
      return;
    }
    java.util.function.Predicate<String> reached = feed.goal();
    String progress = "";
    Instant moved = Instant.now();
    for (PipelineRow row = books.pipeline().orElseThrow();
        row.phase() == Mark.Phase.LOADING || !reached.test(row.cursor());
        row = books.pipeline().orElseThrow()) {
      String now = row.cursor() + " " + row.loadDone() + " " + row.waiting();
      if (!now.equals(progress)) {
        progress = now;
        moved = Instant.now();
      } else if (moved.plus(PATIENCE).isBefore(Instant.now())) {
        throw new BaleenException(
            ErrorCode.RUN_FAILED,
            pipeline.name(),
            "The job has stopped making progress, so changes on their way cannot be told from"
                + " faults. See its status, then verify again.");
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
