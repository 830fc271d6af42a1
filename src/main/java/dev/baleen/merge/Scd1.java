package dev.baleen.merge;

import dev.baleen.merge.state.ContentDigests;
import dev.baleen.merge.state.EventOrder;
import dev.baleen.merge.state.KeyState;
import dev.baleen.merge.state.LatestEvent;
import dev.baleen.merge.state.Truncations;
import dev.baleen.model.Position;
import dev.baleen.model.Row;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.Change.Operation;
import dev.baleen.model.event.Origin;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * SCD1: the latest event of a key decides. The target has that event's row, or no row if it is a
 * delete. A feed's delete stays in state like any event, so a late upsert cannot revive the key.
 */
final class Scd1 implements MergeFunction {
  private final TargetTable target;
  private final Truncations truncations;
  private final ContentDigests digests;

  Scd1(TargetTable target, Truncations truncations) {
    this.target = target;
    this.truncations = truncations;
    digests = new ContentDigests(target);
  }

  @Override
  public MergeResult merge(KeyState state, Change change) {
    KeyState.Cell<LatestEvent> cell = state.latestEvent();
    if (change.operation() == Operation.REMOVE) {
      return Deletes.forgetKey(cell, change);
    }
    LatestEvent stored = cell.get();
    if (truncations.blocks(change.sequence())) {
      return Deletes.olderThanTruncate(target, stored != null, change);
    }
    Origin.Reload reload = change.origin().reload();
    if (reload != null && reload.decides()) {
      return replace(cell, stored, change, reload);
    }
    return change.operation() == Operation.TRUNCATE
        ? truncate(cell, stored, change)
        : keepLatest(cell, stored, change);
  }

  @Override
  public MergeResult mergeFirst(KeyState state, Change change) {
    state.latestEvent().set(LatestEvent.of(change, digests));
    return MergeResult.applied(change, null);
  }

  /** Takes a mirror's row from a reload. The source may have gone back, as after a restore. */
  private MergeResult replace(
      KeyState.Cell<LatestEvent> cell,
      @Nullable LatestEvent stored,
      Change change,
      Origin.Reload reload) {
    LatestEvent incoming = LatestEvent.of(change, digests);
    if (stored == null || !changesNothing(stored, incoming, change)) {
      cell.set(incoming);
      return MergeResult.applied(change, null);
    }
    if (!stored.sequence().equals(incoming.sequence()) || reload.kept().covers(stored.position())) {
      cell.set(incoming);
    }
    return MergeResult.UNCHANGED;
  }

  /** Orders the change against the stored event by their sequences. */
  private MergeResult keepLatest(
      KeyState.Cell<LatestEvent> cell, @Nullable LatestEvent stored, Change change) {
    if (stored == null || change.origin().voids(stored.position())) {
      cell.set(LatestEvent.of(change, digests));
      return MergeResult.applied(change, null);
    }
    int order = change.sequence().compareTo(stored.sequence());
    if (order < 0) {
      return MergeResult.STALE;
    }
    LatestEvent incoming = LatestEvent.of(change, digests);
    if (order == 0) {
      return breakTie(cell, stored, incoming, change);
    }
    cell.set(incoming);
    return changesNothing(stored, incoming, change)
        ? MergeResult.UNCHANGED
        : MergeResult.applied(change, null);
  }

  /**
   * Of two events with the same sequence, the one at the later position wins. Events that have no
   * sequence are always ordered here, and never conflict.
   */
  private MergeResult breakTie(
      KeyState.Cell<LatestEvent> cell, LatestEvent stored, LatestEvent incoming, Change change) {
    boolean same = changesNothing(stored, incoming, change);
    boolean sequenced = !change.sequence().isNone();
    Position conflict =
        sequenced && !same && digests.isComparable(stored.content()) ? stored.position() : null;
    if (change.position().isBefore(stored.position())) {
      return MergeResult.dropped(sequenced && same ? Verdict.UNCHANGED : Verdict.STALE, conflict);
    }
    // Polls, scans and snapshots arrive in order, so an unchanged row needs no new position.
    if (!(same && change.position().isInPass())) {
      cell.set(incoming);
    }
    return same ? MergeResult.UNCHANGED : MergeResult.applied(change, conflict);
  }

  /**
   * An insert is always written, because the target may have lost the row to a key that is spelled
   * differently but is equal under the target's collation.
   */
  private static boolean changesNothing(LatestEvent stored, LatestEvent incoming, Change change) {
    return change.operation() != Operation.INSERT
        && Objects.equals(incoming.content(), stored.content());
  }

  /**
   * Deletes the key if its latest event is older than the truncate. Its state is cleared, because
   * {@link Truncations} blocks every event that the state would have blocked.
   */
  private MergeResult truncate(
      KeyState.Cell<LatestEvent> cell, @Nullable LatestEvent stored, Change truncate) {
    if (stored == null || stored.sequence().compareTo(truncate.sequence()) >= 0) {
      return MergeResult.UNCHANGED;
    }
    cell.set(null);
    return stored.isDelete()
        ? MergeResult.UNCHANGED
        : MergeResult.applied(Deletes.ofKey(target, truncate), null);
  }

  @Override
  public KeyState.Part part() {
    return KeyState.Part.NEWEST;
  }

  @Override
  public boolean hasRow(KeyState state) {
    LatestEvent stored = state.latestEvent().get();
    return stored != null && !stored.isDelete();
  }

  @Override
  public @Nullable EventOrder latestOrder(KeyState state) {
    LatestEvent stored = state.latestEvent().get();
    return stored == null ? null : stored.order();
  }

  @Override
  public void adopt(KeyState state, Row row) {
    state.latestEvent().set(LatestEvent.ADOPTED);
  }

  @Override
  public List<Change> rewrite(KeyState state, Change change) {
    LatestEvent stored = state.latestEvent().get();
    return stored != null
            && stored.sequence().equals(change.sequence())
            && changesNothing(stored, LatestEvent.of(change, digests), change)
        ? List.of(change)
        : List.of();
  }
}
