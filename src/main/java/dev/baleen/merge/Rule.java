package dev.baleen.merge;

import dev.baleen.model.Change;
import dev.baleen.model.Row;
import dev.baleen.model.Target;
import java.util.List;

/** How a flow's events become rows. A rule touches nothing but the memory that it is given. */
public interface Rule {

  /**
   * The rule for a flow.
   *
   * @param sequenceBy the positions of the sequence's columns in a change's row
   * @param truncations the target's, to which the caller adds each one before it merges it
   */
  static Rule of(Target target, List<Integer> sequenceBy, Truncations truncations) {
    if (target.keepsHistory()) {
      return sequenceBy.isEmpty()
          ? new Scd2InOrder(target, truncations)
          : new Scd2(target, sequenceBy, truncations);
    }
    return target.keeping().nullsIgnored().isEmpty()
        ? new Scd1(target, truncations)
        : new PartialUpdates(target, truncations);
  }

  Memory.Part part();

  /** A change that concerns all keys is merged with each key that has state. */
  Outcome merge(Memory memory, Change change);

  /** Whether the key has a row, in SCD2 a current one. */
  boolean hasRow(Memory memory);

  /**
   * Takes a row of the target into fresh state, so that history goes on from it and a comparison
   * can miss it.
   */
  void adopt(Memory memory, Row row);
}
