package dev.baleen.target;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.Batch;
import dev.baleen.database.BatchLoader;
import dev.baleen.database.Database;
import dev.baleen.model.Change;
import dev.baleen.model.Counts;
import dev.baleen.model.Position;
import dev.baleen.model.Removals;
import dev.baleen.model.Target;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.Plan;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** One writer's batches: it loads them, keeps their tally, and gives a receipt for each. */
public final class Stager {
  private static final long FLUSH_BYTES = 4 << 20;

  /**
   * Past this size a batch grows only while no commit is under way, so a slow target slows the
   * source. The wait cannot last, as a commit needs nothing from a writer.
   */
  private static final long OVERLAP_BYTES = 24 << 20;

  private static final class Tally {
    final Set<Integer> kept = new TreeSet<>();
    long rows;
  }

  private final Map<Integer, Target> targets;
  private final BatchLoader loader;
  private final Fence fence;
  private final long revision;
  private final int writer = new SecureRandom().nextInt(Integer.MAX_VALUE);
  private final Map<Integer, Counts> counts = new HashMap<>();
  private final Map<Integer, Tally> tables = new HashMap<>();
  private final Map<Integer, String> warnings = new HashMap<>();
  private final Map<Integer, Long> late = new HashMap<>();
  private final Map<Integer, Removals> removals = new HashMap<>();
  private final Map<Integer, Boolean> alone;
  private Batch batch;
  private long ordinal;
  private long rejects;
  private long flushedBytes;

  /** The checkpoint is the one that was restored, or 0. */
  public Stager(Database database, Plan submitted, Run run, long checkpoint) {
    revision = new Fence(database, run).accepted().map(PipelineRow::readyRevision).orElse(-1L);
    Plan plan = new Amendments(database, run.pipeline()).current(submitted);
    targets = plan.byFlow(Flow::target);
    alone = plan.byFlow(flow -> plan.flowsInto(flow.target()).size() == 1);
    loader = database.dialect().batchLoader(database, run.pipeline());
    fence = new Fence(database, run);
    batch = new Batch(writer, (int) checkpoint);
    ordinal = checkpoint << Integer.SIZE;
  }

  public void add(Merged merged) {
    counts.merge(merged.flow(), merged.counts(), Counts::plus);
    if (merged.late()) {
      late.merge(merged.flow(), 1L, Long::sum);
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
    }
  }

  /**
   * Changes from a log that has its target to itself keep its order, which holds across writers and
   * against a TRUNCATE. Others are numbered as they come, and the numbers rise across restores as
   * checkpoint ids do.
   */
  private void add(Change change) {
    Target target = requireNonNull(targets.get(change.flow()));
    Position position = change.position();
    if (position.isInLog() && alone.getOrDefault(change.flow(), false)) {
      loader.add(batch, target, change, position.major(), position.minor());
    } else {
      loader.add(batch, target, change, 0, ordinal++);
    }
    Tally tally = tables.computeIfAbsent(change.key().target(), unused -> new Tally());
    tally.rows++;
    if (change.row().hasKept()) {
      IntStream.range(0, target.columns().size())
          .filter(change.row()::isKept)
          .forEach(tally.kept::add);
    }
  }

  public boolean isFull() {
    return loader.bufferedBytes() >= FLUSH_BYTES;
  }

  public void flush() {
    if (loader.bufferedBytes() > 0) {
      fence.checkRevision(revision);
    }
    flushedBytes += loader.bufferedBytes();
    if (flushedBytes > OVERLAP_BYTES && loader.bufferedBytes() > 0) {
      fence.awaitCommit();
    }
    loader.flush();
  }

  /** Drops what has not been flushed. A restore brings it again. */
  public void discard() {
    loader.discard();
  }

  /** Ends the batch, which must be flushed, and begins the one that follows this checkpoint. */
  public Receipt seal(long checkpoint) {
    Map<Integer, Receipt.Rows> rows = new HashMap<>();
    tables.forEach((target, tally) -> rows.put(target, new Receipt.Rows(tally.rows, tally.kept)));
    Receipt receipt =
        new Receipt(
            batch,
            Map.copyOf(counts),
            rows,
            rejects,
            Map.copyOf(late),
            Map.copyOf(warnings),
            Map.copyOf(removals));
    removals.clear();
    late.clear();
    counts.clear();
    warnings.clear();
    tables.clear();
    rejects = 0;
    flushedBytes = 0;
    batch = new Batch(writer, (int) checkpoint);
    ordinal = checkpoint << Integer.SIZE;
    return receipt;
  }
}
