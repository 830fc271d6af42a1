package dev.baleen.database;

import dev.baleen.model.RowCounts;
import dev.baleen.model.Target;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The staging tables, and the set-based SQL that moves their rows into the targets. */
public interface StagingArea {

  /** Makes the target's staging tables, or gives existing ones the target's present types. */
  void prepare(Target target);

  /** Makes an empty list of the keys that a resync has seen. */
  void startNotingKeys(Target target);

  void drop(int targetId);

  /** How many of the rows are really there. */
  long count(StagedChanges changes);

  /** Applies each key's last change, inside the caller's transaction. By target id. */
  Map<Integer, RowCounts> merge(List<StagedChanges> changes, Imaging imaging);

  /** Deletes the rows whose keys were not noted, and ends the noting. By target id. */
  Map<Integer, RowCounts> deleteUnseen(List<Target> targets, Imaging imaging);

  /** Removes merged batches. */
  void clear(StagedChanges changes);

  /** Removes the batches of all other writers. */
  void sweep(Target target, Set<Integer> liveWriters);
}
