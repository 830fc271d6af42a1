package dev.baleen.source.mysql;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.Database;
import dev.baleen.database.mysql.Binlog;
import dev.baleen.database.mysql.BinlogEvent;
import dev.baleen.database.mysql.BinlogRows;
import dev.baleen.database.mysql.BinlogValues;
import dev.baleen.database.mysql.TableMap;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.Row;
import dev.baleen.model.TableName;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.FlowSpec;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.SchemaWatch;
import dev.baleen.source.SourceContext;
import dev.baleen.source.SourceTables;
import dev.baleen.source.log.Assembly;
import dev.baleen.source.log.RelationDecoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Applies a transaction's events to the flows that read their tables, and follows those tables'
 * columns.
 */
final class BinlogTables {
  /** How one flow reads one table map. Of an old row it needs only the key. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Reader(RelationDecoder decoder, List<Column> columns, int[] inputs, int[] keys) {}

  private record Mapped(TableMap map, List<Reader> readers) {}

  private final Database database;
  private final Plan plan;
  private final SourceContext context;
  private final Assembly assembly;
  private final BinlogValues values;
  private final boolean anyCase;
  private final boolean hidesColumns;
  private final Map<Integer, List<String>> columns;
  private final Map<TableName, List<Flow>> flows;
  private final Set<Long> ours = new HashSet<>();
  private final Map<Long, Mapped> mapped = new HashMap<>();

  /** A table's map comes again with each statement. */
  private final Map<TableName, Map.Entry<ByteBuffer, Mapped>> lastMaps = new HashMap<>();

  BinlogTables(
      Database database,
      SourceContext context,
      Map<Integer, List<String>> columns,
      Assembly assembly) {
    this.database = database;
    this.context = context;
    plan = assembly.served();
    this.assembly = assembly;
    this.columns =
        new HashMap<>(
            plan.byFlow(
                flow ->
                    Objects.requireNonNullElseGet(
                        columns.get(flow.id()),
                        () -> Column.names(database.catalog().columns(SourceTables.name(flow))))));
    values = new BinlogValues(database);
    Binlog binlog = new Binlog(database);
    anyCase = binlog.ignoresCaseOfTables();
    hidesColumns = binlog.isMariaDb();
    flows =
        plan.flows().stream().collect(Collectors.groupingBy(flow -> fold(SourceTables.name(flow))));
  }

  private TableName fold(TableName name) {
    return anyCase ? new TableName(Texts.lower(name.schema()), Texts.lower(name.name())) : name;
  }

  Map<Integer, List<String>> columns() {
    return columns;
  }

  /** It must see the events in their order. */
  boolean concerns(BinlogEvent event) {
    if (event.type() == BinlogEvent.TABLE_MAP) {
      boolean read = flows.containsKey(fold(new TableMap(event).name()));
      var unused = read ? ours.add(event.tableId()) : ours.remove(event.tableId());
      return read;
    }
    return (event.action().isPresent() || event.type() == BinlogEvent.PARTIAL_UPDATE)
        && ours.contains(event.tableId());
  }

  /** An id can stand for another table in the next transaction. */
  void forgetMaps() {
    ours.clear();
    mapped.clear();
  }

  void apply(BinlogEvent event) {
    switch (event.type()) {
      case BinlogEvent.TABLE_MAP -> mapped.put(event.tableId(), map(event));
      case BinlogEvent.QUERY, BinlogEvent.LOAD_QUERY -> statement(event.query());
      case BinlogEvent.PARTIAL_UPDATE ->
          throw inPart(requireNonNull(mapped.get(event.tableId())).map());
      default -> rows(event, requireNonNull(mapped.get(event.tableId())));
    }
  }

  private Mapped map(BinlogEvent event) {
    TableMap map = new TableMap(event);
    Map.Entry<ByteBuffer, Mapped> last = lastMaps.get(map.name());
    if (last == null || !last.getKey().equals(event.body())) {
      last =
          Map.entry(
              event.body(),
              new Mapped(
                  map,
                  requireNonNull(flows.get(fold(map.name()))).stream()
                      .map(flow -> reader(flow, map))
                      .toList()));
      lastMaps.put(map.name(), last);
    }
    return last.getValue();
  }

