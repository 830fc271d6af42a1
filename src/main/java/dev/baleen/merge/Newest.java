package dev.baleen.merge;

import dev.baleen.model.Change;
import dev.baleen.model.Digest;
import dev.baleen.model.Position;
import dev.baleen.model.Sequence;
import dev.baleen.model.Target;
import org.jspecify.annotations.Nullable;

/**
 * All that SCD1 remembers about a key: its newest event.
 *
 * @param content the digest of the business columns, or null for a delete
 */
public record Newest(Sequence sequence, Position position, @Nullable Digest content) {

  /** A row of the target, which differs from every event. */
  static final Newest ADOPTED = new Newest(Sequence.NONE, Position.ADOPTED, new Digest(0, 0));

  static Newest of(Change change, Target target, int[] business) {
    return new Newest(
        change.sequence(),
        change.position(),
        change.operation().deletes() ? null : target.digest(change.row(), business));
  }
}
