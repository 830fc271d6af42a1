package dev.baleen.target.commit;

import dev.baleen.database.Database;
import dev.baleen.database.history.HistoryLayout;
import dev.baleen.database.target.Batch;
import dev.baleen.database.target.BeforeImages;
import dev.baleen.database.target.StagedChanges;
import dev.baleen.database.target.StagingArea;
import dev.baleen.database.target.TargetDialect;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Position;
import dev.baleen.model.TableSchema;
import dev.baleen.model.TargetTable;
import dev.baleen.model.error.Texts;
import dev.baleen.model.event.EventCounts;
import dev.baleen.model.event.RowCounts;
import dev.baleen.model.event.SourceProgress;
import dev.baleen.pipeline.Reading;
import dev.baleen.pipeline.plan.Flow;
import dev.baleen.pipeline.plan.Plan;
import dev.baleen.target.Committable;
import dev.baleen.target.metadata.CommitRecorder;
import dev.baleen.target.metadata.MetadataStore;
import dev.baleen.target.metadata.row.PipelineRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The statements of one commit: it merges the batches of one or more checkpoints into the target
 * tables, and records that in the metadata store. The {@link Committer} begins and ends the
 * transaction.
 */
final class CommitTransaction {
  /** What a commit has done. The checkpoint is the last that it covers. */
  record Result(String id, long checkpoint, long version, EventCounts events, RowCounts rows) {}

  private final MetadataStore store;
  private final Database database;
  private final Plan plan;
  private final HeldTables held;
  private final TargetCascades cascades;
  private final List<PendingCommit> due;
  private final PipelineRow before;
  private final StagingArea staging;
  private final PagedLoads pages;
  private final List<Committable> committables;
  private final List<SourceProgress.Notice> notices;
  private final SourceProgress progress;

  /**
   * {@code before} is the pipeline's row before this commit. It must be locked for {@link #apply}.
   */
  CommitTransaction(
      MetadataStore store,
      Plan plan,
      HeldTables held,
      TargetCascades cascades,
      List<PendingCommit> due,
      PipelineRow before) {
    this.held = held;
    this.cascades = cascades;
    this.store = store;
    database = store.database();
    this.plan = plan;
    this.due = due;
    this.before = before;
    staging = TargetDialect.of(database).stagingArea();
    pages = new PagedLoads(database);
    committables = due.stream().flatMap(pending -> pending.committables().stream()).toList();
    notices =
        due.stream()
            .flatMap(pending -> pending.progress().notices().stream())
            .filter(notice -> plan.has(notice.flow()))
            .toList();
    progress = last(due).progress();
  }

  /**
   * Returns nothing if there was no work, in which case it records only the source's progress.
   *
   * @param historyLayouts where before-images go, by target id, or null if none are saved
   * @param caughtUp whether the sources have given all that waited when this attempt began
   */
  Optional<Result> apply(@Nullable IntFunction<HistoryLayout> historyLayouts, boolean caughtUp) {
    CommitRecorder recorder = store.commitRecorder(plan, before);
    List<PendingCommit> withWork = due.stream().filter(PendingCommit::hasWork).toList();
    if (withWork.isEmpty() && !endsLoad() && !held.hasWork(caughtUp) && !recordsSchemaChange()) {
      recorder.recordProgress(
          due.stream().anyMatch(PendingCommit::progressIsNew) ? progress : SourceProgress.START);
      return Optional.empty();
    }
    List<StagedChanges> staged = changes();
    List<StagedChanges> changes = held.toMerge(staged);
    checkComplete(changes);
    BeforeImages images = beforeImages(changes, historyLayouts);
    Map<Integer, RowCounts> rows = merge(changes, images);
    Set<Integer> withImages = new HashSet<>(images.tables().keySet());
    withImages.removeIf(table -> rows.getOrDefault(table, RowCounts.NONE).equals(RowCounts.NONE));
    withImages.addAll(store.guardedTables().settleMerged(changes, images));
    if (rejects() > 0) {
      store.rejects().commitStaged(batches(), before.version() + 1);
    }

    Map<Integer, EventCounts> counts = counts();
    recorder.addTotals(counts, rows, notices);
    recorder.updateHealth(committables, endsLoad());
    recorder.updatePassStats(notices, counts);
    boolean endsReload = store.reloads().record(plan, notices, rows);
    store.waitingPages().record(notices);
    store.replays().record(notices);
    boolean releases = held.record(staged, caughtUp);
    // The commit takes the id of its last checkpoint with work. That checkpoint has the same state
    // as the idle ones after it, so it can still be restored.
    String id = last(withWork.isEmpty() ? due : withWork).id();
    EventCounts allEvents = counts.values().stream().reduce(EventCounts.NONE, EventCounts::plus);
    RowCounts allRows = rows.values().stream().reduce(RowCounts.NONE, RowCounts::plus);
    Optional<Set<Integer>> incomplete =
        progress.phase() == SourceProgress.Phase.STREAMING && (endsLoad() || endsReload || releases)
            ? Optional.of(recorder.incompleteTables())
            : Optional.empty();
    incomplete.ifPresent(
        tables ->
            withImages.addAll(
                store.guardedTables().settleReloaded(plan, tables, images.version())));
    store.vacuumQueue().recordImages(images.version(), withImages);
    long version =
        recorder.recordCommit(
            id,
            batches(),
            progress,
            allEvents,
            allRows,
            !withImages.isEmpty() || endsDeltaCommit());
    incomplete.ifPresent(tables -> recorder.settleTables(tables, version));
    store.tableStates().record(version, version > before.version());
    if (historyLayouts == null) {
      recorder.expireEarlierVersions();
    }
    // This comes last, because it may lock a staging table until the transaction ends.
    changes.forEach(staging::clear);
    pages.clear();
    return Optional.of(new Result(id, last(due).checkpoint(), version, allEvents, allRows));
  }

