package dev.baleen.job.operator;

import dev.baleen.model.event.SourceProgress;
import java.time.Duration;
import java.time.Instant;

/**
 * Tells whether a reader is working off a backlog. Checkpoints are then further apart, so a key
 * that changes often is written less often, and RocksDB compacts less. Times are those of {@link
 * System#nanoTime}.
 */
final class Backlog {
  /** What a reader tells the {@link BacklogCoordinator}. */
  enum State {
    BEHIND,
    /** It has not caught up, but gains nothing from waiting longer for a checkpoint. */
    UNDER_WAY,
    CAUGHT_UP
  }

  /** A reader that has been quiet for this long may be waiting for a checkpoint. */
  private static final long QUIET_NANOS = Duration.ofMillis(500).toNanos();

  /**
   * A load counts as a backlog only after this long. It shows each key once, so fewer checkpoints
   * save no writes, and a short load ends sooner if it is committed as it goes.
   */
  private static final long SHORT_LOAD_NANOS = Duration.ofSeconds(30).toNanos();

  private static final int TABLES_PER_LOAD = 100;

  private static final double LAG_SECONDS = 5;

  /** The seconds per second by which our clock and the source's may drift apart. */
  private static final double DRIFT = 0.01;

  private final long run;
  private boolean caughtUp;
  private boolean readsTable;
  private long tables;
  private long busySince;
  private long busyAt;
  private long progressAt;

  /** The smallest difference seen between our clock and the source's, which is taken as no lag. */
  private double clockOffset = Double.POSITIVE_INFINITY;

  Backlog(long run, long now) {
    this.run = run;
    busyAt = now - QUIET_NANOS;
    progressAt = now;
  }

  /** Notes that the reader has emitted changes, or was held back by backpressure. */
  void busy(boolean inTable, long now) {
    busySince = isQuiet(now) ? now : busySince;
    busyAt = now;
    readsTable = inTable;
  }

  /**
   * Notes that a load has gone on to another table. Its commits must not gather thousands of small
   * ones, so that counts as a new, short load now and then.
   */
  void nextTable(long now) {
    if (++tables % TABLES_PER_LOAD == 0) {
      busySince = now;
    }
  }

  /** Notes a page of a load. It leaves no state, so fewer checkpoints would save nothing at all. */
  void page(long now) {
    busySince = now;
  }

  void progress(SourceProgress progress, long now) {
    caughtUp = progress.caughtUpRun() == run;
    Instant asOf = progress.asOf();
    if (asOf != null) {
      double difference = now / 1e9 - asOf.toEpochMilli() / 1e3;
      // A quiet reader has no lag, so measure anew. That also corrects an earlier wrong time.
      clockOffset =
          isQuiet(now)
              ? difference
              : Math.min(difference, clockOffset + DRIFT * (now - progressAt) / 1e9);
      progressAt = now;
      caughtUp &= difference - clockOffset <= LAG_SECONDS;
    }
  }

  State state(long now) {
    if (caughtUp) {
      return State.CAUGHT_UP;
    }
    return isQuiet(now) || (readsTable && now - busySince < SHORT_LOAD_NANOS)
        ? State.UNDER_WAY
        : State.BEHIND;
  }

  private boolean isQuiet(long now) {
    return now - busyAt >= QUIET_NANOS;
  }
}
