package dev.baleen.target;

import java.io.Serializable;

/**
 * One launch of a pipeline.
 *
 * @param epoch names the line of state that it belongs to; a resync begins a new one
 * @param number higher for each launch, so that an earlier one can be fenced out
 * @param allowsMassDelete whether {@code max_delete_ratio} is lifted until it has caught up
 */
public record Run(String pipeline, String epoch, long number, boolean allowsMassDelete)
    implements Serializable {}
