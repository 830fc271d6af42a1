package dev.baleen.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where and when an event happened.
 *
 * @param floor the position of its table's last TRUNCATE; what is known from before it is void
 * @param transaction the source's transaction, if the source has them
 */
public record Origin(
    Position position, @Nullable Position floor, Origin.@Nullable Transaction transaction) {

  /** A first load counts as one transaction, with the id 0, at the time when it began. */
  public record Transaction(long id, Instant time) {}

  public static Origin at(Position position) {
    return new Origin(position, null, null);
  }

  /** Whether a TRUNCATE lies between that position and this event. */
  public boolean voids(Position earlier) {
    return floor != null && earlier.isBefore(floor);
  }
}
