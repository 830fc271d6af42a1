package dev.baleen.target.stage;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.Database;
import dev.baleen.database.target.Batch;
import dev.baleen.database.target.BatchLoader;
import dev.baleen.database.target.StagedRow;
import dev.baleen.database.target.TargetDialect;
import dev.baleen.model.Key;
import dev.baleen.model.Position;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.EventCounts;
import dev.baleen.model.event.LoadPage;
import dev.baleen.model.event.Origin;
import dev.baleen.model.event.Removals;
import dev.baleen.pipeline.plan.Plan;
import dev.baleen.target.Committable;
import dev.baleen.target.Run;
import dev.baleen.target.metadata.Fence;
import dev.baleen.target.metadata.MetadataStore;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Loads one subtask's merged rows into the staging tables, one batch for each checkpoint, and
 * describes each batch in a {@link Committable}. This is the first phase of the two-phase commit.
 * It has no state to restore: a batch whose checkpoint fails is never committed, and is swept
 * later.
 */
public final class StagingWriter implements AutoCloseable {
  private static final long SEND_BYTES = 4 << 20;

  /**
   * A batch with this many tables takes another only while the committer is free. Otherwise each
   * commit of a load could have more tables than the last, until the target has no locks for them.
   */
  private static final int OVERLAP_TABLES = 500;

  private static final class TableStats {
    final Set<Integer> toastColumns = new TreeSet<>();
    long rows;
  }

  /**
   * Where a flow's rows go.
   *
   * @param rowKeys the positions of the columns that identify a row
   * @param soleWriter whether no other flow writes the target
   * @param paged whether its first load is staged in pages
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Destination(
      TargetTable target, int[] rowKeys, boolean soleWriter, boolean paged) {}

  private final Map<Integer, Destination> destinations;
  private final WriteBuffer buffer;
  private final BatchLoader loader;
  private final PageBuffer pages;
  private final BatchSender sender;
  private final Map<Integer, TargetTable> targets = new HashMap<>();

  /** Random, so that it differs from the writers of earlier attempts. */
  private final int writer = new SecureRandom().nextInt(Integer.MAX_VALUE);

  private final Map<Integer, EventCounts> counts = new HashMap<>();
  private final Map<Integer, TableStats> tables = new HashMap<>();
  private final Map<Integer, String> warnings = new HashMap<>();
  private final Map<Integer, Long> outOfOrder = new HashMap<>();
  private final Map<Integer, Removals> removals = new HashMap<>();

  private Batch batch;
  private long ordinal;
  private long rejects;
  private boolean closed;

  /**
   * The committer must have accepted the run.
   *
   * @param checkpoint the one that was restored, or 0
   * @param bufferBytes how much heap the {@link WriteBuffer} may take
   */
  public StagingWriter(
      Database database, Plan submitted, Run run, long checkpoint, long bufferBytes) {
    MetadataStore store = MetadataStore.of(database, run.pipeline());
    Fence fence = store.fence(run);
    long revision = fence.accepted().map(row -> row.schema().readyRevision()).orElse(-1L);
    Plan plan = store.schemaChanges().currentPlan(submitted);
    TargetDialect dialect = TargetDialect.of(database);
    loader = dialect.batchLoader(run.pipeline());
    // Pages are inserted one table at a time, which foreign keys among the tables would refuse.
    boolean linked =
        dialect
            .catalog()
            .haveForeignKeysAmong(plan.targets().stream().map(TargetTable::name).toList());
    destinations =
        plan.byFlow(
            flow ->
                new Destination(
                    flow.target(),
                    flow.target().rowKeys().stream().mapToInt(Integer::intValue).toArray(),
                    !plan.isShared(flow.target()),
                    !linked && !plan.isShared(flow.target()) && loader.takesPages(flow.target())));
    pages = new PageBuffer(database);
    sender = new BatchSender(loader, pages, fence, revision);
    plan.targets().forEach(target -> targets.put(target.id(), target));
    batch = new Batch(writer, (int) checkpoint);
    ordinal = checkpoint << Integer.SIZE;
    buffer = new WriteBuffer(bufferBytes, this::stage);
  }

