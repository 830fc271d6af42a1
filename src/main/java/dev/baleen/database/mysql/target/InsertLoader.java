package dev.baleen.database.mysql.target;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.Database;
import dev.baleen.database.mysql.MySql;
import dev.baleen.database.mysql.MySqlValues;
import dev.baleen.database.mysql.RowDigest;
import dev.baleen.database.mysql.Sql;
import dev.baleen.database.target.Batch;
import dev.baleen.database.target.BatchLoader;
import dev.baleen.database.target.StagedRow;
import dev.baleen.database.target.StagingSql;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType;
import dev.baleen.model.DateTimeValue;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Row;
import dev.baleen.model.TableName;
import dev.baleen.model.TargetTable;
import dev.baleen.model.error.Texts;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.LoadPage;
import dev.baleen.model.event.RejectRow;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Stages rows with multi-row INSERT statements, because servers seldom allow LOAD DATA LOCAL. */
final class InsertLoader implements BatchLoader {
  private static final int STATEMENT_CHARACTERS = 1 << 19;
  private static final Pattern STAGED_COLUMN = Pattern.compile("\\bc(\\d+)['`]");

  /**
   * With more, even a page's short rows may not fit one of InnoDB's pages. That must show when they
   * are staged, while the source can still be corrected.
   */
  private static final int MOST_PAGED_COLUMNS = 100;

  private static final String REJECTS = "baleen.staged_rejects";
  private static final String INSERT_REJECT = "INSERT INTO " + REJECTS + " VALUES (";

  private final Database database;
  private final String pipeline;
  private final long packetBytes;

  /** A longer row is sent by a {@link LongInsert}. */
  private final int rowCharacters;

  private final List<Runnable> inserts = new ArrayList<>();

  /** The statements that can take more rows, by target id. The one for rejects has the id -1. */
  private final Map<Integer, StringBuilder> open = new HashMap<>();

  private final StringBuilder text = new StringBuilder();
  private long rows;
  private long bufferedBytes;

  InsertLoader(Database database, String pipeline) {
    this.database = database;
    this.pipeline = pipeline;
    packetBytes = database.number("SELECT @@max_allowed_packet");
    rowCharacters = LongInsert.pieceCharacters(packetBytes);
  }

  private static String insertInto(TargetTable target) {
    return "INSERT INTO %s (batch, n, major, minor, deletes, kept%s, %s) VALUES ("
        .formatted(
            StagingTable.sql(target),
            StagingSql.markColumns(target),
            StagingSql.names(StagingSql.positions(target)));
  }

  /** Adds the row in {@link #text} to a statement. Rejects have no target. */
  private void append(@Nullable TargetTable target, int id) {
    StringBuilder insert = open.get(id);
    if (insert != null && insert.length() < Math.min(STATEMENT_CHARACTERS, rowCharacters)) {
      insert.append(",(");
    } else {
      StringBuilder next = new StringBuilder(target == null ? INSERT_REJECT : insertInto(target));
      inserts.add(() -> send(target, () -> database.executeVerbatim(next.toString())));
      open.put(id, next);
      insert = next;
    }
    insert.append(text).append(')');
    bufferedBytes += text.length() + 1;
  }

  private void startRow() {
    text.setLength(0);
    if (text.capacity() > STATEMENT_CHARACTERS) {
      text.trimToSize();
    }
  }

  @Override
  public void add(Batch batch, TargetTable target, StagedRow write) {
    Row row = write.row();
    boolean deletes = write.operation().deletes();
    int width = target.columns().size();
    // An unpacked row joins the batch of another loader, whose numbers are not negative.
    long number = write.minor() < 0 ? write.minor() : rows++;
    startRow();
    text.append(batch.id()).append(',').append(number).append(',');
    text.append(write.major()).append(',').append(write.minor()).append(deletes ? ",1," : ",0,");
    if (row.hasUnchangedToast()) {
      text.append(write.operation() == Change.Operation.INSERT ? "'m," : "'");
      text.append(StagingSql.toastColumns(row, width)).append('\'');
    } else {
      text.append("NULL");
    }
    if (target.softDeletes()) {
      Instant time = write.marks() ? write.deletedAt() : null;
      text.append(write.marks() ? ",1," : ",0,");
      text.append(
          time == null
              ? "NULL"
              : Sql.literal(DateTimeValue.text(LocalDateTime.ofInstant(time, ZoneOffset.UTC))));
    }
    int head = text.length();
    List<Integer> keys = deletes ? target.rowKeys() : List.of();
    boolean tooLong = !deletes && row.bytes().length > rowCharacters;
    for (int column = 0; column < width && !tooLong; column++) {
      ColumnType type = target.columns().get(column).type();
      String value = deletes && !keys.contains(column) ? null : row.text(column);
      text.append(',').append(literal(type, value));
      tooLong = !deletes && text.length() > rowCharacters;
    }
    if (tooLong) {
      addLong(target, row, text.substring(0, head), "batch = " + batch.id() + " AND n = " + number);
    } else {
      append(target, write.target());
    }
  }

