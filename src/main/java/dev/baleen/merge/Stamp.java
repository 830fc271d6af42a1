package dev.baleen.merge;

import dev.baleen.model.Change;
import dev.baleen.model.Position;
import dev.baleen.model.Sequence;

/** An event's place in its key's order: its sequence, and then its position. */
public record Stamp(Sequence sequence, Position position) {

  static Stamp of(Change change) {
    return new Stamp(change.sequence(), change.position());
  }

  boolean isBefore(Stamp other) {
    int order = sequence.compareTo(other.sequence);
    return order == 0 ? position.isBefore(other.position) : order < 0;
  }
}
