package dev.baleen.database.mysql.target;

import dev.baleen.database.Database;
import dev.baleen.database.mysql.MySqlTypes;
import dev.baleen.database.mysql.MySqlValues;
import dev.baleen.database.mysql.Sql;
import dev.baleen.database.target.BeforeImages;
import dev.baleen.database.target.Refusals;
import dev.baleen.database.target.StagedChanges;
import dev.baleen.database.target.StagedPages;
import dev.baleen.database.target.StagingArea;
import dev.baleen.database.target.StagingSql;
import dev.baleen.model.Column;
import dev.baleen.model.TableName;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.RowCounts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Manages MySQL's staging tables, and merges their rows into the targets. DDL would end the
 * transaction, so a commit runs none, except on temporary tables. InnoDB reclaims deleted rows by
 * itself, so each target needs only one staging table.
 */
final class MySqlStagingArea implements StagingArea {
  private final Database database;

  MySqlStagingArea(Database database) {
    this.database = database;
  }

  private void syncColumns(
      TableName table, String own, String key, TargetTable target, List<Integer> columns) {
    new ShadowTable(database, table)
        .syncColumns(
            own,
            key,
            StagingSql.columnsAt(target, columns),
            column -> StagingArea.altersStagedValues(target, column));
  }

  @Override
  public void prepare(TargetTable target) {
    addNewColumns(target);
    syncColumns(
        StagingTable.name(target.id()),
        "batch bigint, n bigint, major bigint, minor bigint, deletes boolean, kept text CHARACTER"
            + " SET ascii, ",
        "batch, n",
        target,
        StagingSql.positions(target));
    TableName table = StagingTable.name(target.id());
    if (StagingSql.lacksMarks(target, database.catalog(), table)) {
      new MySqlLocks(database)
          .alter(
              table,
              "ALTER TABLE "
                  + StagingTable.sql(target)
                  + " ADD marks boolean NOT NULL DEFAULT false, ADD deleted_at datetime(6)");
    }
  }

  @Override
  public void drop(int targetId) {
    StagedPages pages = new StagedPages(database);
    pages.remove(pages.of(targetId));
    List.of(StagingTable.name(targetId), StagingSql.seenKeys(targetId))
        .forEach(new MySqlLocks(database)::dropIfExists);
  }

  @Override
  public long count(StagedChanges changes) {
    return database.number("SELECT count(*)" + fromBatches(changes));
  }

  private static String fromBatches(StagedChanges changes) {
    return " FROM "
        + StagingTable.sql(changes.target())
        + " WHERE "
        + StagingTable.inBatches(changes);
  }

  @Override
  public Map<Integer, RowCounts> merge(List<StagedChanges> changes, BeforeImages beforeImages) {
    List<TargetTable> targets = changes.stream().map(StagedChanges::target).toList();
    return new DeferredForeignKeys(
            database, targets.stream().map(TargetTable::name).collect(Collectors.toSet()))
        .write(
            () -> merge(changes, beforeImages, parentsByTable(targets)),
            () -> merge(changes, beforeImages, Map.of()));
  }

  /**
   * MySQL checks a foreign key at each row. So parents are written before their children, and
   * deleted after them.
   */
  private Map<Integer, RowCounts> merge(
      List<StagedChanges> changes,
      BeforeImages beforeImages,
      Map<TableName, List<TableName>> parentsByTable) {
    List<StagedChanges> tables = parentsFirst(changes, parentsByTable);
    Map<Integer, RowCounts> counts = new HashMap<>();
    for (StagedChanges table : reversed(tables)) {
      if (table.truncatedAt() != null) {
        counts.put(table.target().id(), deleteAll(table.target(), beforeImages));
      }
    }
    List<MySqlMerge> merges =
        tables.stream()
            .filter(table -> table.rows() > 0)
            .map(table -> new MySqlMerge(database, table, beforeImages))
            .toList();
    merges.forEach(MySqlMerge::plan);
    // Tables without children in this commit are deleted from first, which frees unique values.
    Set<TableName> parents =
        parentsByTable.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    Predicate<MySqlMerge> hasChildren = merge -> parents.contains(merge.target().name());
    merges.stream().filter(hasChildren.negate()).forEach(MySqlMerge::delete);
    merges.forEach(MySqlMerge::write);
    reversed(merges).stream().filter(hasChildren).forEach(MySqlMerge::delete);
    merges.forEach(merge -> counts.merge(merge.target().id(), merge.finish(), RowCounts::plus));
    return counts;
  }

