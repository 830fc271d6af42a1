package dev.baleen.target;

import dev.baleen.model.Change;
import dev.baleen.model.Counts;
import dev.baleen.model.RejectRow;
import dev.baleen.model.Removals;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the merge hands to the writer for one event.
 *
 * @param late whether it went into history behind a newer event
 * @param writes the rows to upsert or delete in the target
 * @param reject the event's row in {@code baleen.rejects}, if it is bad or in conflict
 * @param warning what the user should know about the event
 * @param removals what the end of a comparison has found among this subtask's keys
 */
public record Merged(
    int flow,
    Counts counts,
    boolean late,
    List<Change> writes,
    @Nullable RejectRow reject,
    @Nullable String warning,
    @Nullable Removals removals) {
  /** For events that need nothing but counting and writing. */
  public static Merged of(int flow, Counts counts, List<Change> writes) {
    return new Merged(flow, counts, false, writes, null, null, null);
  }
}