  private static PendingCommit last(List<PendingCommit> commits) {
    return commits.get(commits.size() - 1);
  }

  /** A table has no earlier versions to keep until its first load has ended. */
  private BeforeImages beforeImages(
      List<StagedChanges> changes, @Nullable IntFunction<HistoryLayout> historyLayouts) {
    Map<Integer, HistoryLayout> loaded = new HashMap<>();
    if (historyLayouts != null) {
      store
          .histories()
          .startedAmong(changes.stream().map(table -> table.target().id()).toList())
          .forEach(id -> loaded.put(id, historyLayouts.apply(id)));
    }
    return new BeforeImages(before.version() + 1, loaded);
  }

  /** Writes the target tables, and returns the changed rows by target id. */
  private Map<Integer, RowCounts> merge(List<StagedChanges> changes, BeforeImages images) {
    List<StagedChanges> left = changes.stream().map(table -> pages.write(table, images)).toList();
    Map<Integer, RowCounts> rows = cascades.merge(staging, left, images);
    pages.count(rows);
    changes.forEach(this::checkColumns);

    staging.checkDeferred();
    return rows;
  }

  /**
   * Turns the pages of a commit that has failed into staged rows, which the merge can take or find
   * fault with. Returns whether there were any.
   */
  boolean unpackPages() {
    return pages.unpack(held.toMerge(changes()));
  }

  /**
   * Adds the table, the row and the trigger to a failure of this commit, which must have been
   * rolled back.
   */
  BaleenException explain(BaleenException failure) {
    List<StagedChanges> changes = held.toMerge(changes());
    for (StagedChanges table : changes) {
      if (database.catalog().columns(table.target().name()).isEmpty()) {
        return failure.ofTable(table.target());
      }
    }
    return new RefusalSearch(database, cascades, failure).explain(changes);
  }

  private boolean recordsSchemaChange() {
    return plan.schemaChangeCount() > 0
        && progress.phase() == SourceProgress.Phase.STREAMING
        && due.stream().anyMatch(PendingCommit::progressIsNew)
        && store.schemaChanges().awaitsVersionAfter(before.version());
  }

  /** Each commit of a Delta table gets a version that can be pinned, even if it changes no row. */
  private boolean endsDeltaCommit() {
    return notices.stream()
        .anyMatch(
            notice ->
                notice instanceof SourceProgress.PassEnd
                    && plan.has(notice.flow())
                    && plan.flow(notice.flow()).source().reading().mode() == Reading.Mode.COMMITS);
  }

  private boolean endsLoad() {
    return before.isLoading() && progress.phase() == SourceProgress.Phase.STREAMING;
  }

