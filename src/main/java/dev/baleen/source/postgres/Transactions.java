package dev.baleen.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.Database;
import dev.baleen.database.postgres.PostgresLog;
import dev.baleen.database.postgres.ReplicationStream;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Change;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Event;
import dev.baleen.model.Mark;
import dev.baleen.model.Origin;
import dev.baleen.model.Position;
import dev.baleen.model.Sequence;
import dev.baleen.pipeline.Decoder;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.SourceContext;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Assembles the log's messages into portions of whole transactions. One that is too large to hold
 * flows on in parts, whose marks say that it is open.
 *
 * <p>A restore inside such a transaction reads it again from its start, and passes over as many
 * changes as were emitted. PostgreSQL always replays a transaction's changes in the same order.
 */
final class Transactions implements RelationDecoder.Log {
  private static final int HELD_EVENTS = 20_000;
  private static final int HELD_BYTES = 8 << 20;

  /** Events and notices in the making. */
  private static final class Heap {
    final List<Event> events = new ArrayList<>();
    final List<Mark.Notice> notices = new ArrayList<>();
    long bytes;

    void take(Heap other) {
      events.addAll(other.events);
      notices.addAll(other.notices);
      bytes += other.bytes;
      other.clear();
    }

    void clear() {
      events.clear();
      notices.clear();
      bytes = 0;
    }
  }

  private final Relations relations;
  private final PostgresLog log;
  private final Set<Integer> purged = new HashSet<>();
  private final long run;
  private final long goal;
  private final LogOffset restored;
  private final Plan plan;
  private final Heap held = new Heap();
  private final Heap ready = new Heap();
  private final Map<Integer, Position> floors;
  private Map<Integer, Position> readyFloors;

  private long position;
  private long loadEnd;
  private @Nullable Instant sourceTime;
  private @Nullable Instant asOf;

  /** The transaction under way, or 0; and how many of its changes have come. */
  private long commit;

  private long index;
  private Origin.@Nullable Transaction transaction;

  /**
   * The transaction that is partly in {@code ready} or emitted, or 0; and how many changes that is.
   */
  private long openCommit;

  private long openMessages;
  private boolean urgent;
  private long transactionId;
  private boolean visible;

  Transactions(Database database, SourceContext context, LogOffset offset, long start) {
    log = new PostgresLog(database, context.handle());
    relations = new Relations(database, context.plan(), offset.partitions(), this);
    run = context.run();
    goal = log.mark();
    restored = offset;
    plan = context.plan();
    position = start;
    loadEnd = offset.loadEnd() == 0 ? goal : offset.loadEnd();
    sourceTime = offset.sourceTime();
    openCommit = offset.openCommit() < start ? 0 : offset.openCommit();
    openMessages = offset.openMessages();
    floors = new HashMap<>(offset.floors());
    readyFloors = offset.floors();
  }

  void keepalive(ReplicationStream.Keepalive keepalive) {
    if (commit == 0 && openCommit == 0 && keepalive.position() >= position) {
      advance(keepalive.position());
      asOf = keepalive.time();
    }
  }

  void message(ByteBuffer in) {
    byte kind = in.get();
    switch (kind) {
      case 'B' -> begin(in.getLong(), ReplicationStream.time(in.getLong()), PgOutput.id(in));
      case 'C' ->
          commit(
              in.getLong(in.position() + 9),
              ReplicationStream.time(in.getLong(in.position() + 17)));
      case 'R' -> relations.describe(PgOutput.id(in), PgOutput.fields(in));
      case 'I', 'U', 'D', 'T' -> change(kind, in);
      case 'O', 'Y' -> {} // An origin or a type's name.
      default -> throw new IllegalStateException("Unknown message in the log: " + kind);
    }
  }

  /** Once the load has ended, the keys that a resync has not seen are known to have gone. */
  private void advance(long next) {
    boolean loading = isLoading();
    position = Math.max(position, next);
    if (loading && !isLoading()) {
      Origin end = new Origin(Position.inLog(position - 1, Long.MAX_VALUE), null, restored.load());
      plan.flows().stream()
          .filter(flow -> flow.target().keepsHistory() && flow.sequenceBy().isEmpty())
          .forEach(
              flow ->
                  ready.events.add(
                      new Decoder(flow).forAllKeys(Change.Operation.END_LOAD, Sequence.NONE, end)));
    }
  }

