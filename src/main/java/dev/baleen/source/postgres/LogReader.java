package dev.baleen.source.postgres;

import dev.baleen.database.Database;
import dev.baleen.database.postgres.PostgresLog;
import dev.baleen.database.postgres.ReplicationStream;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Endpoint;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Position;
import dev.baleen.source.Commits;
import dev.baleen.source.SourceContext;
import dev.baleen.source.log.Assembly;
import dev.baleen.source.log.LogAccess;
import dev.baleen.source.log.LogOffset;
import dev.baleen.source.log.Portion;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Reads the slot from an offset, once it is sure that nothing lies between the two. */
final class LogReader implements LogAccess.Tail {
  private static final long PAUSE_NANOS = Duration.ofMillis(5).toNanos();
  private static final long EVENTS_NANOS = Duration.ofMillis(20).toNanos();
  private static final long MARK_NANOS = Duration.ofMillis(100).toNanos();
  private static final long WATCH_NANOS = Duration.ofSeconds(3).toNanos();
  private static final Duration SILENCE = Duration.ofMinutes(3);

  private final Database database;

  private final SourceWatch watch;
  private final Transactions transactions;
  private final ReplicationStream stream;
  private final SlotKeeper keeper;
  private long watched = System.nanoTime();
  private long silentNanos;

  /** The cursor is the one that the target has committed. */
  LogReader(
      Endpoint endpoint,
      Database database,
      SourceContext context,
      LogOffset offset,
      Commits commits,
      long cursor) {
    this.database = database;

    PostgresLog log = new PostgresLog(database, context.handle());
    log.release();
    long confirmed = SourceWatch.slot(database, context.handle()).confirmed();
    // The state fits the target, so the log between the state's position and the cursor is empty.
    if (confirmed > Math.max(offset.position(), cursor)) {
      throw SourceWatch.gap(
          database,
          "The slot %s has moved on to %s, but the target has reached only %s"
              .formatted(context.handle(), Position.logText(confirmed), Position.logText(cursor)));
    }
    if (offset.position() > log.mark()) {
      throw SourceWatch.gap(
          database,
          "The source's log ends before the position that was read, as after a restore from a"
              + " backup");
    }
    new SourceWatch(database, context, SlotState.of(offset)).checkTables();
    long start = Math.max(offset.position(), confirmed);
    transactions = new Transactions(database, context, offset, start);
    watch = new SourceWatch(database, context, transactions.state());
    transactions.watchPartitions(watch);
    stream = new ReplicationStream(endpoint, context.handle(), start);
    keeper = new SlotKeeper(stream, commits, confirmed);
  }

  @Override
  public Portion.OfLog next() {
    Assembly assembly = transactions.assembly();
    keeper.check();
    long started = System.nanoTime();
    if (started - watched > WATCH_NANOS) {
      watch.checkTables();
      transactions.watchPartitions(watch);
      watched = System.nanoTime();
    }
    while (!assembly.isFull()
        && System.nanoTime() - started < (assembly.hasEvents() ? EVENTS_NANOS : MARK_NANOS)) {
      Optional<ReplicationStream.Message> message = stream.poll();
      if (message.isEmpty()) {
        pause();
        continue;
      }
      silentNanos = 0;
      if (message.get() instanceof ReplicationStream.Data data) {
        transactions.message(data.body());
      } else if (message.get() instanceof ReplicationStream.Keepalive keepalive) {
        assembly.idle(keepalive.position(), keepalive.time());
      }
    }
    return transactions.take();
  }

  /** The keeper asks for a keepalive each second, so a long silence means a dead connection. */
  private void pause() {
    LockSupport.parkNanos(PAUSE_NANOS);
    silentNanos += PAUSE_NANOS;
    if (silentNanos > SILENCE.toNanos()) {
      throw new BaleenException(
          ErrorCode.UNAVAILABLE,
          database.place(),
          "The source has sent nothing for " + SILENCE.toMinutes() + " minutes.");
    }
  }

  @Override
  public void close() {
    try (stream) {
      keeper.close();
    }
  }
}
