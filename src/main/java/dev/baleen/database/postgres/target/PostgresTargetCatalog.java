package dev.baleen.database.postgres.target;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.Database;
import dev.baleen.database.postgres.AdvisoryLock;
import dev.baleen.database.postgres.PostgresCatalog;
import dev.baleen.database.postgres.Sql;
import dev.baleen.database.postgres.source.PostgresTable;
import dev.baleen.database.target.MetadataScripts;
import dev.baleen.database.target.TargetCatalog;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType;
import dev.baleen.model.Problems;
import dev.baleen.model.Row;
import dev.baleen.model.TableName;
import dev.baleen.model.TableSchema;
import dev.baleen.model.TargetTable;
import dev.baleen.model.type.CommonType;
import dev.baleen.model.type.TypeCompatibility;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks, creates and alters the tables of a PostgreSQL target. */
final class PostgresTargetCatalog extends PostgresCatalog implements TargetCatalog {
  private static final Pattern ALTERED_TABLE = Pattern.compile("(?m)^ALTER TABLE baleen\\.(\\w+)");

  /** The comment by which Baleen knows the enum types that it may alter. */
  private static final String OWN_TYPE = "Created by Baleen, which adds the source's new labels.";

  PostgresTargetCatalog(Database database) {
    super(database);
  }

  @Override
  public void checkServer(Problems problems) {

    new PostgresTargetCheck(database, problems).server();
  }

  @Override
  public void checkTarget(TargetTable target, String place, Problems problems) {
    new PostgresTargetCheck(database, problems).table(target, place);
  }

  @Override
  public TableSchema design(TargetTable target) {
    return target.asTable(column -> column.copyAs(design(canonical(column.type()))));
  }

  /**
   * A missing enum is created with the table, if the user may. Text holds any other missing type.
   */
  private ColumnType design(ColumnType type) {
    ColumnType.Custom custom = type.custom();
    if (custom == null) {
      return type;
    }
    if (custom.isEnum()) {
      boolean available =
          types
              .named(custom.name())
              .map(found -> found.custom() != null && found.custom().isEnum())
              .orElseGet(() -> canCreateIn(custom.name().schema()));
      return available ? type : CommonType.TEXT;
    }
    return types.equalOf(type, custom).orElse(CommonType.TEXT);
  }

  @Override
  public boolean canCompute(Column column, TableSchema source, List<Column> stored) {
    // An input of another type or collation could give another result.
    List<Column> inputs =
        stored.stream()
            .filter(input -> requireNonNull(column.generation()).inputs().contains(input.name()))
            .filter(
                input ->
                    source
                        .column(input.name())
                        .filter(
                            original ->
                                (original.type().base().equals(input.type().base())
                                        || (input.type().kind() == ColumnType.Kind.OPAQUE
                                            && TypeCompatibility.isPossible(
                                                original.type(), input.type())))
                                    && Objects.equals(original.collation(), input.collation()))
                        .isPresent())
            .toList();
    return column.type().vendor() == null // Any other database has another dialect of SQL.
        && Column.names(inputs).containsAll(requireNonNull(column.generation()).inputs())
        && design(column.type()).sql().equals(column.type().sql())
        && GeneratedColumns.canCompute(
            database,
            column,
            inputs,
            () -> Stream.concat(inputs.stream(), Stream.of(column)).forEach(this::createType));
  }

  @Override
  public void create(TargetTable target) {
    if (id(database, target.name()) != 0) {
      return;
    }
    target.columns().forEach(this::createType);
    createSchema(target.name().schema());
    // With room on its page, an updated row stays there and needs no new index entries.
    database.executeVerbatim(
        "CREATE TABLE %s (%s, PRIMARY KEY (%s)) WITH (fillfactor = 90)"
            .formatted(
                Sql.name(target.name()),
                Sql.list(target.allColumns(), GeneratedColumns::definition),
                Sql.list(target.rowKeys(), key -> StagingTable.column(target, key))));
  }

  /** Whether the user may create objects in the schema, or the schema itself if it is missing. */
  boolean canCreateIn(String schema) {
    return database.isTrue(
        """
        SELECT coalesce(
          (SELECT has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE') FROM pg_namespace WHERE nspname = ?),
          has_database_privilege(current_database(), 'CREATE'))
        """,
        schema);
  }

  /** IF NOT EXISTS would need the privilege to create it even if it is there. */
  private void createSchema(String schema) {
    if (!database.isTrue("SELECT true FROM pg_namespace WHERE nspname = ?", schema)) {
      database.execute("CREATE SCHEMA " + Sql.name(schema));
    }
  }

  private void createType(Column column) {
    ColumnType.Custom custom = column.type().custom();
    if (custom != null && custom.isEnum() && types.named(custom.name()).isEmpty()) {
      createSchema(custom.name().schema());
      database.execute(
          "CREATE TYPE %s AS ENUM (%s)"
              .formatted(Sql.name(custom.name()), Sql.list(custom.labels(), Sql::literal)));
      claim(custom);
    }
  }

