package dev.baleen.database.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baleen.model.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Rows on their way into a COPY, in one of its formats. Values are added from left to right. */
public abstract sealed class CopyRows permits CopyText, CopyBinary {
  private static final int MESSAGE_BYTES = 1 << 16;

  byte[] bytes = new byte[1 << 12];
  int size;

  public abstract void add(long number);

  public abstract void addNull();

  /** Adds canonical text in UTF-8. */
  abstract void add(byte[] from, int offset, int length);

  /** Returns false, and drops the row, if this format cannot take one of its values. */
  public abstract boolean endRow();

  /** What follows {@code FROM STDIN} in the statement. */
  abstract String options();

  public void add(@Nullable String text) {
    if (text == null) {
      addNull();
    } else {
      byte[] encoded = text.getBytes(UTF_8);
      add(encoded, 0, encoded.length);
    }
  }

  public void add(Row row, int column) {
    if (row.isPresent(column)) {
      add(row.bytes(), row.offset(column), row.length(column));
    } else {
      addNull();
    }
  }

  /** Adds all values of a row, and {@linkplain #endRow ends} it. */
  public boolean addRow(Row row) {
    for (int column = 0; column < row.width(); column++) {
      add(row, column);
    }
    return endRow();
  }

  public int size() {
    return size;
  }

  void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
  }

  /** Sends all rows, and returns how many the server has taken. The table may list its columns. */
  public long copyInto(String table, Connection connection) throws SQLException {
    return isEmpty() ? 0 : end(begin(table, connection));
  }

  /** Begins a COPY to which rows are {@linkplain #sendIfFull sent} while more are added. */
  public CopyIn begin(String table, Connection connection) throws SQLException {
    return connection
        .unwrap(PGConnection.class)
        .getCopyAPI()
        .copyIn("COPY " + table + " FROM STDIN" + options());
  }

  /** Call it between two rows. */
  public void sendIfFull(CopyIn copy) throws SQLException {
    if (size >= MESSAGE_BYTES) {
      send(copy);
    }
  }

  private void send(CopyIn copy) throws SQLException {
    for (int at = 0; at < size; at += MESSAGE_BYTES) {
      copy.writeToCopy(bytes, at, Math.min(MESSAGE_BYTES, size - at));
    }
    size = 0;
  }

  /** Sends the remaining rows, and returns how many the server has taken in all. */
  public long end(CopyIn copy) throws SQLException {
    send(copy);
    return copy.endCopy();
  }

  boolean isEmpty() {
    return size == 0;
  }
}
