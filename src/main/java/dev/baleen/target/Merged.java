package dev.baleen.target;

import dev.baleen.model.Change;
import dev.baleen.model.Counts;
import dev.baleen.model.RejectRow;
import org.jspecify.annotations.Nullable;

/**
 * What the merge hands to the writer for one event.
 *
 * @param write the change, if the target must be written
 * @param reject the event's row in {@code baleen.rejects}, if it is bad or in conflict
 */
public record Merged(int flow, Counts counts, @Nullable Change write, @Nullable RejectRow reject) {}