  public void add(MergedEvent merged) {
    counts.merge(merged.flow(), merged.counts(), EventCounts::plus);
    if (merged.outOfOrder()) {
      outOfOrder.merge(merged.flow(), 1L, Long::sum);
    }
    merged.writes().forEach(this::add);
    if (merged.warning() != null) {
      warnings.put(merged.flow(), merged.warning());
    }
    if (merged.removals() != null) {
      removals.merge(merged.flow(), merged.removals(), Removals::plus);
    }
    if (merged.reject() != null) {
      loader.add(batch, ordinal++, merged.reject());
      rejects++;
      sendIfFull();
    }
  }

  /**
   * Numbers a write, so that the commit can tell which of a row's writes is the last. If the flow
   * reads a log and is the target's only writer, the number is the log position, which can be
   * compared across subtasks and with a TRUNCATE. Other writes are numbered as they arrive. Those
   * numbers rise across restores, as checkpoint ids do.
   */
  private void add(Change change) {
    Destination to = requireNonNull(destinations.get(change.flow()));
    if (change.operation() == Change.Operation.LOADED_PAGE) {
      addPage(to, change);
      return;
    }
    Position position = Objects.requireNonNullElse(change.origin().replayedAt(), change.position());
    boolean keepsLogOrder = position.isInLog() && to.soleWriter();
    Origin.Transaction source = change.origin().transaction();
    StagedRow write =
        new StagedRow(
            change.key().target(),
            change.operation(),
            change.row(),
            keepsLogOrder ? position.major() : 0,
            keepsLogOrder ? position.minor() : ordinal++,
            source == null ? null : source.time());
    if (to.paged() && write.operation() == Change.Operation.LOADED && LoadPage.takes(write.row())) {
      pages.addRow(batch, to.target(), write);
      staged(write.target(), 1);
    } else if (write.marks()) {
      stage(write); // It must not replace the write that holds the row's last values.
    } else if (position.isInTable()) {
      stage(write); // A read of a table shows each row once, so the buffer would save nothing.
    } else if (to.target().keepsHistory()) {
      buffer.add(new Key(change.key().target(), change.row().project(to.rowKeys())), write);
    } else {
      buffer.add(change.key(), write);
    }
  }

  private void addPage(Destination to, Change page) {
    if (to.paged()) {
      pages.addPage(batch, to.target(), page.row());
      staged(page.key().target(), page.row().width());
    } else {
      LoadPage.rows(page.row()).forEach(row -> add(page.causing(Change.Operation.UPSERT, row)));
    }
  }

  private void stage(StagedRow write) {
    TargetTable target = requireNonNull(targets.get(write.target()));
    loader.add(batch, target, write);
    TableStats stats = staged(write.target(), 1);
    if (write.row().hasUnchangedToast()) {
      IntStream.range(0, target.columns().size())
          .filter(write.row()::isUnchangedToast)
          .forEach(stats.toastColumns::add);
    }
  }

  /** Counts rows that have been added to the batch. */
  private TableStats staged(int target, int rows) {
    TableStats stats = tables.computeIfAbsent(target, unused -> new TableStats());
    if (stats.rows == 0 && tables.size() > OVERLAP_TABLES) {
      sender.awaitCommitter();
    }
    stats.rows += rows;
    sendIfFull();
    return stats;
  }

  private void sendIfFull() {
    if (sender.bufferedBytes() >= SEND_BYTES) {
      sender.send();
    }
  }

  /** Makes all that has been added durable. After {@link #close} it does nothing. */
  public void flush() {
    if (!closed) {
      buffer.flush();
      sender.endBatch();
    }
  }

  /** Drops what has not been flushed. After a restore, the source gives those events again. */
  @Override
  public void close() {
    closed = true;
    sender.close();
  }

  /** Ends the batch, which must be flushed, and begins the one that follows this checkpoint. */
  public Committable seal(long checkpoint) {
    Map<Integer, Committable.Rows> rows = new HashMap<>();
    tables.forEach(
        (target, stats) -> rows.put(target, new Committable.Rows(stats.rows, stats.toastColumns)));
    Committable committable =
        new Committable(
            batch,
            Map.copyOf(counts),
            rows,
            rejects,
            Map.copyOf(outOfOrder),
            Map.copyOf(warnings),
            Map.copyOf(removals));
    removals.clear();
    outOfOrder.clear();
    counts.clear();
    warnings.clear();
    tables.clear();
    rejects = 0;
    batch = new Batch(writer, (int) checkpoint);
    ordinal = checkpoint << Integer.SIZE;
    return committable;
  }
}
