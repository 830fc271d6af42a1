package dev.baleen.merge;

import dev.baleen.model.Change;
import dev.baleen.model.Change.Operation;
import dev.baleen.model.Digest;
import dev.baleen.model.Position;
import dev.baleen.model.Target;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The last event of a key decides: its row, or no row if it is a delete. */
public final class Scd1 {
  private final int[] business;

  /**
   * The result of one step.
   *
   * @param newest what to remember, or null to forget the key
   * @param rival where an event with the same sequence and other content stood, if there is one
   */
  public record Outcome(Verdict verdict, @Nullable Newest newest, @Nullable Position rival) {}

  public Scd1(Target target) {
    business = target.business();
  }

  public Outcome merge(@Nullable Newest stored, Change change) {
    if (change.operation() == Operation.REMOVE) {
      return new Outcome(Verdict.APPLIED, null, null);
    }
    if (stored == null || isTruncated(stored, change)) {
      return new Outcome(Verdict.APPLIED, remember(change), null);
    }
    int order = change.sequence().compareTo(stored.sequence());
    if (order < 0) {
      return new Outcome(Verdict.STALE, stored, null);
    }
    Newest incoming = remember(change);
    // An insert is always written: the target may have lost the row to a key that is spelled
    // differently but equal under its collation.
    boolean same =
        change.operation() != Operation.INSERT
            && Objects.equals(incoming.content(), stored.content());
    boolean tie = order == 0 && !change.sequence().isNone();
    Position rival = tie && !same ? stored.position() : null;
    if (order == 0 && change.position().isBefore(stored.position())) {
      return new Outcome(tie && same ? Verdict.UNCHANGED : Verdict.STALE, stored, rival);
    }
    return new Outcome(same ? Verdict.UNCHANGED : Verdict.APPLIED, incoming, rival);
  }

  private static boolean isTruncated(Newest stored, Change change) {
    return change.floor() != null && stored.position().isBefore(change.floor());
  }

  private Newest remember(Change change) {
    Digest content = change.operation().deletes() ? null : Digest.of(change.row(), business);
    return new Newest(change.sequence(), change.position(), content);
  }
}