  private Map<TableName, List<TableName>> parentsByTable(List<TargetTable> targets) {
    return targets.size() < 2
        ? Map.of()
        : targets.stream()
            .collect(
                Collectors.toMap(
                    TargetTable::name,
                    target -> new MySqlTargetCatalog(database).parents(target.name())));
  }

  /** Orders tables so that parents precede their children. A cycle is broken at its first table. */
  private static List<StagedChanges> parentsFirst(
      List<StagedChanges> tables, Map<TableName, List<TableName>> parentsByTable) {
    Map<TableName, StagedChanges> left = new LinkedHashMap<>();
    tables.forEach(table -> left.put(table.target().name(), table));
    Predicate<TableName> hasNoParentLeft =
        child ->
            parentsByTable.getOrDefault(child, List.of()).stream()
                .noneMatch(parent -> !parent.equals(child) && left.containsKey(parent));
    List<StagedChanges> ordered = new ArrayList<>();
    while (!left.isEmpty()) {
      TableName first = left.keySet().iterator().next();
      ordered.add(
          left.remove(left.keySet().stream().filter(hasNoParentLeft).findFirst().orElse(first)));
    }
    return ordered;
  }

  private static <T> List<T> reversed(List<T> items) {
    List<T> copy = new ArrayList<>(items);
    Collections.reverse(copy);
    return copy;
  }

  private RowCounts deleteAll(TargetTable target, BeforeImages beforeImages) {
    String table = Sql.name(target.name()) + " t";
    Column marker = target.managed().softDelete();
    String live = marker == null ? "" : " WHERE " + Sql.column(marker.name()) + " IS NULL";
    beforeImages
        .of(target)
        .ifPresent(
            layout ->
                database.executeVerbatim(
                    MySqlHistory.save(layout, beforeImages.version()) + " FROM " + table + live));
    String marking =
        Sql.list(
            StagingSql.managed(target, database.dialect().now(), beforeImages.version()).entrySet(),
            value -> Sql.column(value.getKey()) + " = " + value.getValue());
    return new RowCounts(
        0,
        0,
        database.executeVerbatim(
            marker == null
                ? "DELETE t FROM " + table
                : "UPDATE " + table + " SET " + marking + live));
  }

  @Override
  public String keys(StagedChanges changes) {
    return "SELECT " + StagingSql.keys(changes.target()) + fromBatches(changes);
  }

  /** MySQL defers no constraint. */
  @Override
  public void checkDeferred() {}

  @Override
  public Refusals refusals() {
    return new MySqlRefusals(database);
  }

  @Override
  public void clear(StagedChanges changes) {
    database.execute("DELETE" + fromBatches(changes));
  }

  @Override
  public void remove(String table, String condition) {
    database.execute("DELETE FROM " + table + " WHERE " + condition);
  }

  @Override
  public void sweep(TargetTable target, Set<Integer> liveWriters) {
    for (long batch :
        database.query(
            "SELECT DISTINCT batch FROM " + StagingTable.sql(target), row -> row.getLong(1))) {
      if (!liveWriters.contains((int) (batch >> Integer.SIZE))) {
        database.execute("DELETE FROM " + StagingTable.sql(target) + " WHERE batch = ?", batch);
      }
    }
  }

  /**
   * Adds the target's new columns to its staging table, where rows that are already staged get the
   * fill. The SCD2 validity columns come last, so they are renamed to make room.
   */
  private void addNewColumns(TargetTable target) {
    int validity = target.columns().size() - target.stored();
    TableName table = StagingTable.name(target.id());
    int stored = StagingSql.storedColumns(database.catalog().columns(table), target);
    if (stored <= 0 || stored >= target.stored()) {
      return;
    }
    StringJoiner alter =
        new StringJoiner(", ", "ALTER TABLE " + StagingTable.sql(target) + " ", "");
    for (int i = 0; i < validity; i++) {
      alter.add("RENAME COLUMN c%s TO c%s".formatted(stored + i, target.stored() + i));
    }
    for (int i = stored; i < target.stored(); i++) {
      Column added = ShadowTable.holder(target.columns().get(i));
      String fill = MySqlValues.literal(added.type(), target.fill(i));
      alter.add("ADD c%s %s DEFAULT (%s)".formatted(i, MySqlTypes.definition(added), fill));
    }
    new MySqlLocks(database).alter(table, alter.toString());
  }

  @Override
  public List<TableName> tables(TargetTable target) {
    return List.of(StagingTable.name(target.id()));
  }

  @Override
  public String asDelete() {
    return "kept = IF(deletes, kept, NULL), deletes = true";
  }
}
