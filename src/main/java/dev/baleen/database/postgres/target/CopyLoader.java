package dev.baleen.database.postgres.target;

import dev.baleen.database.Database;
import dev.baleen.database.postgres.BinaryType;
import dev.baleen.database.postgres.CopyBinary;
import dev.baleen.database.postgres.CopyRows;
import dev.baleen.database.postgres.CopyText;
import dev.baleen.database.postgres.Postgres;
import dev.baleen.database.postgres.Sql;
import dev.baleen.database.target.Batch;
import dev.baleen.database.target.BatchLoader;
import dev.baleen.database.target.StagedRow;
import dev.baleen.database.target.StagingSql;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.DateTimeValue;
import dev.baleen.model.Row;
import dev.baleen.model.TableName;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.RejectRow;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;
import org.postgresql.util.ServerErrorMessage;

/** Stages rows with COPY. Its buffer must be taken before rows of the next batch are added. */
final class CopyLoader implements BatchLoader {
  private static final Pattern STAGED_COLUMN = Pattern.compile("\\bc(\\d+)(: |$)");

  /** A staging table's rows. Each is binary if it can be, and text otherwise. */
  private record Buffer(
      TargetTable target, int slot, List<Integer> rowKeys, CopyBinary binary, CopyText text) {
    long size() {
      return (long) binary.size() + text.size();
    }
  }

  private final Database database;
  private final String pipeline;
  private final Map<Integer, Buffer> changes = new LinkedHashMap<>();
  private @Nullable CopyText rejects;
  private long bufferedBytes;

  CopyLoader(Database database, String pipeline) {
    this.database = database;
    this.pipeline = pipeline;
  }

  @Override
  public void add(Batch batch, TargetTable target, StagedRow write) {
    Buffer buffer = changes.get(write.target());
    if (buffer == null) {
      buffer =
          new Buffer(
              target,
              batch.slot(),
              target.rowKeys(),
              new CopyBinary(StagingTable.binaryTypes(target)),
              new CopyText());
      changes.put(write.target(), buffer);
      bufferedBytes += buffer.size();
    }
    long before = buffer.size();
    if (!write(buffer, batch, write, buffer.binary())) {
      write(buffer, batch, write, buffer.text());
    }
    bufferedBytes += buffer.size() - before;
  }

  private static boolean write(Buffer buffer, Batch batch, StagedRow write, CopyRows out) {
    TargetTable target = buffer.target();
    Row row = write.row();
    int width = target.columns().size();
    boolean deletes = write.operation().deletes();
    String toasted =
        row.hasUnchangedToast() ? "{" + StagingSql.toastColumns(row, width) + "}" : null;
    boolean moves = toasted != null && write.operation() == Change.Operation.INSERT;
    out.add(batch.id());
    out.add(write.major());
    out.add(write.minor());
    out.add(deletes ? StagingTable.DELETE : moves ? StagingTable.MOVE : StagingTable.UPSERT);
    out.add(toasted);
    for (int column = 0; column < width; column++) {
      if (deletes && !buffer.rowKeys().contains(column)) {
        out.addNull();
      } else {
        out.add(row, column);
      }
    }
    if (target.softDeletes()) {
      Instant time = write.marks() ? write.deletedAt() : null;
      out.add(write.marks() ? "t" : "f");
      out.add(time == null ? null : DateTimeValue.text(time));
    }
    return out.endRow();
  }

  @Override
  public void add(Batch batch, long ordinal, RejectRow reject) {
    if (rejects == null) {
      rejects = new CopyText();
    }
    CopyText text = rejects;
    int before = text.size();
    text.add(pipeline);
    text.add(batch.id());
    text.add(ordinal);
    Stream.of(
            reject.kind(),
            reject.target(),
            reject.position(),
            reject.reason(),
            reject.key(),
            reject.sequence(),
            reject.otherPosition(),
            reject.raw())
        .forEachOrdered(value -> text.add(value == null ? null : value.replace("\0", "\\u0000")));
    text.endRow();
    bufferedBytes += text.size() - before;
  }

  @Override
  public long bufferedBytes() {
    return bufferedBytes;
  }

  @Override
  public Runnable take() {
    List<Buffer> buffers = List.copyOf(changes.values());
    CopyText rejected = rejects;
    changes.clear();
    rejects = null;
    bufferedBytes = 0;
    return () -> {
      buffers.forEach(this::copy);
      if (rejected != null) {
        database.call(connection -> rejected.copyInto("baleen.staged_rejects", connection));
      }
    };
  }

  @Override
  public boolean takesPages(TargetTable target) {
    return true;
  }

  @Override
  public long insert(TableName table, List<Column> columns, Iterator<Row> rows) {
    CopyBinary binary =
        new CopyBinary(columns.stream().map(column -> BinaryType.of(column.type())).toList());
    CopyText text = new CopyText();
    String into = "%s (%s)".formatted(Sql.name(table), Sql.list(Column.names(columns), Sql::name));
    return database.call(
        connection -> {
          CopyIn copy = binary.begin(into, connection);
          while (rows.hasNext()) {
            Row row = rows.next();
            if (!binary.addRow(row)) {
              text.addRow(row);
            }
            binary.sendIfFull(copy);
          }
          return binary.end(copy) + text.copyInto(into, connection);
        });
  }

  private void copy(Buffer buffer) {
    TargetTable target = buffer.target();
    String table =
        StagingTable.sql(target, buffer.slot()) + " (" + StagingTable.names(target) + ")";
    database.call(
        connection -> {
          try {
            return buffer.binary().copyInto(table, connection)
                + buffer.text().copyInto(table, connection);
          } catch (SQLException e) {
            if (String.valueOf(e.getSQLState()).startsWith("22")) {
              throw badValue(target, e);
            }
            throw e;
          }
        });
  }

  /**
   * The error for a value that only the server can check, such as an enum label inside an array.
   */
  private static BaleenException badValue(TargetTable target, SQLException failure) {
    ServerErrorMessage server = Postgres.serverMessage(failure);
    Matcher column = STAGED_COLUMN.matcher(server == null ? "" : String.valueOf(server.getWhere()));
    return BatchLoader.badValue(
        target,
        column.find() ? Integer.valueOf(column.group(1)) : null,
        Postgres.summary(failure),
        failure);
  }
}
