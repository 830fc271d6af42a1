package dev.baleen.database;

import dev.baleen.model.BaleenException;
import dev.baleen.model.Endpoint;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One JDBC connection with its {@link Dialect}, and helpers for queries and transactions. It is for
 * one thread. Every {@link SQLException} comes out as a {@link BaleenException}.
 */
public final class Database implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Database.class.getName());
  private static final int TABLES_PER_SHARE = 50;
  private static final String READ_COMMITTED = "READ COMMITTED";
  private static final String REPEATABLE_READ = "REPEATABLE READ";
  private static final int TABLES_LOCKED = 100;

  private final Endpoint endpoint;
  private final String place;
  private final Dialect dialect;
  private final Connection connection;
  private boolean inTransactionCall;
  private boolean readOnly;
  private boolean givesWay;
  private int tablesInSnapshot;
  private volatile Dialect.@Nullable Watch watch;
  private final AtomicReference<@Nullable Runnable> cancelLongRead = new AtomicReference<>();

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
    place = endpoint.toString();
    this.dialect = dialect;
    this.connection = connection;
  }

  /**
   * Connects to the endpoint.
   *
   * @param purpose what the connection is for, as the server's list of sessions will show it
   */
  public static Database open(Endpoint endpoint, String purpose) {
    Dialect dialect = Dialect.of(endpoint);
    return new Database(endpoint, dialect, dialect.connect(endpoint, purpose));
  }

  public String place() {
    return place;
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  public Dialect dialect() {
    return dialect;
  }

  public Catalog catalog() {
    return dialect.catalog(this);
  }

  /**
   * Runs work on the JDBC connection. Behind a pooler the settings last for only one transaction,
   * so work that is outside a transaction is given one.
   */
  public <T> T call(Work<T> work) {
    return needsTransaction() ? transaction(() -> direct(work)) : direct(work);
  }

  private boolean needsTransaction() {
    return dialect.sharesSession() && direct(Connection::getAutoCommit);
  }

  private <T> T direct(Work<T> work) {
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
   * Streams a query's rows. Inside a transaction they are fetched a few at a time, so the result
   * may be of any size. The consumer must not use the connection.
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
    call(
        unused -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setFetchSize(fetchSize);
            bind(statement, values);
            try (ResultSet rows = statement.executeQuery()) {
              while (rows.next()) {
                consumer.accept(reader.read(rows));
              }
              return true;
            }
          }
        });
  }

  public <T> Optional<T> first(String sql, RowReader<T> reader, @Nullable Object... values) {
    return query(sql, reader, values).stream().findFirst();
  }

  /** The rows of a query by their keys, which must be distinct. */
  public <K, V> Map<K, V> map(
      String sql, RowReader<K> key, RowReader<V> value, @Nullable Object... values) {
    return query(sql, row -> Map.entry(key.read(row), value.read(row)), values).stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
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

  /** The present time by the server's clock. */
  public Instant now() {
    return query(
            "SELECT " + dialect.now(), row -> row.getObject(1, OffsetDateTime.class).toInstant())
        .get(0);
  }

  /** Whether the query's first value is true. NULL and an empty result count as false. */
  public boolean isTrue(String sql, @Nullable Object... values) {
    return first(sql, row -> row.getBoolean(1), values).orElse(false);
  }

  /** Runs any statement. Returns how many rows it changed, if it is of a kind that says so. */
  public long execute(String sql, @Nullable Object... values) {
    return call(
        unused -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            return statement.execute() ? 0 : statement.getLargeUpdateCount();
          }
        });
  }

  /**
   * Like {@link #execute}, but the driver does not look for parameters or escapes. It is for SQL
   * that holds a user's names, values or expressions, in which a question mark is not a parameter.
   */
  public long executeVerbatim(String sql) {
    return verbatim(statement -> statement.execute(sql) ? 0 : statement.getLargeUpdateCount());
  }

  /** Runs a query as {@link #executeVerbatim} would. The reader is given the whole result, once. */
  public <T> T queryVerbatim(String sql, RowReader<T> reader) {
    return verbatim(statement -> reader.read(statement.executeQuery(sql)));
  }

  private interface StatementWork<T> {
    T run(Statement statement) throws SQLException;
  }

  private <T> T verbatim(StatementWork<T> work) {
    return call(
        unused -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return work.run(statement);
          }
        });
  }

  private void bind(PreparedStatement statement, @Nullable Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      statement.setObject(i + 1, value instanceof Instant time ? dialect.parameter(time) : value);
    }
  }

  public static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
    OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
    return time == null ? null : time.toInstant();
  }

  /**
   * Commits if the work returns, and rolls back if it throws. Inside another call of this method,
   * the work is simply part of that transaction.
   */
  public <T> T transaction(Supplier<T> work) {
    if (inTransactionCall) {
      return work.get();
    }
    return direct(
        unused -> {
          inTransactionCall = true;
          try {
            begin();
            T result = work.get();
            connection.commit();
            connection.setAutoCommit(true);
            return result;
          } catch (RuntimeException | SQLException e) {
            rollBack(e);
            throw e;
          } finally {
            inTransactionCall = false;
          }
        });
  }

  /** Commits the open transaction, which frees its locks, and begins another. */
  public void commitSoFar() {
    setAutoCommit(true);
    begin();
  }

  /**
   * Does work for each of many tables in the open transaction, and {@linkplain #commitSoFar
   * commits} now and then, as PostgreSQL has room for only some thousands of locks.
   *
   * @param relock takes again the locks that the work relies on
   */
  public <T> void inShares(List<T> tables, Runnable relock, Consumer<T> work) {
    for (int i = 0; i < tables.size(); i++) {
      if (i > 0 && i % TABLES_PER_SHARE == 0) {
        commitSoFar();
        relock.run();
      }
      work.accept(tables.get(i));
    }
  }

  /** Reads inside a snapshot, and gives up the locks that this takes. The snapshot stays. */
  public <T> T releasingLocks(Supplier<T> reading) {
    Savepoint before = direct(Connection::setSavepoint);
    T result = reading.get();
    return direct(
        unused -> {
          connection.rollback(before);
          connection.releaseSavepoint(before);
          return result;
        });
  }

  public void inTransaction(Runnable work) {
    transaction(
        () -> {
          work.run();
          return true;
        });
  }

  private void begin() {
    if (direct(Connection::getAutoCommit)) {
      setAutoCommit(false);
      if (dialect.sharesSession()) {
        execute(dialect.transactionStart(READ_COMMITTED, readOnly));
      }
    }
  }

  private void setAutoCommit(boolean on) {
    direct(
        unused -> {
          connection.setAutoCommit(on);
          return on;
        });
  }

  /** From here on, the server refuses every write. */
  public Database readOnly() {
    readOnly = true;
    if (!dialect.sharesSession()) {
      execute(dialect.readOnly());
    }
    return this;
  }

  /**
   * Makes every later snapshot or long read fail with {@code UNAVAILABLE} if the source's
   * application would otherwise have to wait for its locks.
   */
  public Database givingWayToWriters() {
    givesWay = true;
    return this;
  }

  /**
   * Begins a transaction in which all queries see the same moment, until {@link #endSnapshot}. If
   * anything fails in between, the caller must close the connection.
   */
  public void beginSnapshot() {
    setAutoCommit(false);
    execute(dialect.transactionStart(REPEATABLE_READ, readOnly));
    watch = givesWay ? dialect.giveWayToWriters(this) : null;
  }

  /**
   * Begins a snapshot for reading many of a source's tables. The caller marks their ends with
   * {@link #endTable}, and must {@link #checkSnapshot} before it relies on what it has read.
   */
  public void beginSnapshotOfTables() {
    tablesInSnapshot = 0;
    beginSnapshot();
    dialect.fixSnapshot(this);
  }

  /**
   * Marks the place between two tables. A snapshot keeps a lock on each table and index that it has
   * read, and a server that runs out of locks refuses everyone's statements. So after many tables
   * it gives them back, and keeps only its moment.
   */
  public void endTable() {
    if (!direct(Connection::getAutoCommit) && ++tablesInSnapshot % TABLES_LOCKED == 0) {
      checkSnapshot();
      execute(
          tablesInSnapshot == TABLES_LOCKED
              ? "SAVEPOINT unlocked"
              : "ROLLBACK TO SAVEPOINT unlocked");
    }
  }

  /** Throws if a table that has been read had already lost the rows of the snapshot's moment. */
  public void checkSnapshot() {
    Optional<String> table = dialect.rewrittenTable(this);
    if (table.isPresent()) {
      throw new BaleenException(
          ErrorCode.UNAVAILABLE,
          table.get(),
          "This table was truncated or rewritten just before Baleen read it, and may have seemed"
              + " empty. A job tries again by itself.");
    }
  }

  public void endSnapshot() {
    endWatch();
    setAutoCommit(true);
  }

  /** The transaction around a result that is read over many calls. */
  public final class ReadTransaction {
    /** False if the transaction was open already. Whoever began it must then end it. */
    private final boolean own = direct(Connection::getAutoCommit);

    private ReadTransaction() {}

    public void end() {
      if (own) {
        endSnapshot();
      }
    }

    /** Rolls back, so that the connection can be used again, and returns the failure to throw. */
    public RuntimeException abandon(RuntimeException failure) {
      if (own) {
        endWatch();
        rollBack(failure);
      }
      return failure;
    }
  }

  /** Begins a transaction for a long read, or joins the one that is open. */
  public ReadTransaction beginRead() {
    ReadTransaction read = new ReadTransaction();
    if (read.own) {
      begin();
      watch = givesWay ? dialect.giveWayToWriters(this) : null;
    }
    return read;
  }

  /**
   * Runs queries that may keep the server busy with one table for long. They give way to its
   * writers, and closing the connection cancels them. A failure closes the connection.
   */
  public <T> T longRead(TableName table, Supplier<T> queries) {
    ReadTransaction read = beginRead();
    cancelLongRead.set(dialect.canceller(this));
    Dialect.Watch ofTable = givesWay ? dialect.giveWayOn(table, this) : () -> {};
    try {
      T result = queries.get();
      cancelLongRead.set(null);
      read.end();
      return result;
    } catch (RuntimeException e) {
      boolean closed = cancelLongRead.get() == null;
      close();
      throw closed
          ? new BaleenException(
              ErrorCode.UNAVAILABLE,
              table.toString(),
              "The read was ended, so that no other session has to wait for its lock. Try again.",
              e)
          : e;
    } finally {
      ofTable.end();
    }
  }

  private void cancelLongRead() {
    Runnable cancel = cancelLongRead.getAndSet(null);
    try {
      if (cancel != null) {
        cancel.run();
      }
    } catch (BaleenException e) {
      LOG.log(System.Logger.Level.DEBUG, "A query could not be cancelled", e);
    }
  }

  private void endWatch() {
    Dialect.Watch current = watch;
    if (current != null) {
      current.end();
    }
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
    endWatch();
    cancelLongRead();
    try {
      dialect.close(connection);
    } catch (SQLException e) {
      throw dialect.explain(endpoint, e);
    }
  }
}
