package dev.baleen.database.target;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.baleen.database.Database;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType.Kind;
import dev.baleen.model.Digest;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Problem;
import dev.baleen.model.Row;
import dev.baleen.model.TargetTable;
import dev.baleen.model.error.BadValueException;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.LoadPage;
import dev.baleen.model.type.TypeCompatibility;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The {@linkplain LoadPage pages} in which a first load is staged. A server takes a page for a
 * fraction of the cost of its rows, and the commit then inserts those straight into their table.
 * Whatever has to see staged rows one by one first has them {@linkplain #unpack unpacked}.
 */
public final class StagedPages {
  /** How much is read for one insert. */
  private static final int SHARE_BYTES = 8 << 20;

  /**
   * A page that is staged.
   *
   * @param number distinct among the pages of its batch
   * @param types those of the target's columns when it was staged
   */
  public record Page(Batch batch, long number, int target, int rows, List<Type> types) {}

  /** What a page knows of a column's type: how its values are spelled, and a digest of the rest. */
  public record Type(Kind kind, int digest) {
    static Type of(Column column) {
      return new Type(column.type().kind(), Digest.of(column.type().definition()).shortId());
    }

    static Type parse(String text) {
      String[] parts = text.split(" ", 2);
      return new Type(Kind.valueOf(parts[0]), Integer.parseInt(parts[1]));
    }

    String text() {
      return kind.name() + " " + digest;
    }
  }

  private final Database database;

  public StagedPages(Database database) {
    this.database = database;
  }

  private static String table(int slot) {
    return "baleen.staged_pages_" + slot;
  }

  public void add(Batch batch, long number, TargetTable target, Row page) {
    database.execute(
        "INSERT INTO " + table(batch.slot()) + " VALUES (?, ?, ?, ?, ?, ?)",
        batch.id(),
        number,
        target.id(),
        page.width(),
        target.columns().stream().map(column -> Type.of(column).text()).collect(joining(",")),
        page.bytes());
  }

  /** The pages of these changes, in the order of their staging. */
  public List<Page> of(StagedChanges changes) {
    return of(changes.target().id()).stream()
        .filter(page -> changes.batches().contains(page.batch()))
        .toList();
  }

  public List<Page> of(int target) {
    return where("target = " + target);
  }

  private List<Page> where(String condition) {
    return database.query(
        IntStream.range(0, Batch.SLOTS)
            .mapToObj(
                slot ->
                    "SELECT batch, page, target, row_count, types FROM %s WHERE %s"
                        .formatted(table(slot), condition))
            .collect(joining(" UNION ALL ", "", " ORDER BY batch, page")),
        row ->
            new Page(
                Batch.of(row.getLong(1)),
                row.getLong(2),
                row.getInt(3),
                row.getInt(4),
                Arrays.stream(row.getString(5).split(",")).map(Type::parse).toList()));
  }

  public static long rows(List<Page> pages) {
    return pages.stream().mapToLong(Page::rows).sum();
  }

  private Row read(Page page, TargetTable target) {
    Row rows =
        database
            .first(
                "SELECT data FROM " + table(page.batch().slot()) + " WHERE batch = ? AND page = ?",
                row -> Row.wrap(row.getBytes(1)),
                page.batch().id(),
                page.number())
            .orElseThrow(() -> StagingArea.rowsNotWritten(target));
    for (int column = 0; column < page.types().size(); column++) {
      if (!page.types().get(column).equals(Type.of(target.columns().get(column)))) {
        checkFit(rows, target, column);
      }
    }
    return rows;
  }

  /** The values were checked against the column's old type, and the server would round them. */
  private static void checkFit(Row page, TargetTable target, int column) {
    Column retyped = target.columns().get(column);
    try {
      for (Row row : LoadPage.rows(page)) {
        String value = row.text(column);
        if (value != null) {
          TypeCompatibility.checkAsShown(retyped.type(), value);
        }
      }
    } catch (BadValueException e) {
      throw StagingArea.altersStagedValues(target, retyped).ofTable(target);
    }
  }

  /** Inserts the pages' rows into their table, in the caller's transaction. */
  public void insert(List<Page> pages, TargetTable target, long version) {
    List<Row> share = new ArrayList<>();
    long bytes = 0;
    for (Iterator<Page> left = pages.iterator(); left.hasNext(); ) {
      Row page = read(left.next(), target);
      share.add(page);
      bytes += page.bytes().length;
      if (bytes >= SHARE_BYTES || !left.hasNext()) {
        insertShare(share, target, version);
        share.clear();
        bytes = 0;
      }
    }
  }

  private void insertShare(List<Row> pages, TargetTable target, long version) {
    int[] written = target.written().stream().mapToInt(Integer::intValue).toArray();
    Column versionColumn = target.managed().version();
    List<Column> columns =
        Stream.concat(
                target.written().stream().map(target.columns()::get),
                Stream.ofNullable(versionColumn))
            .toList();
    Iterator<Row> rows =
        pages.stream()
            .flatMap(page -> LoadPage.rows(page).stream())
            .map(row -> target.filled(row).project(written))
            .map(row -> versionColumn == null ? row : withValue(row, Long.toString(version)))
            .iterator();
    if (loader().insert(target.name(), columns, rows)
        != pages.stream().mapToLong(Row::width).sum()) {
      throw StagingArea.rowsNotWritten(target);
    }
  }

  /** It is given no rejects, which alone need the pipeline's name. */
  private BatchLoader loader() {
    return TargetDialect.of(database).batchLoader("");
  }

  private static Row withValue(Row row, String last) {
    Row.Builder longer = new Row.Builder(row.width() + 1);
    IntStream.range(0, row.width()).forEach(column -> longer.add(row, column));
    longer.add(last);
    return longer.build();
  }

  /**
   * Moves the pages' rows to the target's staging table, in the caller's transaction. They rank
   * below every other write there.
   */
  public void unpack(List<Page> pages, TargetTable target) {
    BatchLoader loader = loader();
    for (Page page : pages) {
      long minor = Long.MIN_VALUE + page.number() * LoadPage.MOST_ROWS;
      for (Row row : LoadPage.rows(read(page, target))) {
        loader.add(
            page.batch(),
            target,
            new StagedRow(target.id(), Change.Operation.UPSERT, target.filled(row), 0, minor++));
      }
      load(loader, target);
    }
    remove(pages);
  }

  /** The checkpoint has completed, so correcting the source's row no longer helps by itself. */
  private static void load(BatchLoader loader, TargetTable target) {
    try {
      loader.take().run();
    } catch (BaleenException e) {
      if (e.code() != ErrorCode.BAD_EVENT) {
        throw e;
      }
      Problem problem = e.problems().get(0);
      throw new BaleenException(ErrorCode.COMMIT_REFUSED, problem.place(), problem.message(), e)
          .ofTable(target);
    }
  }

  /** Removes these tables' pages, except those of these writers. */
  public void sweep(List<TargetTable> targets, Set<Integer> liveWriters) {
    Set<Integer> ids = targets.stream().map(TargetTable::id).collect(Collectors.toSet());
    remove(
        where("true").stream()
            .filter(
                page -> ids.contains(page.target()) && !liveWriters.contains(page.batch().writer()))
            .toList());
  }

  public void remove(List<Page> pages) {
    remove(pages, (table, which) -> database.execute("DELETE FROM " + table + " WHERE " + which));
  }

  /**
   * Removes pages and frees their room. It must end its transaction, as it can lock a table that
   * all pipelines use.
   */
  public void clear(List<Page> pages) {
    remove(pages, TargetDialect.of(database).stagingArea()::remove);
  }

  private static void remove(List<Page> pages, BiConsumer<String, String> removal) {
    pages.stream()
        .collect(groupingBy(page -> page.batch().slot(), TreeMap::new, toList()))
        .forEach(
            (slot, some) ->
                removal.accept(
                    table(slot),
                    some.stream()
                        .collect(
                            groupingBy(
                                page -> page.batch().id(),
                                mapping(page -> Long.toString(page.number()), joining(", "))))
                        .entrySet()
                        .stream()
                        .map(
                            batch ->
                                "batch = %s AND page IN (%s)"
                                    .formatted(batch.getKey(), batch.getValue()))
                        .collect(joining(" OR "))));
  }
}
