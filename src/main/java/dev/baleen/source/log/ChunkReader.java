package dev.baleen.source.log;

import dev.baleen.database.Database;
import dev.baleen.database.source.SourceTable;
import dev.baleen.model.Column;
import dev.baleen.model.Position;
import dev.baleen.model.Row;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.Event;
import dev.baleen.model.event.LoadPage;
import dev.baleen.model.event.Origin;
import dev.baleen.model.event.SourceProgress;
import dev.baleen.model.event.SourceRow;
import dev.baleen.pipeline.decode.ChangeDecoder;
import dev.baleen.pipeline.decode.LocatorSeal;
import dev.baleen.pipeline.plan.Flow;
import dev.baleen.source.SourceTables;
import dev.baleen.source.WherePushdown;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one chunk of a first load, a page at a time, so that no source transaction lasts long. The
 * pages need no common snapshot, as the log is replayed over them from a position before the first.
 */
public final class ChunkReader {
  /** What a {@link Row} can take for a column besides its text. */
  private static final int MOST_LENGTH_BYTES = 5;

  private final SourceTable table;
  private final Flow flow;
  private final boolean hasToastStore;

  /** Pages leave no state, from which a table of one chunk would gain too little. */
  private final boolean skipsState;

  private final ChangeDecoder decoder;
  private final List<String> columns;
  private final int[] inputs;
  private final int[] locator;
  private final int pageRows;
  private final Origin origin;
  private final String condition;
  private final LocatorSeal seal;
  private final @Nullable Row upTo;
  private @Nullable Row last;
  private SourceTable.@Nullable Page page;
  private long rowsInPage;

  /** The bounds, like those of its batches, have passed a {@link LocatorSeal}. */
  public ChunkReader(
      Database database,
      Flow flow,
      @Nullable Row after,
      @Nullable Row upTo,
      int pageRows,
      Origin load,
      Position.Kind logKind) {
    this.flow = flow;
    hasToastStore = ToastStore.serves(flow, logKind);
    skipsState = flow.loadsWithoutState() && (after != null || upTo != null);
    origin = flow.target().keepsHistory() ? load : Origin.at(load.position());

    this.pageRows = pageRows;
    table = SourceTables.open(database, flow);
    condition = condition();
    decoder = new ChangeDecoder(flow);
    columns = Column.names(flow.source().inputs());
    inputs = IntStream.range(0, columns.size()).toArray();
    locator =
        IntStream.range(0, flow.source().schema().locator().size())
            .map(i -> columns.size() + i)
            .toArray();
    seal = new LocatorSeal(flow);
    last = seal.open(after);
    this.upTo = seal.open(upTo);
  }

  /**
   * A large row can enter the filter by an update that leaves values out, which the store keeps.
   */
  private String condition() {
    String where = WherePushdown.of(flow, table);
    if (where.equals(SourceTable.ALL_ROWS) || !hasToastStore || ToastStore.logsWholeRows(flow)) {
      return where;
    }
    List<Column> present =
        flow.source().inputs().stream().filter(input -> !input.isDropped()).toList();
    int text = ToastStore.LARGE_BYTES - MOST_LENGTH_BYTES * flow.source().inputs().size();
    return where + " OR " + table.filterSyntax().isLarge(present, text);
  }

  /** The next rows. A table with no locator cannot be paged, so its first page holds all rows. */
  public EventBatch.OfChunk next() {
    if (page == null) {
      page = table.read(columns, null, last, upTo, pageRows, condition);
      rowsInPage = 0;
    }
    List<Event> events = new ArrayList<>();
    Row newest = null;
    boolean pageEnded = false;
    for (long bytes = 0;
        !pageEnded
            && events.size() < EventBatch.ENOUGH_EVENTS
            && bytes < EventBatch.ENOUGH_BYTES; ) {
      Optional<Row> row = page.next();
      pageEnded = row.isEmpty();
      if (row.isPresent()) {
        newest = row.get();
        bytes += newest.bytes().length;
        events.add(event(newest));
      }
    }
    rowsInPage += events.size();
    if (newest != null && locator.length > 0) {
      last = newest.project(locator);
    }
    if (pageEnded) {
      page = null;
    }
    boolean finished = pageEnded && (locator.length == 0 || rowsInPage < pageRows);
    List<Event> emitted = LoadPage.gather(events);
    emitted.add(SourceProgress.START);
    return new EventBatch.OfChunk(emitted, last == null ? null : seal.seal(last), finished);
  }

  /** The row that was read has the flow's inputs, and then the locator. */
  private Event event(Row read) {
    Row row = read.project(inputs);
    if (hasToastStore) {
      return new SourceRow(
          flow.id(),
          Change.Operation.UPSERT,
          origin,
          SourceRow.Provenance.TABLE,
          read.project(locator),
          row,
          ToastStore.mayLackValuesLater(flow, row),
          null);
    }
    Event event = decoder.decode(Change.Operation.UPSERT, row, origin);
    return skipsState ? Change.loaded(event) : event;
  }
}
