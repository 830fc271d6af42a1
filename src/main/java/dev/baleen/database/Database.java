package dev.baleen.database;

import dev.baleen.model.Endpoint;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection, for one thread. A failure comes out as a {@link BaleenException}. */
public final class Database implements AutoCloseable {
  private final Endpoint endpoint;
  private final Dialect dialect;
  private final Connection connection;

  /** Reads the current row of a result. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Work on the bare connection. */
  public interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  public Database(Endpoint endpoint, Dialect dialect, Connection connection) {
    this.endpoint = endpoint;
    this.dialect = dialect;
    this.connection = connection;
  }

  /**
   * Connects.
   *
   * @param purpose shown in the server's list of sessions
   */
  public static Database open(Endpoint endpoint, String purpose) {
    Dialect dialect = Dialect.of(endpoint);
    return new Database(endpoint, dialect, dialect.connect(endpoint, purpose));
  }

  public String place() {
    return endpoint.toString();
  }

  public Dialect dialect() {
    return dialect;
  }

  public Catalog catalog() {
    return dialect.catalog(this);
  }

  public <T> T call(Work<T> work) {
    try {
      return work.run(connection);
    } catch (SQLException e) {
      throw dialect.explain(endpoint, e);
    }
  }

  public <T> List<T> query(String sql, RowReader<T> reader, @Nullable Object... values) {
    List<T> rows = new ArrayList<>();
    read(sql, 0, reader, rows::add, values);
    return rows;
  }

  /**
   * Inside a transaction the rows are fetched in portions, so the result may be of any size. The
   * connection serves nothing else meanwhile.
   */
  public <T> void forEach(
      String sql, RowReader<T> reader, Consumer<T> consumer, @Nullable Object... values) {
    read(sql, dialect.streamingFetchSize(), reader, consumer, values);
  }

  private <T> void read(
      String sql,
      int fetchSize,
      RowReader<T> reader,
      Consumer<T> consumer,
      @Nullable Object... values) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setFetchSize(fetchSize);
      bind(statement, values);
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          consumer.accept(reader.read(rows));
        }
      }
    } catch (SQLException e) {
      throw dialect.explain(endpoint, e);
    }
  }

  public <T> Optional<T> first(String sql, RowReader<T> reader, @Nullable Object... values) {
    return query(sql, reader, values).stream().findFirst();
  }

  public List<String> texts(String sql, @Nullable Object... values) {
    return query(sql, row -> row.getString(1), values);
  }

  public String text(String sql, @Nullable Object... values) {
    return texts(sql, values).get(0);
  }

  public long number(String sql, @Nullable Object... values) {
    return query(sql, row -> row.getLong(1), values).get(0);
  }

  /** By the server's clock. */
  public Instant now() {
    return query(
            "SELECT " + dialect.now(), row -> row.getObject(1, OffsetDateTime.class).toInstant())
        .get(0);
  }

  /** False also for NULL and for no row. */
  public boolean isTrue(String sql, @Nullable Object... values) {
    return first(sql, row -> row.getBoolean(1), values).orElse(false);
  }

  /** Runs any statement. Returns how many rows it changed, if it is of a kind that says so. */
  public long execute(String sql, @Nullable Object... values) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      return statement.execute() ? 0 : statement.getLargeUpdateCount();
    } catch (SQLException e) {
      throw dialect.explain(endpoint, e);
    }
  }

  private static void bind(PreparedStatement statement, @Nullable Object... values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      statement.setObject(
          i + 1, value instanceof Instant time ? time.atOffset(ZoneOffset.UTC) : value);
    }
  }

  public static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
    OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
    return time == null ? null : time.toInstant();
  }

  /** Commits if the work returns, and rolls back if it throws. */
  public <T> T transaction(Supplier<T> work) {
    return call(
        unused -> {
          connection.setAutoCommit(false);
          try {
            T result = work.get();
            connection.commit();
            connection.setAutoCommit(true);
            return result;
          } catch (RuntimeException | SQLException e) {
            rollBack(e);
            throw e;
          }
        });
  }

  public void inTransaction(Runnable work) {
    transaction(
        () -> {
          work.run();
          return true;
        });
  }

  /** From here on, the server refuses every write. */
  public Database readOnly() {
    execute(dialect.readOnly());
    return this;
  }

  /**
   * Until {@link #endSnapshot}, all queries see one moment. After a failure, close the connection.
   */
  public void beginSnapshot() {
    call(
        unused -> {
          connection.setAutoCommit(false);
          return execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        });
  }

  public void endSnapshot() {
    call(
        unused -> {
          connection.setAutoCommit(true);
          return true;
        });
  }

  private void rollBack(Exception cause) {
    try {
      connection.rollback();
      connection.setAutoCommit(true);
    } catch (SQLException e) {
      cause.addSuppressed(e);
    }
  }

  @Override
  public void close() {
    try {
      dialect.close(connection);
    } catch (SQLException e) {
      throw dialect.explain(endpoint, e);
    }
  }
}