  private void begin(long commitPosition, Instant time, long id) {
    transactionId = id;
    visible = false;
    if (openCommit != 0 && openCommit != commitPosition) {
      throw new BaleenException(
          ErrorCode.SOURCE_GAP,
          "log " + Position.logText(openCommit),
          "The log no longer holds the transaction that was being read. Run with --resync.");
    }
    advance(commitPosition);
    transaction = isLoading() ? restored.load() : new Origin.Transaction(commitPosition, time);
    commit = commitPosition;
    index = 0;
  }

  private void change(byte kind, ByteBuffer in) {
    long place = index++;
    if (openCommit != 0 && place < openMessages) {
      return;
    }
    held.bytes += in.remaining();
    if (kind == 'T') {
      truncate(PgOutput.truncated(in), Position.inLog(commit, 2 * place));
    } else {
      List<RelationDecoder> readers = relations.readers(PgOutput.id(in));
      PgOutput.RowChange change = PgOutput.rowChange(in);
      for (RelationDecoder reader : readers) {
        if (kind == 'I') {
          reader.insert(requireNonNull(change.after()), commit, place);
        } else {
          reader.updateOrDelete(change, commit, place);
        }
      }
    }
    if (openCommit != 0 || held.events.size() >= HELD_EVENTS || held.bytes >= HELD_BYTES) {
      openCommit = commit;
      openMessages = index;
      release();
    }
  }

  private void truncate(List<Long> tables, Position at) {
    Map<Integer, Flow> flows = new LinkedHashMap<>();
    tables.forEach(
        table ->
            relations
                .readers(table)
                .forEach(reader -> flows.put(reader.flow().id(), reader.flow())));
    for (Flow flow : flows.values()) {
      if (!flow.mirrored()) {
        notice(new Mark.FeedStart(flow.id(), PostgresFeed.PURGED));
      }
      Decoder decoder = new Decoder(flow);
      if (decoder.appliesTruncate(at)) {
        if (!Set.copyOf(tables).containsAll(relations.partitionIds(flow))) {
          throw SourceWatch.partitionEmptied(flow, "truncated");
        }
        if (flow.target().keepsHistory()) {
          emit(decoder.forAllKeys(Change.Operation.TRUNCATE, Sequence.NONE, origin(flow, at)));
        } else {
          floors.put(flow.id(), at);
          notice(new Mark.Truncation(flow.id(), at));
        }
      }
    }
  }

  private void commit(long end, Instant time) {
    urgent |= openCommit != 0;
    release();
    advance(end);
    sourceTime = time;
    asOf = time;
    commit = 0;
    openCommit = 0;
  }

  private void release() {
    if (!held.notices.isEmpty()) {
      readyFloors = Map.copyOf(floors);
    }
    ready.take(held);
  }

  /** Whether a portion should be taken before another message is added. */
  boolean isFull() {
    return urgent
        || ready.events.size() >= Portion.ENOUGH_EVENTS
        || ready.bytes >= Portion.ENOUGH_BYTES;
  }

  boolean hasEvents() {
    return !ready.events.isEmpty();
  }

  Portion.OfLog take() {
    boolean open = openCommit != 0;
    List<Event> events = new ArrayList<>(ready.events);
    events.add(
        new Mark(
            isLoading() ? Mark.Phase.LOADING : Mark.Phase.STREAMING,
            Position.logText(position),
            sourceTime,
            asOf,
            open,
            position >= goal && !isLoading() ? run : 0,
            List.copyOf(ready.notices)));
    ready.clear();
    urgent = false;
    return new Portion.OfLog(
        events,
        new LogOffset(
            position,
            openCommit,
            open ? openMessages : 0,
            loadEnd,
            sourceTime,
            restored.began(),
            restored.stamp(),
            readyFloors,
            relations.partitions()));
  }

  void watchPartitions(SourceWatch watch) {
    for (Flow flow : plan.flows()) {
      if (watch.checkPartitions(flow, relations.partitionsOf(flow)) && purged.add(flow.id())) {
        ready.notices.add(new Mark.FeedStart(flow.id(), PostgresFeed.PURGED));
      }
    }
  }

  @Override
  public void awaitVisible() {
    if (!visible) {
      log.awaitEnd(transactionId);
      visible = true;
    }
  }

  @Override
  public void emit(Event event) {
    held.events.add(event);
  }

  @Override
  public void notice(Mark.Notice notice) {
    held.notices.add(notice);
  }

  @Override
  public Origin origin(Flow flow, Position at) {
    return new Origin(
        at,
        floors.isEmpty() ? null : floors.get(flow.id()),
        flow.target().keepsHistory() ? transaction : null);
  }

  @Override
  public boolean isLoading() {
    return position < loadEnd;
  }

  @Override
  public void extendLoad() {
    loadEnd = log.mark();
  }
}