  private void claim(ColumnType.Custom type) {
    database.execute("COMMENT ON TYPE " + Sql.name(type.name()) + " IS " + Sql.literal(OWN_TYPE));
  }

  /**
   * Format 1 put no comment on its types. So one without a comment counts as Baleen's if this user
   * owns it, and it has the source type's name and no label of its own.
   */
  @Override
  public boolean mayAddLabels(Column column, ColumnType source) {
    ColumnType.Custom custom = column.type().custom();
    ColumnType.Custom original = source.custom();
    return custom == null
        || isEnum(custom, "obj_description(t.oid, 'pg_type') = " + Sql.literal(OWN_TYPE))
        || (original != null
            && original.name().equals(custom.name())
            && isEnum(
                custom,
                "obj_description(t.oid, 'pg_type') IS NULL AND pg_get_userbyid(typowner) ="
                    + " current_user")
            && original.labels().containsAll(presentLabels(custom)));
  }

  private boolean isEnum(ColumnType.Custom type, String condition) {
    return database.isTrue(
        "SELECT true FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace WHERE nspname = ?"
            + " AND typname = ? AND typtype = 'e' AND "
            + condition,
        type.name().schema(),
        type.name().name());
  }

  private List<String> presentLabels(ColumnType.Custom type) {
    return requireNonNull(types.named(type.name()).orElseThrow().custom()).labels();
  }

  @Override
  public void addLabels(Column column) {
    ColumnType.Custom custom = column.type().custom();
    if (custom == null || !mayAddLabels(column, column.type())) {
      return;
    }
    List<String> present = presentLabels(custom);
    List<String> labels = custom.labels();
    for (int i = 0; i < labels.size(); i++) {
      if (!present.contains(labels.get(i))) {
        String place =
            i > 0
                ? " AFTER " + Sql.literal(labels.get(i - 1))
                : present.isEmpty() ? "" : " BEFORE " + Sql.literal(present.get(0));
        database.executeVerbatim(
            "ALTER TYPE "
                + Sql.name(custom.name())
                + " ADD VALUE IF NOT EXISTS "
                + Sql.literal(labels.get(i))
                + place);
        claim(custom); // It may now keep a label that the source has renamed.
      }
    }
  }

  @Override
  public void addColumn(TableName table, Column column, @Nullable String fill) {
    createType(column);
    String definition = GeneratedColumns.definition(column);
    if (column.generation() != null) {
      TableRewrite.begin(database, table).addGenerated(definition);
    } else {
      new PostgresLocks(database)
          .alter(
              table,
              "ALTER TABLE "
                  + Sql.name(table)
                  + " ADD "
                  + definition
                  + (fill == null ? "" : " DEFAULT " + Sql.literal(fill)));
    }
  }

  /** A cast to text would spell some values differently than their type prints them. */
  @Override
  public void changeType(TableName table, Column column, ColumnType from) {
    String name = Sql.name(column.name());
    boolean becomesText =
        column.type().kind() == ColumnType.Kind.TEXT && from.kind() != ColumnType.Kind.TEXT;
    String conversion =
        becomesText
            ? "CASE WHEN num_nulls(%1$s) = 0 THEN format('%%s', %1$s) END".formatted(name)
            : name;
    TableRewrite.begin(database, table)
        .changeType(column.name(), StagingTable.type(column), conversion);
  }

  @Override
  public List<String> obstaclesToTypeChange(TableName table, String column, List<String> retired) {
    return database.texts(
        """
        SELECT DISTINCT CASE WHEN r.rulename = '_RETURN' THEN pg_describe_object('pg_class'::regclass, r.ev_class, 0)
          ELSE pg_describe_object(d.classid, d.objid, d.objsubid) END
        FROM pg_depend d JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
        LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
        LEFT JOIN pg_attrdef e ON d.classid = 'pg_attrdef'::regclass AND e.oid = d.objid
        LEFT JOIN pg_attribute g ON g.attrelid = a.attrelid AND g.attnum = coalesce(e.adnum, d.objsubid)
          AND (e.oid IS NOT NULL OR d.classid = d.refclassid AND d.objid = a.attrelid)
        WHERE d.refclassid = 'pg_class'::regclass AND a.attrelid = ?::oid AND a.attname = ?
          AND (g.attnum <> a.attnum AND NOT (g.attgenerated = 's' AND g.attname = ANY (?::text[]))
            OR d.classid = ANY ('{pg_rewrite,pg_trigger,pg_policy,pg_proc,pg_publication_rel}'::regclass[]))
        ORDER BY 1
        """,
        id(database, table),
        column,
        retired.toArray(String[]::new));
  }

  @Override
  public void renameColumn(TableName table, String from, String to) {
    new PostgresLocks(database)
        .alter(
            table,
            "ALTER TABLE %s RENAME %s TO %s"
                .formatted(Sql.name(table), Sql.name(from), Sql.name(to)));
  }

