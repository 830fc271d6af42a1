package dev.baleen.database.target;

import dev.baleen.model.Position;
import dev.baleen.model.TargetTable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The staged rows that one commit must merge into one table.
 *
 * @param rows how many rows the batches hold for the table
 * @param toastColumns the columns in which some row has an unchanged TOAST value
 * @param truncatedAt the position of the source table's last TRUNCATE in these batches, if any
 * @param loading whether some of these rows may have been staged during a load or a reload
 * @param likelyNew whether a first load is filling an empty table, and gives each row only once
 * @param slice the only keys to merge, during the search for a refused row
 */
public record StagedChanges(
    TargetTable target,
    List<Batch> batches,
    long rows,
    Set<Integer> toastColumns,
    @Nullable Position truncatedAt,
    boolean loading,
    boolean likelyNew,
    Refusals.@Nullable Slice slice) {
  /** The same, once some of the rows have been inserted from their pages. */
  public StagedChanges without(long inserted) {
    return new StagedChanges(
        target, batches, rows - inserted, toastColumns, truncatedAt, loading, likelyNew, slice);
  }

  public StagedChanges only(Refusals.Slice keys) {
    return new StagedChanges(
        target, batches, rows, toastColumns, truncatedAt, loading, false, keys);
  }
}
