package dev.baleen.database.postgres.target;

import static java.util.stream.Collectors.joining;

import dev.baleen.database.Database;
import dev.baleen.database.postgres.Postgres;
import dev.baleen.database.postgres.Sql;
import dev.baleen.database.target.BeforeImages;
import dev.baleen.database.target.StagedChanges;
import dev.baleen.database.target.StagingSql;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.RowCounts;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Commits the batches of a first load without sorting them or looking for their rows in the target.
 * The table's unique index proves that each row is new. If one is not, the insert is undone and the
 * {@link MergeStatement} takes over.
 */
final class FirstLoadInsert {
  /** With fewer rows, the checks would cost more than the plain insert saves. */
  private static final int FEWEST_ROWS = 1_000;

  private final Database database;
  private final List<StagedChanges> tables;
  private final long rows;

  FirstLoadInsert(Database database, List<StagedChanges> tables) {
    this.database = database;
    this.tables = tables;
    rows = tables.stream().mapToLong(StagedChanges::rows).sum();
  }

  /**
   * Returns the counts by target id. If that is empty, nothing has changed and a merge is needed.
   */
  Optional<Map<Integer, RowCounts>> attempt(BeforeImages beforeImages) {
    return rows >= FEWEST_ROWS && tables.stream().allMatch(table -> canInsert(table, beforeImages))
        ? database.call(connection -> insert(connection, beforeImages.version()))
        : Optional.empty();
  }

  private boolean canInsert(StagedChanges table, BeforeImages beforeImages) {
    TargetTable target = table.target();
    return table.likelyNew()
        && table.toastColumns().isEmpty()
        && table.truncatedAt() == null
        && beforeImages.of(target).isEmpty()
        && database.catalog().hasUniqueRows(target);
  }

  private Optional<Map<Integer, RowCounts>> insert(Connection connection, long version)
      throws SQLException {
    Savepoint before = connection.setSavepoint();
    long inserted = 0;
    try (Statement statement = connection.createStatement()) {
      inserted = insert(statement, version);
    } catch (SQLException e) {
      // A row that is not new may be refused by any constraint or trigger, not only by the unique
      // index. So every lasting error is left to the merge, which reports it if it is real.
      if (Postgres.isTransient(e)) {
        throw e;
      }
    }
    if (inserted != rows) {
      connection.rollback(before);
      return Optional.empty();
    }
    connection.releaseSavepoint(before);
    return Optional.of(
        tables.stream()
            .collect(
                Collectors.toMap(
                    table -> table.target().id(), table -> new RowCounts(table.rows(), 0, 0))));
  }

  /**
   * Several tables share one statement, so that foreign keys among them are checked only at its
   * end. A table by itself is faster without the WITH.
   */
  private long insert(Statement statement, long version) throws SQLException {
    if (tables.size() == 1) {
      return statement.executeLargeUpdate(insertOf(tables.get(0), version));
    }
    ResultSet inserted =
        statement.executeQuery(
            "WITH "
                + Sql.list(
                    tables,
                    table ->
                        "insert%s AS (%s RETURNING 1)"
                            .formatted(table.target().id(), insertOf(table, version)))
                + tables.stream()
                    .map(table -> "(SELECT count(*) FROM insert%s)".formatted(table.target().id()))
                    .collect(joining(" + ", " SELECT ", "")));
    inserted.next();
    return inserted.getLong(1);
  }

  /**
   * A delete, or a change from the log (major <> 0), may concern a row that was loaded. It is left
   * out, so the count falls short.
   */
  private static String insertOf(StagedChanges table, long version) {
    TargetTable target = table.target();
    return "%s FROM (%s) s WHERE op = '%s' AND major = 0"
        .formatted(
            StagingTable.insertInto(target, StagingSql.managed(target, "NULL", version)),
            StagingTable.staged(table),
            StagingTable.UPSERT);
  }
}