  @Override
  public void retireColumn(TableName table, Column column) {
    List<String> drops = new ArrayList<>();
    if (column.is(Column.Trait.GENERATED)) {
      drops.addAll(column.is(Column.Trait.VIRTUAL) ? List.of() : List.of("EXPRESSION"));
    } else if (column.is(Column.Trait.HAS_DEFAULT)) {
      drops.addAll(List.of("IDENTITY IF EXISTS", "DEFAULT"));
    }
    if (column.is(Column.Trait.NOT_NULL)) {
      drops.add("NOT NULL");
    }
    if (!drops.isEmpty()) {
      String clauses =
          Sql.list(drops, what -> "ALTER " + Sql.name(column.name()) + " DROP " + what);
      new PostgresLocks(database).alter(table, "ALTER TABLE " + Sql.name(table) + " " + clauses);
    }
  }

  @Override
  public void forEachRow(TargetTable target, Consumer<Row> consumer) {
    TableSchema unordered =
        new TableSchema(
            target.queriedColumns(), List.of(), List.of(), List.of(), target.partitioned());
    TargetCatalog.forEachRow(
        new PostgresTable(database, target.name(), unordered), target, consumer);
  }

  @Override
  public boolean haveForeignKeysAmong(List<TableName> tables) {
    return database.isTrue(
        """
        WITH given AS MATERIALIZED (
          SELECT c.oid FROM unnest(?::text[], ?::text[]) w(schema, name)
          JOIN pg_namespace n ON n.nspname = w.schema::name
          JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = w.name::name)
        SELECT true FROM pg_constraint k WHERE contype = 'f'
          AND (conrelid IN (TABLE given) OR pg_partition_root(conrelid) IN (TABLE given))
          AND (confrelid IN (TABLE given) OR pg_partition_root(confrelid) IN (TABLE given))
          AND to_jsonb(k) ->> 'conenforced' IS DISTINCT FROM 'false' LIMIT 1
        """,
        tables.stream().map(TableName::schema).toArray(String[]::new),
        tables.stream().map(TableName::name).toArray(String[]::new));
  }

  @Override
  public boolean hasOtherUniqueKey(TableName table, List<String> keys) {
    long id = id(database, table);
    return database.isTrue(
        """
        SELECT true FROM pg_index i
        WHERE (indisunique OR indisexclusion)
          AND indrelid IN (SELECT ?::oid UNION SELECT relid FROM pg_partition_tree(?::oid))
          AND NOT ?::text[] <@ ARRAY(
            SELECT attname::text FROM generate_series(0, indnkeyatts - 1) n
            JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[n])
        LIMIT 1
        """,
        id,
        id,
        keys.toArray(String[]::new));
  }

  @Override
  public int metadataFormat() {
    return id(database, new TableName("baleen", "format")) == 0
        ? 0
        : (int) database.number("SELECT max(version) FROM baleen.format");
  }

  @Override
  public void upgradeMetadata(int format) {
    database.execute("SELECT pg_advisory_xact_lock(?, -1)", AdvisoryLock.SPACE);
    createSchema("baleen");
    for (int next = metadataFormat() + 1; next <= format; next++) {
      String script = MetadataScripts.read(PostgresCatalog.class, next);
      ALTERED_TABLE
          .matcher(script)
          .results()
          .forEach(
              table -> new PostgresLocks(database).lock(new TableName("baleen", table.group(1))));
      database.execute(script);
      database.execute("INSERT INTO baleen.format VALUES (?)", next);
    }
  }

  /** Another vendor's time can be negative, or longer than a day. */
  private static ColumnType canonical(ColumnType type) {
    return type.vendor() != null && type.kind() == ColumnType.Kind.TIME
        ? ColumnType.TIME_SPAN
        : type.with(null);
  }

  @Override
  public Map<TableName, String> stamps(List<TableName> tables) {
    String schema = schemaStamp();
    return database.map(
        "SELECT n.nspname, c.relname, c.oid FROM " + NAMED,
        PostgresCatalog::name,
        row -> schema + row.getLong(3),
        schemas(tables),
        names(tables));
  }

  @Override
  public List<TableName> emptyAmong(List<TableName> tables) {
    return database.query(
        IntStream.range(0, tables.size())
            .mapToObj(
                i ->
                    "SELECT %s WHERE NOT EXISTS (SELECT 1 FROM %s)"
                        .formatted(i, Sql.name(tables.get(i))))
            .collect(Collectors.joining(" UNION ALL ")),
        row -> tables.get(row.getInt(1)));
  }

  @Override
  public String sqlName(TableName table) {
    return Sql.name(table);
  }

  @Override
  public String sqlName(String column) {
    return Sql.name(column);
  }

  @Override
  public String literal(ColumnType type, String value) {
    return Sql.literal(value, type);
  }
}
