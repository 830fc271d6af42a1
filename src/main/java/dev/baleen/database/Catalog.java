package dev.baleen.database;

import dev.baleen.model.Column;
import dev.baleen.model.TableName;
import dev.baleen.model.TableSchema;
import dev.baleen.model.TargetTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads the definitions of a database's tables. It changes nothing, and serves sources and targets
 * alike.
 */
public interface Catalog {

  /** The user's tables. Partitions, system tables and the metadata store are left out. */
  List<TableName> tables();

  /**
   * The tables that a pattern can match, in order, in one schema or else in all. Views are left
   * out, and so are partitions, temporary tables, an extension's own tables, system tables and the
   * metadata store.
   */
  List<TableName> tablesIn(Optional<String> schema);

  /** Whether the schema exists, as far as the user is shown. */
  boolean hasSchema(String schema);

  /** The statement that would let the user see all the schema's tables, if some may be hidden. */
  default Optional<String> grantToSeeAll(String schema) {
    return Optional.empty();
  }

  /** Whether two names that differ only in letter case are those of one table. */
  default boolean ignoresCaseOfNames() {
    return false;
  }

  Optional<TableSchema> describe(TableName name);

  /** The list is empty if there is no such table. */
  List<Column> columns(TableName name);

  /** For each column's name, an id that stays the same when the column is renamed. */
  Map<String, String> columnIds(TableName name);

  boolean hasRows(TableName name);

  /** A text that identifies the table that has this name now, for {@link #isReplaced}. */
  String stamp(TableName name);

  /**
   * Whether another table has taken the name since the stamp was made. A restore of the whole
   * database does not count, although it makes every table anew.
   */
  boolean isReplaced(TableName name, String stamp);

  /** A text that tells this database from every other, whichever URL leads to it. */
  String identity();

  /** Whether an index of the table, as it is now, would refuse a second row with the same keys. */
  default boolean hasUniqueRows(TargetTable target) {
    List<String> key = target.rowKeys().stream().map(i -> target.columns().get(i).name()).toList();
    return describe(target.name()).filter(now -> now.isUnique(key)).isPresent();
  }
}
