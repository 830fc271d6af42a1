package dev.baleen.merge;

import dev.baleen.model.Change;
import dev.baleen.model.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the merge made of an event.
 *
 * @param writes the rows to upsert or delete in the target
 * @param rival where an event with the same sequence and other content stood, if there is one
 * @param late whether it is older than its key's newest event, and was taken into the history all
 *     the same
 */
public record Outcome(
    Verdict verdict, List<Change> writes, @Nullable Position rival, boolean late) {
  static final Outcome STALE = new Outcome(Verdict.STALE, List.of(), null);
  static final Outcome UNCHANGED = new Outcome(Verdict.UNCHANGED, List.of(), null);

  Outcome(Verdict verdict, List<Change> writes, @Nullable Position rival) {
    this(verdict, writes, rival, false);
  }

  Outcome late(boolean older) {
    return new Outcome(verdict, writes, rival, older);
  }

  static Outcome of(List<Change> writes, @Nullable Position rival) {
    return new Outcome(writes.isEmpty() ? Verdict.UNCHANGED : Verdict.APPLIED, writes, rival);
  }
}
