package dev.baleen.database.postgres.target;

import static java.util.stream.Collectors.joining;

import dev.baleen.database.Database;
import dev.baleen.database.history.HandEdits;
import dev.baleen.database.history.HistoryLayout;
import dev.baleen.database.postgres.Sql;
import dev.baleen.database.target.Batch;
import dev.baleen.database.target.BeforeImages;
import dev.baleen.database.target.Refusals;
import dev.baleen.database.target.StagedChanges;
import dev.baleen.database.target.StagedPages;
import dev.baleen.database.target.StagingArea;
import dev.baleen.database.target.StagingSql;
import dev.baleen.model.Column;
import dev.baleen.model.TableName;
import dev.baleen.model.TargetTable;
import dev.baleen.model.error.Texts;
import dev.baleen.model.event.RowCounts;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Manages PostgreSQL's staging tables, and merges their rows into the targets. */
final class PostgresStagingArea implements StagingArea {
  /** Below this size, DELETE is cheaper than TRUNCATE, which makes a new file. */
  private static final long TRUNCATE_FROM_BYTES = 1 << 20;

  /**
   * A commit locks a table and its before-images, an index of each, and mostly one or two staging
   * tables.
   */
  private static final long LOCKS_PER_TABLE = 6;

  private final Database database;

  PostgresStagingArea(Database database) {
    this.database = database;
  }

  @Override
  public Optional<String> capacityWarning(int tables) {
    long sessions =
        database.number(
            "SELECT current_setting('max_connections')::int +"
                + " current_setting('max_prepared_transactions')::int");
    long each = database.number("SELECT current_setting('max_locks_per_transaction')::int");
    long room = sessions * each / LOCKS_PER_TABLE;
    return tables <= room
        ? Optional.empty()
        : Optional.of(
            "A version is one transaction, and the server is sure to have locks only for one that changes about %s of these %s tables. If more can change at once, as after a pause, set max_locks_per_transaction to %s or more and restart the server."
                .formatted(
                    Texts.count(room),
                    Texts.count(tables),
                    tables * LOCKS_PER_TABLE / sessions + 1));
  }

  @Override
  public void prepare(TargetTable target) {
    for (int slot = 0; slot < Batch.SLOTS; slot++) {
      TableName table = StagingTable.name(target.id(), slot);
      List<Column> columns = database.catalog().columns(table);
      if (columns.isEmpty()) {
        // Statistics of rows that live for a second would only mislead the planner.
        database.execute(
            "CREATE TABLE %1$s (%2$s, %3$s) WITH (autovacuum_analyze_threshold = 2000000000); ALTER TABLE %1$s REPLICA IDENTITY FULL"
                .formatted(
                    Sql.name(table),
                    StagingTable.OWN_COLUMNS,
                    StagingTable.definitions(target, StagingSql.positions(target))));
      } else {
        ReplicaIdentity.ensure(database, table);
        addNewColumns(table, StagingSql.storedColumns(columns, target), target);
        new ShadowColumns(database, table)
            .syncColumns(
                StagingSql.columnsAt(target, StagingSql.positions(target)),
                column -> StagingArea.altersStagedValues(target, column));
      }
      if (StagingSql.lacksMarks(target, database.catalog(), table)) {
        new PostgresLocks(database)
            .alter(
                table,
                "ALTER TABLE "
                    + Sql.name(table)
                    + " ADD marks boolean NOT NULL DEFAULT false, ADD deleted_at timestamptz");
      }
    }
  }

  @Override
  public void drop(int targetId) {
    StagedPages pages = new StagedPages(database);
    pages.remove(pages.of(targetId));
    PostgresLocks locks = new PostgresLocks(database);
    locks.dropIfExists(StagingSql.seenKeys(targetId));
    IntStream.range(0, Batch.SLOTS)
        .forEach(slot -> locks.dropIfExists(StagingTable.name(targetId, slot)));
  }

  @Override
  public long count(StagedChanges changes) {
    return StagingTable.tablesOf(changes).stream()
        .mapToLong(
            table ->
                database.number(
                    "SELECT count(*) FROM " + table + " WHERE " + StagingTable.inBatches(changes)))
        .sum();
  }

  @Override
  public Map<Integer, RowCounts> merge(List<StagedChanges> changes, BeforeImages beforeImages) {
    Map<Integer, RowCounts> counts = new HashMap<>();
    new PostgresTriggers(database).write(changes, tables -> merge(tables, beforeImages, counts));
    return counts;
  }

  private void merge(
      List<StagedChanges> changes, BeforeImages beforeImages, Map<Integer, RowCounts> counts) {
    StatementGroups.of(
            database, changes.stream().filter(table -> table.truncatedAt() != null).toList())
        .forEach(
            group ->
                counts.putAll(
                    deleteAll(group.stream().map(StagedChanges::target).toList(), beforeImages)));
    List<StagedChanges> withRows = changes.stream().filter(table -> table.rows() > 0).toList();
    if (withRows.isEmpty()) {
      return;
    }
    database.execute("SET LOCAL work_mem = '64MB'");
    for (StagedChanges table : withRows) {
      if (!table.toastColumns().isEmpty()) {
        new PostgresToastValues(database, table)
            .resolve(
                beforeImages
                    .of(table.target())
                    .map(layout -> new PostgresHistory(database, layout).handEdits())
                    .filter(HandEdits::exist));
      }
    }
    for (List<StagedChanges> group : StatementGroups.of(database, withRows)) {
      new FirstLoadInsert(database, group)
          .attempt(beforeImages)
          .orElseGet(() -> new MergeStatement(group, beforeImages).run(database))
          .forEach((id, rows) -> counts.merge(id, rows, RowCounts::plus));
    }
  }

