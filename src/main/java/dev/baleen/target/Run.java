package dev.baleen.target;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One launch of a pipeline.
 *
 * @param epoch names the line of state that it belongs to; a resync begins a new one
 * @param number higher for each launch, so that an earlier one can be fenced out
 * @param allowsMassDelete whether {@code max_delete_ratio} is lifted until it has caught up
 * @param retain how long history is kept, or null if it is off
 */
public record Run(
    String pipeline, String epoch, long number, boolean allowsMassDelete, @Nullable Duration retain)
    implements Serializable {}