  private void addLong(TargetTable target, Row row, String head, String where) {
    Row key = row.project(target.keys());
    LongInsert insert =
        new LongInsert(
            database, packetBytes, target.name().toString(), "the row " + target.describe(key));
    String table = StagingTable.sql(target);
    String start = insertInto(target) + head + ",";
    inserts.add(() -> send(target, () -> insert.run(table, start, values(target, row), where)));
    bufferedBytes += row.bytes().length;
  }

  private static List<LongInsert.Value> values(TargetTable target, Row row) {
    List<LongInsert.Value> values = new ArrayList<>();
    for (Column column : target.columns()) {
      int i = values.size();
      values.add(new LongInsert.Value("c" + i, column.name(), column.type(), row.text(i)));
    }
    return values;
  }

  private static String literal(ColumnType type, @Nullable String value) {
    return value != null && type.kind().isExactNumber() && isPlainNumber(value)
        ? value
        : MySqlValues.literal(type, value);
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
    String head = Sql.literal(pipeline) + "," + batch.id() + "," + ordinal;
    List<LongInsert.Value> values =
        List.of(
            text("kind", reject.kind()),
            text("target", reject.target()),
            text("event_position", reject.position()),
            text("reason", reject.reason()),
            text("event_key", reject.key()),
            text("event_sequence", reject.sequence()),
            text("other_position", reject.otherPosition()),
            text("raw", reject.raw()));
    startRow();
    text.append(head);
    values.forEach(
        value -> text.append(',').append(MySqlValues.literal(value.type(), value.text())));
    if (text.length() > rowCharacters) {
      LongInsert insert =
          new LongInsert(
              database, packetBytes, reject.target(), "the rejected event at " + reject.position());
      inserts.add(() -> insert.run(REJECTS, INSERT_REJECT + head + ",", values, "false"));
      bufferedBytes += text.length();
    } else {
      append(null, -1);
    }
  }

  private static LongInsert.Value text(String column, @Nullable String value) {
    return new LongInsert.Value(column, column, RowDigest.TEXT, value);
  }

  @Override
  public long bufferedBytes() {
    return bufferedBytes;
  }

  @Override
  public Runnable take() {
    List<Runnable> taken = List.copyOf(inserts);
    inserts.clear();
    open.clear();
    bufferedBytes = 0;
    return () -> database.inTransaction(() -> taken.forEach(Runnable::run));
  }

  /** The driver sends a page in hexadecimal. */
  @Override
  public boolean takesPages(TargetTable target) {
    return packetBytes >= 4L * LoadPage.MOST_BYTES && target.columns().size() <= MOST_PAGED_COLUMNS;
  }

  @Override
  public long insert(TableName table, List<Column> columns, Iterator<Row> left) {
    String head =
        "INSERT INTO %s (%s) VALUES "
            .formatted(Sql.name(table), Sql.list(Column.names(columns), Sql::name));
    StringBuilder insert = new StringBuilder();
    long inserted = 0;
    while (left.hasNext()) {
      Row row = left.next();
      insert.append(insert.isEmpty() ? head : ",");
      for (int column = 0; column < columns.size(); column++) {
        insert
            .append(column == 0 ? '(' : ',')
            .append(literal(columns.get(column).type(), row.text(column)));
      }
      insert.append(')');
      if (insert.length() >= Math.min(STATEMENT_CHARACTERS, rowCharacters) || !left.hasNext()) {
        inserted += database.executeVerbatim(insert.toString());
        insert.setLength(0);
      }
    }
    return inserted;
  }

  private static void send(@Nullable TargetTable target, Runnable insert) {
    try {
      insert.run();
    } catch (BaleenException e) {
      if (target != null && MySql.errorCode(e) == WideRows.ROW_TOO_LARGE) {
        throw new BaleenException(
                ErrorCode.BAD_EVENT,
                target.name().toString(),
                "A row has too many values for one of InnoDB's pages. Correct the row and use"
                    + " baleen reload, or divide the columns between two flows with column_list."
                    + " Nothing is lost.",
                e)
            .ofTable(target);
      }
      Matcher column = STAGED_COLUMN.matcher(e.getMessage());
      if (e.code() != ErrorCode.DATABASE_ERROR || target == null || !column.find()) {
        throw e;
      }
      String message = Texts.printable(String.valueOf(requireNonNull(e.getCause()).getMessage()));
      throw BatchLoader.badValue(target, Integer.valueOf(column.group(1)), message + ".", e);
    }
  }
}
