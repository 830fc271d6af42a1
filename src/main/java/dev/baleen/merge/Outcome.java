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
 */
public record Outcome(Verdict verdict, List<Change> writes, @Nullable Position rival) {
  static final Outcome STALE = new Outcome(Verdict.STALE, List.of(), null);
  static final Outcome UNCHANGED = new Outcome(Verdict.UNCHANGED, List.of(), null);

  static Outcome of(List<Change> writes, @Nullable Position rival) {
    return new Outcome(writes.isEmpty() ? Verdict.UNCHANGED : Verdict.APPLIED, writes, rival);
  }
}
