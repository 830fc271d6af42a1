package dev.baleen.database;

import dev.baleen.model.Change;
import dev.baleen.model.Row;

/**
 * A write on its way to the stage. Of several writes of a row, the one with the highest ({@code
 * major}, {@code minor}) is last.
 *
 * @param target the id of its table
 */
public record StagedRow(int target, Change.Operation operation, Row row, long major, long minor) {}
