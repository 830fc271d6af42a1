package dev.baleen.database.target;

import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.TableName;
import dev.baleen.model.TargetTable;
import dev.baleen.model.error.Texts;
import dev.baleen.model.event.RowCounts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The staging tables, and the set-based SQL that merges their rows into the target tables. */
public interface StagingArea {
  /** Names the setting to raise, if the server could fail a commit that changes so many tables. */
  default Optional<String> capacityWarning(int tables) {
    return Optional.empty();
  }

  /** Creates the target's staging tables, or gives existing ones the target's present columns. */
  void prepare(TargetTable target);

  /** Drops the target's staging tables, and removes its {@link StagedPages}. */
  void drop(int targetId);

  /** Counts the batches' rows that really are in the staging tables. */
  long count(StagedChanges changes);

  /**
   * Applies each key's last change, in the caller's transaction. Returns the counts by target id.
   */
  Map<Integer, RowCounts> merge(List<StagedChanges> changes, BeforeImages beforeImages);

  /** A query for the keys of the rows to merge. */
  String keys(StagedChanges changes);

  /** Checks now the constraints that would otherwise wait for the commit. */
  void checkDeferred();

  Refusals refusals();

  /** Removes merged batches. */
  void clear(StagedChanges changes);

  /** Removes the rows that meet a condition from any table of staged rows. */
  void remove(String table, String condition);

  /** Removes the batches of all writers but these, which failed attempts have left behind. */
  void sweep(TargetTable target, Set<Integer> liveWriters);

  static BaleenException rowMissing(TargetTable target) {
    return new BaleenException(
            ErrorCode.TARGET_EDITED,
            target.name().toString(),
            "The source updated a row that someone has removed from the target. The update leaves"
                + " out the row's unchanged large values, so the row cannot be written again. Run"
                + " with --resync.")
        .ofTable(target);
  }

  static BaleenException rowsNotWritten(TargetTable target) {
    return new BaleenException(
            ErrorCode.TARGET_EDITED,
            target.name().toString(),
            "A trigger or another session kept rows from being written, so the commit was rolled"
                + " back. Let only this pipeline write the table, then run again. Nothing is lost.")
        .ofTable(target);
  }

  static BaleenException altersStagedValues(TargetTable target, Column column) {
    return new BaleenException(
        ErrorCode.TYPE_MISMATCH,
        target.name().toString(),
        "The column %s is now %s, which would alter values that wait to be committed. Give it its old type back, or run with --resync."
            .formatted(Texts.show(column.name()), column.type()));
  }

  /** The assignments of an UPDATE that turn a staged write into a delete of its row. */
  String asDelete();

  /** The tables that hold the target's staged rows, in columns c0, c1 and so on. */
  List<TableName> tables(TargetTable target);
}