  private Reader reader(Flow flow, TableMap map) {
    List<String> names = requireNonNull(columns.get(flow.id()));
    int[] inputs =
        flow.inputs().stream().mapToInt(input -> Alteration.indexOf(names, input.name())).toArray();
    if (map.width() < names.size()
        || (map.width() > names.size() && !hidesColumns)
        || IntStream.range(0, inputs.length)
            .anyMatch(
                i ->
                    inputs[i] < 0
                        ? !flow.target().isAdded(i)
                        : !map.holds(inputs[i], flow.inputs().get(i).type()))) {
      throw SourceTables.schemaChanged(
          flow,
          "The binlog has other columns for this table than its ALTER TABLE statements explain",
          "Run with --resync");
    }
    // The decoder fills in the columns that are newer than the log.
    int[] logged = IntStream.range(0, inputs.length).filter(i -> inputs[i] >= 0).toArray();
    List<Column> read = Arrays.stream(logged).mapToObj(flow.inputs()::get).toList();
    return new Reader(
        new RelationDecoder(flow, Column.names(read), assembly, (unused, key) -> Optional.empty()),
        read,
        Arrays.stream(logged).map(i -> inputs[i]).toArray(),
        Arrays.stream(logged)
            .map(i -> flow.target().keys().contains(i) ? inputs[i] : -1)
            .toArray());
  }

  private void rows(BinlogEvent event, Mapped table) {
    BinlogRows rows = new BinlogRows(event, table.map());
    BinlogEvent.Action action = event.action().orElseThrow();
    if (!table.readers().stream()
        .flatMapToInt(reader -> Arrays.stream(reader.inputs()))
        .allMatch(rows::has)) {
      throw inPart(table.map());
    }
    while (rows.remaining() > 0) {
      int before = rows.remaining();
      BinlogRows.Image first = rows.first();
      BinlogRows.Image last = action == BinlogEvent.Action.UPDATE ? rows.second() : first;
      if (assembly.beginChange()) {
        for (Reader reader : table.readers()) {
          List<Column> inputs = reader.columns();
          Row after =
              action == BinlogEvent.Action.DELETE
                  ? null
                  : values.row(table.map(), last, inputs, reader.inputs());
          if (action == BinlogEvent.Action.INSERT) {
            reader.decoder().insert(requireNonNull(after));
          } else {
            reader
                .decoder()
                .updateOrDelete(values.row(table.map(), first, inputs, reader.keys()), after);
          }
        }
        assembly.endChange(before - rows.remaining());
      }
    }
  }

  private static BaleenException inPart(TableMap table) {
    return BinlogState.gap(
        table.name().toString(),
        "A session has had rows logged in part (see binlog_row_image and"
            + " binlog_row_value_options)");
  }

  private void statement(BinlogEvent.Query query) {
    LoggedStatement statement = new LoggedStatement(query.schema(), values.sql(query), anyCase);
    if (!assembly.beginChange()) {
      return;
    }
    for (Flow flow : plan.flows()) {
      switch (statement.effectOn(SourceTables.name(flow))) {
        case NONE -> {}
        case TRUNCATES -> assembly.truncate(flow);
        case WRITES ->
            throw BinlogState.gap(
                flow.source(),
                "A session has had a change of this table logged as a statement (see"
                    + " binlog_format)");
        case REPLACES ->
            throw SourceTables.schemaChanged(
                flow,
                "The table has been dropped, renamed or given other rows",
                "Run with --resync");
        case EMPTIES_PARTITION -> emptyPartition(flow);
        case ALTERS ->
            alter(
                flow, new Alteration(requireNonNull(columns.get(flow.id())), statement.clauses()));
      }
    }
    assembly.endChange(0);
  }

  private void emptyPartition(Flow flow) {
    if (flow.onTruncate() != FlowSpec.OnTruncate.IGNORE) {
      throw SourceTables.partitionEmptied(flow, "dropped or truncated");
    }
    assembly.purge(flow);
  }

  private void alter(Flow flow, Alteration alteration) {
    for (Column input : flow.inputs()) {
      if (Alteration.indexOf(alteration.removed(), input.name()) >= 0) {
        throw SchemaWatch.gone(flow, input);
      }
    }
    new Binlog(database).awaitCommits();
    BinlogAccess.checkTables(database, context);
    columns.put(flow.id(), alteration.names());
    lastMaps.clear();
  }
}
