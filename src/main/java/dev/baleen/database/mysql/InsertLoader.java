package dev.baleen.database.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.baleen.database.Batch;
import dev.baleen.database.BatchLoader;
import dev.baleen.database.Database;
import dev.baleen.database.StagedRow;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Change;
import dev.baleen.model.ColumnType;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.RejectRow;
import dev.baleen.model.Row;
import dev.baleen.model.Target;
import dev.baleen.model.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stages rows with long INSERT statements, as servers seldom allow LOAD DATA LOCAL. */
final class InsertLoader implements BatchLoader {
  private static final int STATEMENT_CHARACTERS = 1 << 19;
  private static final Pattern STAGED_COLUMN = Pattern.compile("\\bc(\\d+)['`]");

  private record Insert(@Nullable Target target, StringBuilder text) {}

  private final Database database;
  private final String pipeline;
  private final List<Insert> inserts = new ArrayList<>();
  private final Map<Integer, Insert> open = new HashMap<>();
  private long rows;
  private long bufferedBytes;

  InsertLoader(Database database, String pipeline) {
    this.database = database;
    this.pipeline = pipeline;
  }

  /** Rejects have no target. */
  private StringBuilder nextRow(@Nullable Target target, int id) {
    Insert insert = open.get(id);
    if (insert != null && insert.text().length() < STATEMENT_CHARACTERS) {
      return insert.text().append(",(");
    }
    insert =
        new Insert(
            target,
            new StringBuilder("INSERT INTO ")
                .append(
                    target == null
                        ? "baleen.staged_rejects"
                        : MySqlStagingArea.stage(target)
                            + " (batch, n, major, minor, deletes, kept, "
                            + Sql.list(MySqlStagingArea.all(target), i -> "c" + i)
                            + ")"));
    inserts.add(insert);
    open.put(id, insert);
    return insert.text().append(" VALUES (");
  }

  @Override
  public void add(Batch batch, Target target, StagedRow write) {
    StringBuilder text = nextRow(target, write.target());
    int before = text.length();
    Row row = write.row();
    boolean deletes = write.operation().deletes();
    int width = target.columns().size();
    text.append(batch.id())
        .append(',')
        .append(rows++)
        .append(',')
        .append(write.major())
        .append(',')
        .append(write.minor())
        .append(deletes ? ",1," : ",0,");
    text.append(
        row.hasKept()
            ? IntStream.range(0, width)
                .filter(row::isKept)
                .mapToObj(Integer::toString)
                .collect(
                    joining(",", write.operation() == Change.Operation.INSERT ? "'m," : "'", "'"))
            : "NULL");
    List<Integer> keys = deletes ? target.rowKeys() : List.of();
    for (int column = 0; column < width; column++) {
      ColumnType type = target.columns().get(column).type();
      String value = deletes && !keys.contains(column) ? null : row.text(column);
      text.append(',')
          .append(
              value != null && type.kind().isExactNumber() && isPlainNumber(value)
                  ? value
                  : MySqlValues.literal(type, value));
    }
    bufferedBytes += text.append(')').length() - before;
  }

  private static boolean isPlainNumber(String value) {
    for (int i = 0; i < value.length(); i++) {
      char next = value.charAt(i);
      if ((next < '0' || next > '9') && next != '.' && !(next == '-' && i == 0)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void add(Batch batch, long ordinal, RejectRow reject) {
    StringBuilder text = nextRow(null, -1);
    int before = text.length();
    text.append(Sql.literal(pipeline)).append(',').append(batch.id()).append(',').append(ordinal);
    Stream.of(
            reject.kind(),
            reject.target(),
            reject.position(),
            reject.reason(),
            reject.key(),
            reject.sequence(),
            reject.otherPosition(),
            reject.raw())
        .forEachOrdered(
            value -> text.append(',').append(value == null ? "NULL" : Sql.literal(value)));
    bufferedBytes += text.append(')').length() - before;
  }

  @Override
  public long bufferedBytes() {
    return bufferedBytes;
  }

  @Override
  public Runnable take() {
    List<Insert> taken = List.copyOf(inserts);
    inserts.clear();
    open.clear();
    bufferedBytes = 0;
    return () -> database.inTransaction(() -> taken.forEach(this::send));
  }

  private void send(Insert insert) {
    try {
      Sql.run(database, insert.text().toString());
    } catch (BaleenException e) {
      Matcher column = STAGED_COLUMN.matcher(e.getMessage());
      if (e.code() != ErrorCode.DATABASE_ERROR || insert.target() == null || !column.find()) {
        throw e;
      }
      throw new BaleenException(
          ErrorCode.BAD_EVENT,
          insert.target().name().toString(),
          "The column %s cannot take a value: %s. Alter its type in the target, then run again. Nothing is lost."
              .formatted(
                  Texts.show(
                      insert.target().columns().get(Integer.parseInt(column.group(1))).name()),
                  Texts.printable(String.valueOf(requireNonNull(e.getCause()).getMessage()))),
          e);
    }
  }
}
