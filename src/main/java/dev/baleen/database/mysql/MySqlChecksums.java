package dev.baleen.database.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.baleen.database.Checksums;
import dev.baleen.database.Database;
import dev.baleen.database.SourceTable;
import dev.baleen.model.BadValueException;
import dev.baleen.model.ColumnType;
import dev.baleen.model.Fit;
import dev.baleen.model.Row;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the portable digests, whose ranges need no boundaries. */
final class MySqlChecksums implements Checksums {
  private static final ColumnType TEXT =
      ColumnType.of(ColumnType.Kind.TEXT, "text", ColumnType.UNLIMITED);

  private final Database database;
  private final Side side;

  MySqlChecksums(Database database, Side side) {
    this.database = database;
    this.side = side;
  }

  private String column(int position) {
    return MySqlTable.sql(side.columns().get(position).name());
  }

  private ColumnType type(int position) {
    return side.columns().get(position).type();
  }

  private String canonical(int position) {
    return MySqlValues.canonical(
        column(position), type(position), side.asNumbers().contains(position));
  }

  private String digest(List<Integer> positions) {
    return MySqlValues.digest(positions.stream().map(this::canonical).toList());
  }

  private String range() {
    return "CAST(CONV(LEFT(" + digest(side.keys()) + ", 3), 16, 10) AS UNSIGNED)";
  }

  private String rows(String condition) {
    String rows =
        "FROM %s t WHERE (%s)%s"
            .formatted(
                Sql.name(side.table()),
                condition,
                side.onlyNull() == null
                    ? ""
                    : " AND " + MySqlTable.sql(side.onlyNull()) + " IS NULL");
    if (side.newestBy().isEmpty()) {
      return rows;
    }
    Function<Integer, String> exact =
        position ->
            type(position).kind() == ColumnType.Kind.TEXT
                ? "CAST(" + canonical(position) + " AS BINARY)"
                : column(position);
    return "FROM (SELECT %s, row_number() OVER (PARTITION BY %s ORDER BY %s) AS `baleen rank` %s%s) t WHERE `baleen rank` = 1"
        .formatted(
            Sql.list(side.columns(), column -> MySqlTable.sql(column.name())),
            Sql.list(side.keys(), exact),
            Sql.list(side.newestBy(), position -> exact.apply(position) + " DESC"),
            rows,
            Stream.concat(side.keys().stream(), side.newestBy().stream())
                .map(position -> " AND " + column(position) + " IS NOT NULL")
                .collect(joining()));
  }

  @Override
  public List<String> boundaries() {
    return List.of();
  }

  @Override
  public Map<Integer, Sum> sums(List<String> boundaries) {
    return database
        .query(
            "SELECT %s, count(*), sum(%s) %s GROUP BY 1"
                .formatted(range(), MySqlValues.number(digest(side.compared())), rows("true")),
            row -> Map.entry(row.getInt(1), new Sum(row.getLong(2), row.getBigDecimal(3))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  @Override
  public Iterator<Line> lines(List<String> boundaries, Set<Integer> ranges) {
    return lines(range() + " IN (" + Sql.list(ranges, String::valueOf) + ")").iterator();
  }

  @Override
  public List<Line> find(List<Row> keys) {
    return lines(
            keys.stream()
                .map(
                    key ->
                        IntStream.range(0, key.width())
                            .mapToObj(i -> equal(side.keys().get(i), key.text(i)))
                            .collect(joining(" AND ", "(", ")")))
                .collect(joining(" OR ")))
        .toList();
  }

  /** A key of the other side's may be one that this column cannot even spell. */
  private String equal(int position, @Nullable String value) {
    try {
      if (value != null) {
        Fit.check(type(position), value);
      }
      return column(position) + " <=> " + MySqlValues.literal(type(position), value);
    } catch (BadValueException e) {
      return "false";
    }
  }

  private Stream<Line> lines(String condition) {
    List<Integer> all = IntStream.range(0, side.columns().size()).boxed().toList();
    int[] values = all.stream().mapToInt(position -> position + 2).toArray();
    SourceTable.Page page =
        Sql.page(
            database,
            "SELECT %s, %s, %s %s ORDER BY 1"
                .formatted(
                    digest(side.keys()),
                    digest(side.compared()),
                    Sql.list(
                        all,
                        position ->
                            type(position).kind() == ColumnType.Kind.DECIMAL
                                ? canonical(position)
                                : MySqlValues.shown(column(position), type(position))),
                    rows(condition)),
            Stream.concat(Stream.of(TEXT, TEXT), all.stream().map(this::type)).toList());
    return Stream.generate(page::next)
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow)
        .map(
            row ->
                new Line(
                    requireNonNull(row.text(0)), requireNonNull(row.text(1)), row.project(values)));
  }
}
