package dev.baleen.database;

import dev.baleen.model.Change;
import dev.baleen.model.RejectRow;
import dev.baleen.model.Target;

/** Gathers rows, and bulk-loads them into the staging tables. */
public interface BatchLoader {

  /**
   * Of several changes of a key, the one with the highest ({@code major}, {@code minor}) is last.
   */
  void add(Batch batch, Target target, Change change, long major, long minor);

  void add(Batch batch, long ordinal, RejectRow reject);

  long bufferedBytes();

  /** When this returns, the rows are durable. */
  void flush();

  void discard();
}
