package dev.baleen.target;

import dev.baleen.database.Batch;
import dev.baleen.model.Counts;
import dev.baleen.model.Removals;
import java.util.Map;
import java.util.Set;

/**
 * A writer's word that a batch is durable.
 *
 * @param counts by flow id
 * @param tables by target id
 * @param rejects how many bad events and conflicts it holds
 * @param late by flow id, how many events went into history behind newer ones
 * @param warnings by flow id
 * @param removals by flow id, for the comparisons that have ended
 */
public record Receipt(
    Batch batch,
    Map<Integer, Counts> counts,
    Map<Integer, Receipt.Rows> tables,
    long rejects,
    Map<Integer, Long> late,
    Map<Integer, String> warnings,
    Map<Integer, Removals> removals) {

  /** A batch's rows for one table, and the columns that some of them lack. */
  public record Rows(long count, Set<Integer> kept) {}

  long events() {
    return counts.values().stream().mapToLong(Counts::read).sum();
  }
}