  private List<StagedChanges> changes() {
    Set<Integer> hadRows = before.isLoading() ? store.adoptingTargets() : Set.of();
    Set<Integer> reloading = store.reloads().reloadingTargets();
    Map<Integer, Position> truncations = new HashMap<>();
    for (SourceProgress.Notice notice : notices) {
      if (notice instanceof SourceProgress.Truncation truncation) {
        truncations.put(plan.flow(truncation.flow()).target().id(), truncation.position());
      }
    }
    boolean loading =
        before.isLoading()
            || due.stream()
                .anyMatch(pending -> pending.progress().phase() == SourceProgress.Phase.LOADING);
    List<StagedChanges> changes = new ArrayList<>();
    Set<Integer> changed = new HashSet<>(truncations.keySet());
    committables.forEach(committable -> changed.addAll(committable.tables().keySet()));
    Set<Integer> passed =
        notices.stream()
            .filter(SourceProgress.PassEnd.class::isInstance)
            .map(SourceProgress.Notice::flow)
            .collect(Collectors.toSet());
    for (TargetTable target : plan.targetsAmong(changed)) {
      int id = target.id();
      List<Batch> batches = new ArrayList<>();
      Set<Integer> toastColumns = new TreeSet<>();
      long count = 0;
      for (Committable committable : committables) {
        Committable.Rows rows = committable.tables().get(id);
        if (rows != null) {
          batches.add(committable.batch());
          toastColumns.addAll(rows.toastColumns());
          count += rows.count();
        }
      }
      if (count > 0 || truncations.containsKey(id)) {
        changes.add(
            new StagedChanges(
                target,
                batches,
                count,
                toastColumns,
                truncations.get(id),
                loading || reloading.contains(id),
                before.isLoading() && !hadRows.contains(id) && stagesEachKeyOnce(target, passed),
                null));
      }
    }
    return changes;
  }

  /**
   * Whether each of the table's keys is staged at most once in this commit. That is not so if a
   * pass has ended in it, because the pass after a table's load reads again what has changed
   * meanwhile.
   */
  private boolean stagesEachKeyOnce(TargetTable target, Set<Integer> flowsWithPassEnd) {
    List<Flow> flows = plan.flowsInto(target);
    Flow flow = flows.get(0);
    return flows.size() == 1 && flow.hasUniqueKeys() && !flowsWithPassEnd.contains(flow.id());
  }

  /** Refuses unless the staging tables hold exactly the rows that the committables count. */
  void checkComplete() {
    checkComplete(changes());
  }

  private void checkComplete(List<StagedChanges> changes) {
    for (StagedChanges table : changes) {
      long found = staging.count(table);
      found += found < table.rows() ? pages.find(table) : 0;
      checkCount(table.target().name().toString(), table.rows(), found);
    }
    if (rejects() > 0) {
      checkCount("baleen.rejects", rejects(), store.rejects().countStaged(batches()));
    }
  }

  private static void checkCount(String table, long expected, long found) {
    if (found != expected) {
      throw new BaleenException(
          ErrorCode.BATCH_LOST,
          table,
          ("The checkpoint has staged %s rows for this table, but the target holds %s of them: it"
                  + " was restored from a backup, or another run has gone on from an earlier state."
                  + " Resume from the newest checkpoint, or run with --resync.")
              .formatted(Texts.count(expected), Texts.count(found)));
    }
  }

  /**
   * Refuses if a column's type has been altered, because a narrower one would have rounded values
   * in silence. This runs after the merge, whose lock on the table keeps the types from changing
   * until the commit.
   */
  private void checkColumns(StagedChanges changes) {
    TargetTable target = changes.target();
    TableSchema now = TableSchema.feed(database.catalog().columns(target.name()));
    for (Column column : target.columns()) {
      if (now.column(column.name())
          .filter(found -> found.type().definition().equals(column.type().definition()))
          .isEmpty()) {
        throw new BaleenException(
                ErrorCode.SCHEMA_CHANGED,
                target.name().toString(),
                "The type of the column "
                    + Texts.show(column.name())
                    + " was altered under the running job. Run again; nothing is lost.")
            .ofTable(target);
      }
    }
  }

  private long rejects() {
    return committables.stream().mapToLong(Committable::rejects).sum();
  }

  private List<Batch> batches() {
    return committables.stream().map(Committable::batch).toList();
  }

  /** By flow id. A TRUNCATE counts as one applied event, although no writer has seen it. */
  private Map<Integer, EventCounts> counts() {
    Map<Integer, EventCounts> counts = new HashMap<>();
    committables.forEach(
        committable ->
            committable
                .counts()
                .forEach((flow, more) -> counts.merge(flow, more, EventCounts::plus)));
    for (SourceProgress.Notice notice : notices) {
      if (notice instanceof SourceProgress.Truncation) {
        counts.merge(notice.flow(), EventCounts.APPLIED, EventCounts::plus);
      }
    }
    return counts;
  }
}
