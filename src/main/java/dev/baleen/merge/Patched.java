package dev.baleen.merge;

import dev.baleen.model.Row;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What partial updates remember about a key.
 *
 * @param deleted its newest delete, if it has had one
 * @param row its values, whether or not it exists now
 * @param written by column, the event that each value is from
 */
public record Patched(
    Newest newest, @Nullable Stamp deleted, Row row, Map<Integer, Stamp> written) {}
