package dev.baleen.target.commit;

import dev.baleen.database.Database;
import dev.baleen.database.target.StagedPages;
import dev.baleen.database.target.StagingArea;
import dev.baleen.database.target.TargetDialect;
import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Problem;
import dev.baleen.model.TargetTable;
import dev.baleen.model.error.PlannedRestart;
import dev.baleen.model.event.SourceProgress;
import dev.baleen.pipeline.plan.Plan;
import dev.baleen.target.Committable;
import dev.baleen.target.Run;
import dev.baleen.target.metadata.EvidenceStore;
import dev.baleen.target.metadata.Fence;
import dev.baleen.target.metadata.JoinedFlows;
import dev.baleen.target.metadata.MetadataStore;
import dev.baleen.target.metadata.PipelineLifecycle;
import dev.baleen.target.metadata.row.FlowRow;
import dev.baleen.target.metadata.row.PipelineRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns completed checkpoints into commits. This is the second phase of the two-phase commit whose
 * first phase is {@code StagingWriter}.
 *
 * <p>It assumes that:
 *
 * <ul>
 *   <li>A job has one committer, and one thread calls it. Only the two getters for metrics may be
 *       called from others.
 *   <li>Barriers are aligned. When a checkpoint is sealed, every writer's committable for it has
 *       arrived, and the rows that it counts are durable in the staging tables.
 *   <li>Flink may skip the notification that a checkpoint has completed. A later one stands for all
 *       before it.
 *   <li>Checkpoint ids are reused after a restore. So a commit has a random id, which is recorded
 *       in the transaction that merges its rows, and by which {@link Recovery} tells whether it was
 *       made.
 *   <li>The writer lock is held by the very connection that commits, so a committer that has lost
 *       the lock cannot commit.
 * </ul>
 */
public final class Committer {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  /**
   * A failed attempt's writers can go on staging for a while, so one sweep is not enough. A sweep
   * visits every table and is ever less likely to find anything, so the pauses grow from this one.
   */
  private static final int CHECKPOINTS_TO_SECOND_SWEEP = 600;

  private static final int MERGE_ATTEMPTS = 5;

  private final Database database;
  private final MetadataStore store;
  private final Plan plan;
  private final Run run;
  private final Fence fence;
  private final long erasureRevision;

  private final CommitQueue queue;
  private final HeldTables held;
  private final TargetCascades cascades;
  private final Consumer<String> messages;
  private final TableSetup setup;
  private Map<Integer, Long> joinedRuns = Map.of();

  /** The id of the last commit that this attempt has made or found in the target. */
  private String head = "";

  private long commitCount;
  private long completedCheckpoints;
  private long nextSweep;
  private Set<Integer> sparedWriters = Set.of();

  /** Flink ends a task a moment after its timer has thrown, and no sweep may fall in between. */
  private boolean planMayBeOld;

  private volatile Duration lastCommit = Duration.ZERO;

  /** Gives {@code messages} a line whenever a lock keeps a table from being altered. */
  public Committer(Database database, Plan submitted, Run run, Consumer<String> messages) {
    this.database = database;
    this.run = run;
    store = MetadataStore.of(database, run.pipeline());
    erasureRevision = store.erasures().revision();
    plan = store.schemaChanges().currentPlan(submitted);
    fence = store.fence(run);
    this.messages = messages;
    setup = new TableSetup(store, plan, run, messages);
    boolean linked =
        TargetDialect.of(database)
            .catalog()
            .haveForeignKeysAmong(plan.targets().stream().map(TargetTable::name).toList());
    queue = new CommitQueue(linked || replaysIntoAdoptedTable(), run.number());
    held = new HeldTables(store, plan, run, linked);
    cascades = new TargetCascades(store, plan, linked);
  }

  /**
   * A replay into an adopted SCD2 table passes through the feed's earlier histories, which must not
   * replace the one that is there. So the load is one commit, as it is under foreign keys, where it
   * brings children before their parents.
   */
  private boolean replaysIntoAdoptedTable() {
    Set<Integer> adopting = store.adoptingTargets();
    return plan.flows().stream()
        .anyMatch(flow -> flow.replaysHistory() && adopting.contains(flow.target().id()));
  }

  /**
   * Becomes the pipeline's writer, prepares the tables, and commits what the restored checkpoint
   * still owes. It must be called first.
   *
   * @param state null if nothing was restored
   */
  public void recover(@Nullable CommitterState state) {
    fence.takeWriterLock();
    PipelineRow row = database.transaction(() -> resume(state));
    held.refresh();
    held.beginAgainIfDue(messages);
    if (held.mustCatchUpFirst()) {
      queue.catchUpFirst();
    }
    setup.prepare(row.version());
    database.inTransaction(this::accept);
    commitUpTo(Long.MAX_VALUE);
  }

