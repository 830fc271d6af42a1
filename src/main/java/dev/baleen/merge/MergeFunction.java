package dev.baleen.merge;

import dev.baleen.merge.state.EventOrder;
import dev.baleen.merge.state.KeyState;
import dev.baleen.merge.state.Truncations;
import dev.baleen.model.ManagedColumns;
import dev.baleen.model.Row;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.Change;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns the events of a flow into writes to its target, one key at a time. All that it remembers
 * about a key is in the {@link KeyState} that it is given.
 */
public interface MergeFunction {

  /**
   * Chooses the merge function for a flow.
   *
   * @param sequenceBy the positions of the {@code sequence_by} columns in a change's row
   * @param truncations the target's truncates. The caller adds each one before it merges it.
   */
  static MergeFunction of(TargetTable target, List<Integer> sequenceBy, Truncations truncations) {
    if (target.softDeletes()) {
      MergeFunction rows = of(target.with(ManagedColumns.NONE), sequenceBy, new Truncations());
      return new SoftDeletes(target, rows, truncations, new DeleteTimes(target, sequenceBy));
    }
    if (target.keepsHistory()) {
      return sequenceBy.isEmpty()
          ? new Scd2InOrder(target, truncations)
          : new Scd2(target, sequenceBy, truncations);
    }
    return target.mergeMode().nullsIgnored().isEmpty()
        ? new Scd1(target, truncations)
        : new PartialUpdates(target, truncations);
  }

  /** The part of a key's state that this function uses. */
  KeyState.Part part();

  /** Merges one change. The caller merges a truncate once for each key that has state. */
  MergeResult merge(KeyState state, Change change);

  /** Merges an upsert of a key that is known to have no state, which saves looking for it. */
  default MergeResult mergeFirst(KeyState state, Change change) {
    return merge(state, change);
  }

  /** Whether the key has a row in the target; in SCD2, a current one. */
  boolean hasRow(KeyState state);

  /** The sequence and position of the key's latest event, or null if the key has no state. */
  @Nullable EventOrder latestOrder(KeyState state);

  /**
   * Takes a row that the target already has into empty state, so that its history continues from
   * that row, and a comparison can find that the key has gone.
   */
  void adopt(KeyState state, Row row);

  /**
   * The writes that give the target the key's row as state has it, for a reload that has found
   * another one there. The change has just been merged. A feed's older events give no writes.
   */
  List<Change> rewrite(KeyState state, Change change);
}
