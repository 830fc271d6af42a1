package dev.baleen.target;

import java.io.Serializable;

/**
 * One launch of a pipeline.
 *
 * @param epoch names the line of state that it belongs to; a resync begins a new one
 * @param number higher for each launch, so that an earlier one can be fenced out
 */
public record Run(String pipeline, String epoch, long number) implements Serializable {}
