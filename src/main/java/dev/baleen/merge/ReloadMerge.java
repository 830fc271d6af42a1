package dev.baleen.merge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.baleen.merge.state.EventOrder;
import dev.baleen.merge.state.KeyState;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.Origin;
import dev.baleen.model.reload.KeptRows;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges the rows that a reload has read. They are ordinary events, with three additions: a row
 * that the target holds wrongly is written although state calls it unchanged, a row of the target
 * that state lacks is adopted, and rows that {@code on_truncate: ignore} has kept are not removed.
 */
public final class ReloadMerge {
  private ReloadMerge() {}

  /** {@code loadLeftNoState} says that a row of the first load can lack state. */
  public static MergeResult merge(
      MergeFunction function, KeyState state, Change change, boolean loadLeftNoState) {
    Origin.Reload reload = requireNonNull(change.origin().reload());
    boolean removal = change.operation() == Change.Operation.REMOVE;
    if (function.latestOrder(state) == null) {
      if (reload.currentRow() != null || (removal && (reload.kept().any() || loadLeftNoState))) {
        function.adopt(state, requireNonNullElse(reload.currentRow(), change.row()));
      } else if (loadLeftNoState
          && reload.found() == Origin.Found.SAME_ROW
          && !change.operation().deletes()) {
        // No write of this key is on its way, as a later change would have left state.
        return MergeResult.UNCHANGED;
      }
    }
    if (removal && isKept(function.latestOrder(state), reload.kept())) {
      return MergeResult.UNCHANGED;
    }
    MergeResult merged = function.merge(state, change);
    Origin.Found expected =
        change.operation().deletes() ? Origin.Found.NO_ROW : Origin.Found.SAME_ROW;
    List<Change> writes = new ArrayList<>(merged.writes());
    if (reload.found() != expected && (writes.isEmpty() || reload.currentRow() != null)) {
      writes.addAll(function.rewrite(state, change));
    }
    if (removal && loadLeftNoState) {
      function.adopt(state, change.row()); // So the key cannot pass for one that was only loaded.
    }
    // A row that is read again may tie with its own earlier self, which is no conflict.
    return new MergeResult(writes.isEmpty() ? merged.verdict() : Verdict.APPLIED, writes, null);
  }

  private static boolean isKept(@Nullable EventOrder latest, KeptRows kept) {
    return kept.any() || (latest != null && kept.covers(latest.position()));
  }
}
