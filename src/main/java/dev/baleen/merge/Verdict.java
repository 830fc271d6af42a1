package dev.baleen.merge;

import dev.baleen.model.Counts;

/** What the merge made of an event. */
public enum Verdict {
  /** The target must be written. */
  APPLIED,
  /** A newer event has been seen. */
  STALE,
  /** A repeat, or a newer event with no business change. */
  UNCHANGED;

  public Counts count() {
    return switch (this) {
      case APPLIED -> Counts.APPLIED;
      case STALE -> Counts.STALE;
      case UNCHANGED -> Counts.UNCHANGED;
    };
  }
}
