package dev.baleen.source.postgres;

import dev.baleen.model.Event;
import dev.baleen.model.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events that are emitted together, with no checkpoint between them, and the state after them. */
sealed interface Portion {
  int ENOUGH_EVENTS = 1_000;
  int ENOUGH_BYTES = 1 << 20;

  List<Event> events();

  /**
   * Rows of the first load.
   *
   * @param last the locator of the last row, after which the chunk resumes
   * @param endPosition the log's position once the chunk is finished, or else 0
   */
  record OfChunk(List<Event> events, @Nullable Row last, long endPosition) implements Portion {}

  /** Changes from the log, and then a mark. */
  record OfLog(List<Event> events, LogOffset offset) implements Portion {}
}
