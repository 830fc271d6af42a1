package dev.baleen.source.tables;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.source.SourceTable;
import dev.baleen.model.Column;
import dev.baleen.model.Row;
import dev.baleen.model.Sequence;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.Change.Operation;
import dev.baleen.model.event.Event;
import dev.baleen.model.event.Origin;
import dev.baleen.pipeline.decode.ChangeDecoder;
import dev.baleen.pipeline.decode.LocatorSeal;
import dev.baleen.pipeline.plan.Flow;
import dev.baleen.source.WherePushdown;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One pass over one table. It says what to select, and turns the rows into events. */
final class Pass {
  private static final int ENOUGH_ROWS = 1_000;
  private static final int ENOUGH_BYTES = 1 << 20;

  /** What a pass reads. */
  enum Scope {
    /** The rows, for an empty target. */
    FIRST_LOAD,
    ROWS,
    KEYS
  }

  /** Takes a batch of events, and the last row that was read for it. */
  interface Batches {
    void accept(List<Event> events, Row last);
  }

  private final Flow flow;
  private final ChangeDecoder decoder;
  private final Scope scope;
  private final boolean keysAreNew;
  private final Origin origin;
  private final @Nullable CursorClock clock;
  private final List<String> columns;
  private final int[] selected;
  private final int[] keys;

  /** The clock is a polled flow's. With it, SCD2 takes each row's time from its cursor. */
  Pass(Flow flow, Scope scope, Origin origin, @Nullable CursorClock clock) {
    this.flow = flow;
    this.scope = scope;
    keysAreNew = scope == Scope.FIRST_LOAD && flow.loadsWithoutLookups();
    this.origin = origin;
    this.clock = scope != Scope.KEYS && clock != null && isTimed(flow, clock) ? clock : null;
    decoder = new ChangeDecoder(flow);
    columns = scope != Scope.KEYS ? Column.names(flow.source().inputs()) : flow.sourceKeys();
    selected = IntStream.range(0, columns.size()).toArray();
    keys = flow.target().keys().stream().mapToInt(Integer::intValue).toArray();
  }

  /** Whether the flow's SCD2 rows take their times from its cursor. */
  static boolean isTimed(Flow flow, CursorClock clock) {
    return flow.target().keepsHistory()
        && flow.merge().sequenceBy().isEmpty()
        && clock.isTimestamp();
  }

  Flow flow() {
    return flow;
  }

  SourceTable.Page page(SourceTable table, Chunk chunk, int rows) {
    LocatorSeal seal = new LocatorSeal(flow);
    return table.read(
        columns,
        clock == null ? null : flow.source().reading().cursor(),
        seal.open(chunk.after()),
        seal.open(chunk.upTo()),
        rows,
        scope == Scope.FIRST_LOAD ? WherePushdown.of(flow, table) : SourceTable.ALL_ROWS);
  }

  /** Decodes a whole page in batches, and returns how many rows it had. */
  long drain(SourceTable.Page page, Batches batches) {
    long rows = 0;
    for (Optional<Row> row = page.next(); row.isPresent(); ) {
      List<Event> events = new ArrayList<>();
      Row last = row.get();
      for (int count = 0, bytes = 0;
          row.isPresent() && count < ENOUGH_ROWS && bytes < ENOUGH_BYTES;
          count++, rows++) {
        last = row.get();
        bytes += last.bytes().length;
        decode(last, events);
        row = page.next();
      }
      batches.accept(events, last);
    }
    return rows;
  }

  private void decode(Row read, List<Event> events) {
    Row row = read.width() == selected.length ? read : read.project(selected);
    if (scope == Scope.KEYS) {
      decoder.present(row, origin).ifPresent(events::add);
      return;
    }
    Event event =
        decoder.decode(
            Operation.UPSERT,
            row,
            clock == null ? origin : originAtCursor(clock, read.text(selected.length)));
    if (keysAreNew) {
      events.add(Change.loaded(event));
      return;
    }
    boolean needless =
        scope == Scope.FIRST_LOAD
            && flow.forgetsFilteredRows()
            && event instanceof Change change
            && (change.operation() == Operation.DELETE || change.operation() == Operation.FILTERED);
    events.add(needless ? decoder.forAllKeys(Operation.IGNORED, Sequence.NONE, origin) : event);
    if (!isMerged(event) && origin.comparison() != null) {
      // A bad or ignored row still shows that its key exists, so the comparison must not delete it.
      decoder.present(row.project(keys), origin).ifPresent(events::add);
    }
  }

  /** Whether a row's event reaches its key's state, as a bad or an ignored one does not. */
  static boolean isMerged(Event event) {
    return event instanceof Change change && change.operation() != Operation.IGNORED;
  }

  private Origin originAtCursor(CursorClock by, @Nullable String cursor) {
    Origin.Transaction pass = requireNonNull(origin.transaction());
    return new Origin(
        origin.position(),
        null,
        new Origin.Transaction(pass.id(), by.changedAt(cursor, pass.time()), pass.time()),
        origin.comparison());
  }

  /** The event that ends a comparison: keys that the pass has not seen are deleted. */
  Event end() {
    return decoder.forAllKeys(Operation.END_COMPARISON, Sequence.NONE, origin);
  }
}
