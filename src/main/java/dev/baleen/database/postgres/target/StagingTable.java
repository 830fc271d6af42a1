package dev.baleen.database.postgres.target;

import static java.util.stream.Collectors.joining;

import dev.baleen.database.postgres.BinaryType;
import dev.baleen.database.postgres.Sql;
import dev.baleen.database.target.Batch;
import dev.baleen.database.target.StagedChanges;
import dev.baleen.database.target.StagingSql;
import dev.baleen.model.Column;
import dev.baleen.model.TableName;
import dev.baleen.model.TargetTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Builds the SQL fragments for a target's staging tables. They have the target's types, so a value
 * that PostgreSQL cannot read is refused before its checkpoint completes.
 *
 * <p>Their other columns are {@code batch}; {@code major} and {@code minor}, which order the
 * writes; {@code op}; and {@code kept}, which lists the row's unchanged TOAST values.
 */
final class StagingTable {
  static final String UPSERT = "u";
  static final String DELETE = "d";

  /**
   * The insert of a key change that has unchanged TOAST values. The delete of the old key is the
   * write just before it.
   */
  static final String MOVE = "m";

  static final String OWN_COLUMNS =
      "batch bigint, major bigint, minor bigint, op \"char\", kept smallint[]";

  private StagingTable() {}

  static TableName name(int targetId, int slot) {
    return new TableName("baleen", "stage_" + Integer.toHexString(targetId) + "_" + slot);
  }

  static String sql(TargetTable target, int slot) {
    return Sql.name(name(target.id(), slot));
  }

  static String type(Column column) {
    return column.type().sql()
        + (column.collation() == null ? "" : " COLLATE " + column.collation());
  }

  static String definitions(TargetTable target, List<Integer> columns) {
    return Sql.list(columns, i -> "c" + i + " " + type(target.columns().get(i)));
  }

  /**
   * All column names. Statements must list them, as their order can differ between staging tables.
   */
  static String names(TargetTable target) {
    return "batch, major, minor, op, kept, "
        + StagingSql.names(StagingSql.positions(target))
        + StagingSql.markColumns(target);
  }

  /** The types of the columns that {@link #names} lists. */
  static List<BinaryType> binaryTypes(TargetTable target) {
    List<BinaryType> types = new ArrayList<>(Collections.nCopies(3, BinaryType.BIGINT));
    types.addAll(List.of(BinaryType.TEXT, BinaryType.OTHER));
    target.columns().forEach(column -> types.add(BinaryType.of(column.type())));
    if (target.softDeletes()) {
      types.addAll(List.of(BinaryType.BOOLEAN, BinaryType.TIMESTAMPTZ));
    }
    return types;
  }

  static String column(TargetTable target, int column) {
    return Sql.name(target.columns().get(column).name());
  }

  /** The condition that joins the target, as {@code t}, with staged rows under this alias. */
  static String sameKey(TargetTable target, String stage) {
    return target.rowKeys().stream()
        .map(i -> "t." + column(target, i) + " = " + stage + ".c" + i)
        .collect(joining(" AND "));
  }

  /**
   * Joins the target's present row, as {@code t}, to rows called {@code s}. With an index this is
   * one probe for each row, whatever the planner believes about either table.
   */
  static String joinPresentRow(TargetTable target, String selectList) {
    String table = Sql.rowsOf(target.name(), target.partitioned());
    if (target.indexed()) {
      return "LEFT JOIN LATERAL (SELECT %s FROM %s t WHERE %s OFFSET 0) t ON true"
          .formatted(selectList, table, sameKey(target, "s"));
    }
    return "LEFT JOIN (SELECT %s, %s FROM %s t) t ON %s"
        .formatted(
            selectList,
            Sql.list(target.rowKeys(), i -> "t." + column(target, i) + " AS k" + i),
            table,
            target.rowKeys().stream().map(i -> "t.k" + i + " = s.c" + i).collect(joining(" AND ")));
  }

  static String inBatches(StagedChanges changes) {
    return "batch = ANY ('{"
        + Sql.list(changes.batches(), batch -> Long.toString(batch.id()))
        + "}')";
  }

  /** The condition for the rows to merge: those of the batches that follow the last TRUNCATE. */
  static String toMerge(StagedChanges changes) {
    return StagingSql.afterTruncate(inBatches(changes), changes);
  }

  /** The staging tables that hold these batches. */
  static List<String> tablesOf(StagedChanges changes) {
    return changes.batches().stream()
        .map(Batch::slot)
        .distinct()
        .map(slot -> sql(changes.target(), slot))
        .toList();
  }

  /** A query for the rows to merge. */
  static String staged(StagedChanges changes) {
    return tablesOf(changes).stream()
        .map(
            stage ->
                "SELECT %s FROM %s WHERE %s"
                    .formatted(names(changes.target()), stage, toMerge(changes)))
        .collect(joining(" UNION ALL "));
  }

  /** The value that the target gets from the staged row {@code s}. */
  static String value(TargetTable target, int column) {
    String openEnd = target.openEnd(column);
    return openEnd == null
        ? "s.c" + column
        : "coalesce(s.c%s, %s)"
            .formatted(column, Sql.literal(openEnd, target.columns().get(column).type()));
  }

  /** The start of an INSERT of staged rows {@code s} into the target. A FROM clause must follow. */
  static String insertInto(TargetTable target, Map<String, String> managed) {
    Map<String, String> values = new LinkedHashMap<>();
    target.written().forEach(i -> values.put(column(target, i), value(target, i)));
    managed.forEach((name, value) -> values.put(Sql.name(name), value));
    return "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s"
        .formatted(
            Sql.name(target.name()),
            String.join(", ", values.keySet()),
            String.join(", ", values.values()));
  }
}
