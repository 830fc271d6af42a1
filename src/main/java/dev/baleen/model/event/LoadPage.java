package dev.baleen.model.event;

import dev.baleen.model.Row;
import dev.baleen.model.event.Change.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Gathers rows of a first load into a page, which travels through the job and is staged as one
 * value. A page is a {@link Row} whose values are the bytes of its rows.
 */
public final class LoadPage {
  public static final int MOST_ROWS = 1_000;
  public static final int MOST_BYTES = 1 << 20;

  /** A larger row gains little from a page, and a server may refuse it for its size. */
  private static final int LARGEST_ROW_BYTES = 4_000;

  private final List<Row> rows = new ArrayList<>();
  private int bytes;

  public static boolean takes(Row row) {
    return row.bytes().length <= LARGEST_ROW_BYTES;
  }

  public void add(Row row) {
    rows.add(row);
    bytes += row.bytes().length + 2;
  }

  public boolean isEmpty() {
    return rows.isEmpty();
  }

  public boolean isFull() {
    return rows.size() >= MOST_ROWS || bytes + LARGEST_ROW_BYTES > MOST_BYTES;
  }

  /** Returns the page, and begins an empty one. */
  public Row take() {
    Row.Builder page = new Row.Builder(rows.size(), bytes);
    rows.forEach(row -> page.add(row.bytes(), 0, row.bytes().length));
    rows.clear();
    bytes = 0;
    return page.build();
  }

  public static Row row(Row page, int place) {
    int start = page.offset(place);
    return Row.wrap(Arrays.copyOfRange(page.bytes(), start, start + page.length(place)));
  }

  public static List<Row> rows(Row page) {
    return IntStream.range(0, page.width()).mapToObj(place -> row(page, place)).toList();
  }

  /** Replaces the {@link Operation#LOADED} changes among one flow's events by pages of them. */
  public static List<Event> gather(List<Event> events) {
    List<Event> gathered = new ArrayList<>();
    LoadPage page = new LoadPage();
    Change last = null;
    for (Event event : events) {
      if (event instanceof Change change
          && change.operation() == Operation.LOADED
          && takes(change.row())) {
        page.add(change.row());
        last = change;
      } else {
        gathered.add(event);
      }
      if (last != null && page.isFull()) {
        gathered.add(last.causing(Operation.LOADED_PAGE, page.take()));
      }
    }
    if (last != null && !page.isEmpty()) {
      gathered.add(last.causing(Operation.LOADED_PAGE, page.take()));
    }
    return gathered;
  }
}
