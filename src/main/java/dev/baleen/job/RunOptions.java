package dev.baleen.job;

import org.jspecify.annotations.Nullable;

/**
 * How a run is to start and end.
 *
 * @param resync begin with fresh state, and bring the target back in line
 * @param acceptGap resync a feed although its start is gone
 * @param savepoint where to resume from, if not from the newest checkpoint
 */
public record RunOptions(
    boolean untilCaughtUp,
    boolean resync,
    boolean acceptGap,
    @Nullable String savepoint,
    boolean allowMassDelete) {
  public static final RunOptions CONTINUOUS = new RunOptions(false, false, false, null, false);

  public RunOptions(
      boolean untilCaughtUp, boolean resync, boolean acceptGap, @Nullable String savepoint) {
    this(untilCaughtUp, resync, acceptGap, savepoint, false);
  }
}