  /** One statement for all tables, so that foreign keys among them are checked only at its end. */
  private Map<Integer, RowCounts> deleteAll(List<TargetTable> targets, BeforeImages beforeImages) {
    String deletes = Sql.list(targets, target -> delete(target, beforeImages));
    String totals =
        targets.stream()
            .map(target -> "SELECT %1$s, count(*) FROM d%1$s".formatted(target.id()))
            .collect(joining(" UNION ALL "));
    return database.map(
        "WITH " + deletes + " " + totals,
        row -> row.getInt(1),
        row -> new RowCounts(0, 0, row.getLong(2)));
  }

  @Override
  public String keys(StagedChanges changes) {
    return "SELECT %s FROM (%s) s"
        .formatted(StagingSql.keys(changes.target()), StagingTable.staged(changes));
  }

  @Override
  public void checkDeferred() {
    database.execute("SET CONSTRAINTS ALL IMMEDIATE");
  }

  @Override
  public Refusals refusals() {
    return new PostgresRefusals(database);
  }

  @Override
  public void clear(StagedChanges changes) {
    for (String table : StagingTable.tablesOf(changes)) {
      remove(table, StagingTable.inBatches(changes));
    }
  }

  @Override
  public void sweep(TargetTable target, Set<Integer> liveWriters) {
    // Most of thousands of staging tables have never held a row, or have been emptied.
    for (String table :
        database.texts(
            "SELECT name FROM unnest(ARRAY[%s]) name WHERE pg_relation_size(name::regclass) > 0"
                .formatted(Sql.list(tables(target), each -> Sql.literal(Sql.name(each)))))) {
      remove(
          table,
          "batch >> 32 <> ALL ('{" + Sql.list(liveWriters, String::valueOf) + "}'::bigint[])");
    }
  }

  /**
   * Removes staged rows, with TRUNCATE if the table holds no others. Deleted rows would stay on
   * disk until vacuum can take them, which any long query prevents.
   */
  @Override
  public void remove(String table, String condition) {
    BooleanSupplier holdsNothingElse =
        () ->
            !database.isTrue(
                "SELECT true FROM " + table + " WHERE NOT (" + condition + ") LIMIT 1");
    if (!database.isTrue(
            "SELECT pg_total_relation_size(?::regclass) >= ? AND has_table_privilege(?,"
                + " 'TRUNCATE')",
            table,
            TRUNCATE_FROM_BYTES,
            table)
        || !database.call(
            connection -> ifIdle(connection, table, holdsNothingElse, "TRUNCATE " + table))) {
      database.execute("DELETE FROM " + table + " WHERE " + condition);
    }
  }

  /** Runs the statement if the table can be locked at once, and the condition then holds. */
  private static boolean ifIdle(
      Connection connection, String table, BooleanSupplier condition, String sql)
      throws SQLException {
    Savepoint before = connection.setSavepoint();
    try (Statement statement = connection.createStatement()) {
      statement.execute("LOCK TABLE " + table + " NOWAIT");
      if (condition.getAsBoolean()) {
        statement.execute(sql);
        connection.releaseSavepoint(before);
        return true;
      }
    } catch (SQLException e) {
      if (!PostgresLocks.LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
        throw e;
      }
    }
    connection.rollback(before);
    return false;
  }

  private static String delete(TargetTable target, BeforeImages beforeImages) {
    Optional<HistoryLayout> history = beforeImages.of(target);
    String rows = Sql.rowsOf(target.name(), target.partitioned());
    Column marker = target.managed().softDelete();
    // An UPDATE returns the new row, which differs only in columns that no before-image has.
    return "d%s AS (%s RETURNING %s)"
            .formatted(
                target.id(),
                marker == null
                    ? "DELETE FROM " + rows + " t"
                    : "UPDATE %s t SET %s WHERE %s IS NULL"
                        .formatted(
                            rows,
                            Sql.list(
                                StagingSql.managed(target, "now()", beforeImages.version())
                                    .entrySet(),
                                value -> Sql.name(value.getKey()) + " = " + value.getValue()),
                            Sql.name(marker.name())),
                history.map(PostgresHistory::slotsOfRow).orElse("1"))
        + history
            .map(
                layout ->
                    ", image%1$s AS (%2$s SELECT %3$s, true, * FROM d%1$s)"
                        .formatted(
                            target.id(),
                            PostgresHistory.insertInto(layout, layout.numbers()),
                            beforeImages.version()))
            .orElse("");
  }

  /**
   * Adds the target's new columns to a staging table, where rows that are already staged get the
   * fill. The SCD2 validity columns come last, so they are first renamed to make room.
   */
  private void addNewColumns(TableName table, int stored, TargetTable target) {
    int validity = target.columns().size() - target.stored();
    for (int i = validity - 1; i >= 0 && stored < target.stored(); i--) {
      new PostgresLocks(database)
          .alter(
              table,
              "ALTER TABLE %s RENAME c%s TO c%s"
                  .formatted(Sql.name(table), stored + i, target.stored() + i));
    }
    for (int i = stored; i < target.stored(); i++) {
      Column added = target.columns().get(i);
      Column staged = new Column("c" + i, added.type(), added.collation(), Set.of());
      new PostgresTargetCatalog(database).addColumn(table, staged, target.fill(i));
    }
  }

  @Override
  public List<TableName> tables(TargetTable target) {
    return IntStream.range(0, Batch.SLOTS)
        .mapToObj(slot -> StagingTable.name(target.id(), slot))
        .toList();
  }

  @Override
  public String asDelete() {
    return "kept = CASE WHEN op = '%1$s' THEN kept END, op = '%1$s'".formatted(StagingTable.DELETE);
  }
}
