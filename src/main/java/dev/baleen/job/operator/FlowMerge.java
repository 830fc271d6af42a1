package dev.baleen.job.operator;

import dev.baleen.merge.MergeFunction;
import dev.baleen.merge.MergeResult;
import dev.baleen.merge.ReloadMerge;
import dev.baleen.merge.SeenKeys;
import dev.baleen.merge.SequenceInheritance;
import dev.baleen.merge.state.EventOrder;
import dev.baleen.merge.state.KeyState;
import dev.baleen.merge.state.Truncations;
import dev.baleen.model.KeyFactory;
import dev.baleen.model.Position;
import dev.baleen.model.Row;
import dev.baleen.model.error.PlannedRestart;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.EventCounts;
import dev.baleen.model.event.LoadPage;
import dev.baleen.model.event.Origin;
import dev.baleen.model.event.RejectRow;
import dev.baleen.model.event.RejectedEvent;
import dev.baleen.pipeline.decode.ChangeDecoder;
import dev.baleen.pipeline.plan.Flow;
import dev.baleen.target.stage.MergedEvent;
import java.util.List;
import java.util.Optional;

/** All that one subtask needs to merge a flow's events. */
record FlowMerge(
    Flow flow,
    MergeFunction function,
    SeenKeys seenKeys,
    Truncations truncations,
    ErasureFilter erasures,
    FutureSequenceCheck futureCheck,
    StatelessLoads statelessLoads,
    boolean forgetsFilteredRows) {
  static FlowMerge of(Flow flow, Truncations truncations, StatelessLoads statelessLoads) {
    MergeFunction function =
        MergeFunction.of(flow.target(), flow.merge().sequenceBy(), truncations);
    return new FlowMerge(
        flow,
        function,
        new SeenKeys(flow.target(), function),
        truncations,
        new ErasureFilter(flow),
        new FutureSequenceCheck(flow),
        statelessLoads,
        flow.forgetsFilteredRows());
  }

  /** Restarts the job if the source already reads an added column that this plan lacks. */
  static void checkWidth(Flow flow, Row row) {
    if (row.width() != flow.source().inputs().size()) {
      throw new PlannedRestart(
          flow.source().name() + " has gained a column, and the target follows.");
    }
  }

  /** The change's key must be selected in the state. */
  MergedEvent merge(KeyState state, Change change) {
    checkWidth(flow, change.row());
    if (change.operation() == Change.Operation.LOADED) {
      MergeResult result = function.mergeFirst(state, change);
      return MergedEvent.of(change.flow(), result.verdict().count(), result.writes());
    }
    boolean filtered = change.operation() == Change.Operation.FILTERED;
    boolean staysOut =
        forgetsFilteredRows
            && (change.operation() == Change.Operation.DELETE || filtered)
            && function.latestOrder(state) == null;
    // Neither state nor a reload knows of a row that is marked as deleted, and it must go too.
    if (staysOut
        && (filtered ? change.position().equals(Position.LOAD) : targetLacksRow(change.origin()))) {
      return MergedEvent.of(change.flow(), EventCounts.UNCHANGED, List.of());
    }
    Position seenAt = seenKeys.see(state, change);
    if (change.origin().reload() != null) {
      MergeResult result =
          ReloadMerge.merge(function, state, change, statelessLoads.has(change.key().target()));
      EventCounts counts =
          staysOut && targetLacksRow(change.origin())
              ? EventCounts.UNCHANGED
              : result.verdict().count();
      return seenAt == null
          ? MergedEvent.of(change.flow(), counts, result.writes())
          : new MergedEvent(
              change.flow(),
              counts.plus(EventCounts.CONFLICT),
              false,
              result.writes(),
              Rejects.duplicate(flow, change, seenAt),
              null,
              null);
    }
    if (SequenceInheritance.concerns(change)) {
      return mergeWithoutSequence(state, change);
    }
    MergeResult result = function.merge(state, change);
    // Such a delete is still written once, as the target can have a row that a reload has yet to
    // find.
    EventCounts counts = staysOut ? EventCounts.UNCHANGED : result.verdict().count();
    Position rival = result.rival();
    // A source's own order can give one position to several changes, of which the last counts.
    RejectRow conflict =
        seenAt != null
            ? Rejects.duplicate(flow, change, seenAt)
            : rival == null || flow.merge().sequenceBy().isEmpty() || isInOrder(rival, change)
                ? null
                : Rejects.conflict(flow, change, rival);
    return new MergedEvent(
        change.flow(),
        conflict == null ? counts : counts.plus(EventCounts.CONFLICT),
        (result.late() || counts.stale() > 0) && !wasOvertaken(state, change),
        result.writes(),
        conflict,
        futureCheck.warning(change),
        null);
  }

  /** Passes a page on, and leaves no state. It stays whole unless an erasure may concern a row. */
  List<MergedEvent> loadPage(Change page) {
    statelessLoads.add(flow.target().id());
    checkWidth(flow, LoadPage.row(page.row(), 0));
    if (flow.policy().erasures().latest() == 0) {
      EventCounts counts = new EventCounts(page.row().width(), 0, 0, 0, 0);
      return List.of(MergedEvent.of(page.flow(), counts, List.of(page)));
    }
    KeyFactory keys = new KeyFactory(flow.target());
    return LoadPage.rows(page.row()).stream()
        .map(row -> page.causing(Change.Operation.LOADED, row).withKey(keys.of(row)))
        .map(
            change ->
                erasures.merge(
                    change,
                    kept -> MergedEvent.of(kept.flow(), EventCounts.APPLIED, List.of(kept))))
        .toList();
  }

  /** Whether a stream has meant the later of two events with one sequence to replace the other. */
  private static boolean isInOrder(Position rival, Change change) {
    return change.position().amends()
        || rival.amends()
        || (rival.equals(Position.ADOPTED) && change.position().kind() == Position.Kind.STREAM);
  }

  /**
   * Files are read side by side, so an event can meet one of a later file that a single reader
   * would have come to after it.
   */
  private boolean wasOvertaken(KeyState state, Change change) {
    Position own = change.position();
    if (own.kind() != Position.Kind.FILE) {
      return false;
    }
    EventOrder latest = function.latestOrder(state);
    return latest != null
        && latest.position().kind() == Position.Kind.FILE
        && own.isBefore(latest.position());
  }

  /** Whether the target is known to lack the row of a key that has no state. */
  private static boolean targetLacksRow(Origin origin) {
    return origin.reload() != null
        ? origin.reload().found() == Origin.Found.NO_ROW
        : origin.position().equals(Position.LOAD) || origin.comparison() != null;
  }

  /** Notes that the source has a key, of which no row is merged. */
  void present(KeyState state, Change change) {
    boolean known = function.latestOrder(state) != null;
    if (change.origin().reload() == null) {
      // Without a row there is nothing to keep from being deleted, and only a duplicate to find.
      if (known || !forgetsFilteredRows) {
        seenKeys.see(state, change);
      }
    } else if (!known && !flow.target().keepsHistory()) {
      function.adopt(state, change.row());
    }
  }

  /** Merges a change that has no sequence, such as a tombstone, or rejects it. */
  private MergedEvent mergeWithoutSequence(KeyState state, Change change) {
    Optional<Position> obstacle = SequenceInheritance.obstacle(function, state, change);
    if (obstacle.isEmpty()) {
      MergeResult result = SequenceInheritance.merge(function, state, change);
      return MergedEvent.of(change.flow(), result.verdict().count(), result.writes());
    }
    String key = flow.target().describe(change.key().values());
    String reason =
        "The %s for %s has no sequence, and cannot be ordered against the row in %s, which came from %s."
            .formatted(
                change.operation().deletes() ? "tombstone" : "event",
                key,
                flow.target().name(),
                obstacle.get());
    RejectedEvent reject = new ChangeDecoder(flow).reject(change.position(), reason, key);
    return Rejects.badEvent(flow, reject);
  }
}
