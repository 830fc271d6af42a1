package dev.baleen.database.target;

/**
 * Identifies the rows that one subtask has staged between two checkpoints.
 *
 * @param writer a random number for each attempt of each subtask, because a restore reuses
 *     checkpoint ids
 * @param interval the id of the checkpoint that the batch follows
 */
public record Batch(int writer, int interval) {

  /**
   * Batches rotate through this many staging tables. While one batch is committed, two more can be
   * loading, so a committed table is usually idle and can be truncated, which leaves no dead rows.
   */
  public static final int SLOTS = 3;

  public static Batch of(long id) {
    return new Batch((int) (id >> Integer.SIZE), (int) id);
  }

  public long id() {
    return (long) writer << Integer.SIZE | Integer.toUnsignedLong(interval);
  }

  public int slot() {
    return Integer.remainderUnsigned(interval, SLOTS);
  }
}