  private PipelineRow resume(@Nullable CommitterState state) {
    PipelineRow row = fence.lock();
    List<FlowRow> flows = store.flows().stream().filter(flow -> plan.has(flow.id())).toList();
    queue.restore(state, Recovery.owedCommits(run.pipeline(), state, row, flows), row);
    joinedRuns = flows.stream().collect(Collectors.toMap(FlowRow::id, FlowRow::joinedRun));
    head = row.commits().head();
    commitCount = row.commits().count();
    store.waits().record(Optional.empty());
    return row;
  }

  /** Raises the fence, unless the plan is out of date or the owed batches are incomplete. */
  private void accept() {
    PipelineRow row = fence.lock();
    Plan current = store.schemaChanges().currentPlan(plan);
    if (current.schemaChangeCount() != plan.schemaChangeCount()
        || current.flows().size() != plan.flows().size()) {
      throw Fence.schemaChanged();
    }
    if (!queue.pending().isEmpty()) {
      transaction(queue.pending(), row).checkComplete();
    }
    store.schemaChanges().followedAfter(row.version());
    fence.accept(row.schema().revision(), plan.zone());
    store.holds().restarted();
  }

  public void receive(Committable committable) {
    queue.add(committable);
  }

  public void receive(SourceProgress progress) {
    queue.add(progress);
    for (SourceProgress.Notice notice : progress.notices()) {
      if (notice instanceof SourceProgress.Waiting waiting) {
        store.waits().recordSourceWait(waiting);
      }
    }
  }

  /**
   * Stops the job if a comparison that ends in this checkpoint deletes too much. The checkpoint
   * then never completes, so state does not keep the deletes either.
   */
  public void checkRemovals() {
    Optional<BaleenException> failure = DeleteGuard.check(plan, queue.unsealed());
    if (failure.isPresent() && !isMassDeleteAllowed()) {
      throw failure.get();
    }
  }

  /** Restarts the job, before this checkpoint completes, if it has yet to learn of an erasure. */
  public void checkErasures() {
    store.erasures().checkRevision(erasureRevision);
  }

  private boolean isMassDeleteAllowed() {
    return run.allowsMassDelete()
        && store.pipeline().filter(row -> row.runs().caughtUp() != run.number()).isPresent();
  }

  /** Ends this checkpoint's share of the input, and returns the state to store with it. */
  public CommitterState seal(long checkpoint) {
    queue.seal(checkpoint);
    return new CommitterState(
        run.epoch(), Map.copyOf(joinedRuns), head, commitCount, queue.pending());
  }

  /**
   * Commits this completed checkpoint and those before it, as far as they are {@linkplain
   * CommitQueue#due due}. Returns whether that made a commit.
   */
  public boolean complete(long checkpoint) {
    long before = commitCount;
    commitUpTo(checkpoint);
    Set<Integer> liveWriters = queue.liveWriters();
    if (!liveWriters.isEmpty() && !planMayBeOld) {
      boolean due = completedCheckpoints++ == nextSweep;
      if (due) {
        nextSweep = 2 * nextSweep + CHECKPOINTS_TO_SECOND_SWEEP;
      }
      // A failed attempt's writer is spared while its batches wait for their transaction's end.
      if (due || !liveWriters.containsAll(sparedWriters)) {
        sweep(liveWriters);
        sparedWriters = liveWriters;
      }
    }
    return commitCount > before;
  }

  /**
   * Removes what failed attempts have staged, and the records and staging tables of removed flows.
   * A checkpoint of this attempt must have completed, as no restore needs any of that afterwards.
   */
  private void sweep(Set<Integer> liveWriters) {
    StagingArea staging = TargetDialect.of(database).stagingArea();
    database.inTransaction(
        () -> {
          fence.lock();
          store.rejects().sweepStaged(liveWriters);
          List<TargetTable> targets =
              plan.targets().stream().filter(target -> !held.hasParkedRows(target)).toList();
          new StagedPages(database).sweep(targets, liveWriters);
          database.inShares(targets, fence::lock, target -> staging.sweep(target, liveWriters));
        });
    store
        .waits()
        .retry(messages)
        .inTransaction(
            () -> {
              fence.lock();
              PipelineLifecycle.forgetRemoved(store, plan, fence::lock);
            });
  }

  private void commitUpTo(long checkpoint) {
    List<PendingCommit> due = queue.due(checkpoint);
    if (!due.isEmpty()) {
      long started = System.nanoTime();
      commitWithRetries(due)
          .ifPresent(result -> committed(result, Duration.ofNanos(System.nanoTime() - started)));
      queue.removeOldest(due.size());
    }
    List<PendingCommit> left = queue.pending();
    if (!left.isEmpty()) {
      heartbeat();
      // A source's warning may explain why its transaction does not end, so it cannot wait for the
      // commit.
      for (SourceProgress.Notice notice : left.get(left.size() - 1).progress().notices()) {
        if (notice instanceof SourceProgress.PassEnd end && end.warning() != null) {
          store.recordSourceWarning(end.flow(), end.warning());
        }
      }
    }
  }

  private void committed(CommitTransaction.Result result, Duration took) {
    head = result.id();
    commitCount++;
    if (!held.isEmpty()) {
      held.refresh();
    }
    lastCommit = took;
    LOG.info(
        "Committed pipeline={} checkpoint={} version={} events={} rejected={} inserted={}"
            + " updated={} deleted={} duration_ms={}",
        run.pipeline(),
        result.checkpoint(),
        result.version(),
        result.events().read(),
        result.events().rejected(),
        result.rows().inserted(),
        result.rows().updated(),
        result.rows().deleted(),
        took.toMillis());
  }

  /**
   * Another session may update a column of its own in a target row. That moves the row, so a merge
   * that runs at the same time misses it. The next attempt finds it.
   */
  private Optional<CommitTransaction.Result> commitWithRetries(List<PendingCommit> due) {
    for (int attempt = 1; ; attempt++) {
      try {
        return database.transaction(() -> commit(due));
      } catch (BaleenException e) {
        if (RefusalSearch.canExplain(e)
            && database.transaction(() -> transaction(due, fence.lock()).unpackPages())) {
          continue;
        }
        if (e.code() == ErrorCode.SCHEMA_CHANGED && e.table().isPresent()) {
          plan.flowsInto(e.table().getAsInt())
              .forEach(flow -> store.widenedTargets().restartIfWidened(run, flow));
        }
        if (e.code() != ErrorCode.TARGET_EDITED || attempt >= MERGE_ATTEMPTS) {
          BaleenException explained =
              RefusalSearch.canExplain(e) ? transaction(due, fence.current()).explain(e) : e;
          explained
              .table()
              .ifPresent(
                  id -> store.tunedTables().restartWithoutIndexes(plan.flowsInto(id), e, messages));
          throw explained;
        }
      }
    }
  }

  private Optional<CommitTransaction.Result> commit(List<PendingCommit> due) {
    PipelineRow row = fence.lock();
    if (row.runs().fence() != run.number() || !row.commits().head().equals(head)) {
      throw new BaleenException(
          ErrorCode.UNAVAILABLE,
          run.pipeline(),
          "The target's last commit is not the one that this attempt knows: another attempt has"
              + " committed, or the target has failed over. The job must restart from its last"
              + " checkpoint.");
    }
    // Making a pin needs a lock on the pipeline's row, so none can appear during this commit.
    boolean savesImages = run.retain() != null || !store.pins().isEmpty();
    return transaction(due, row)
        .apply(savesImages ? setup::layout : null, queue.hasCaughtUp(due.get(due.size() - 1)));
  }

  private CommitTransaction transaction(List<PendingCommit> due, PipelineRow row) {
    return new CommitTransaction(store, plan, held, cascades, due, row);
  }

  /** The plan of this attempt. */
  public Plan plan() {
    return plan;
  }

  /** Whether the records of removed flows are gone, so that new ones can take their tables. */
  public boolean takesNewFlows() {
    return completedCheckpoints > 0;
  }

  /** Restarts the job if a table joins it or leaves it. */
  public void join(JoinedFlows.Arrivals arrivals) {
    planMayBeOld = true;
    if (store.joinedFlows().join(run, plan, arrivals, messages)) {
      throw new PlannedRestart("The patterns match other tables now, and the job follows.");
    }
    planMayBeOld = false;
  }

  /** Restarts the job if a command has asked for a held table to be tried again. */
  public void retryHeldTablesIfAsked() {
    held.retryIfAsked();
  }

  /**
   * Keeps the writer lock's lease alive, and records how many events are waiting for a source
   * transaction or a load to end.
   */
  public void heartbeat() {
    fence.heartbeat(queue.stagedEvents());
  }

  /** Records that the run ends as planned, if it has caught up. */
  public void recordFinish() {
    new EvidenceStore(store).recordFinish(run.number());
  }

  /** What looks wrong with the flows, although nothing has failed. */
  public List<Problem> warnings() {
    return store.warnings();
  }

  /** How many rows belong to checkpoints that are sealed but not committed. */
  public long stagedRows() {
    return queue.stagedRows();
  }

  /** How long the last commit took. */
  public Duration lastCommit() {
    return lastCommit;
  }
}
