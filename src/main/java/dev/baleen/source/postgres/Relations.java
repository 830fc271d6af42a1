package dev.baleen.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.Database;
import dev.baleen.database.postgres.PostgresTable;
import dev.baleen.database.postgres.PostgresTable.Partition;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.SourceTables;
import dev.baleen.source.log.Assembly;
import dev.baleen.source.log.RelationDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the flows that read each table of the log, and checks its columns against theirs. */
final class Relations {
  private final Database database;
  private final Plan plan;
  private final Assembly log;
  private final RelationDecoder.Lookup lookup;
  private final Map<Integer, Long> tableIds;
  private final Map<PgOutput.Field, ColumnType> types = new HashMap<>();
  private final Map<Long, List<RelationDecoder>> decoders = new HashMap<>();

  /** For each flow, the partitions that it may have rows from. The catalog forgets dropped ones. */
  private Map<Integer, List<Partition>> partitions;

  Relations(
      Database database,
      Plan plan,
      Map<Integer, List<Partition>> partitions,
      Assembly log,
      RelationDecoder.Lookup lookup) {
    this.lookup = lookup;
    this.partitions = partitions;
    this.database = database;
    this.plan = plan;
    this.log = log;
    tableIds = plan.byFlow(flow -> PostgresFeed.table(database, flow).id());
  }

  /** Takes in a table's description, which the log sends before its first change. */
  void describe(long id, List<PgOutput.Field> fields) {
    List<Long> ancestors = PostgresTable.ancestors(database, id);
    List<String> names = fields.stream().map(PgOutput.Field::name).toList();
    List<RelationDecoder> readers = new ArrayList<>();
    for (Flow flow : plan.flows()) {
      if (partitionIds(flow).contains(id) || ancestors.contains(tableIds.get(flow.id()))) {
        notePartition(flow, id);
        for (Column input : flow.inputs()) {
          int field = names.indexOf(input.name());
          SourceTables.checkColumn(flow, input, field < 0 ? null : type(fields.get(field)));
        }
        checkIdentity(flow, fields);
        readers.add(new RelationDecoder(flow, names, log, lookup));
      }
    }
    if (readers.isEmpty()) {
      throw SourceWatch.gap(
          database, "The log holds changes of a table or partition that has come and gone unseen");
    }
    decoders.put(id, readers);
  }

  private ColumnType type(PgOutput.Field field) {
    return types.computeIfAbsent(
        field, unused -> PostgresTable.type(database, field.typeId(), field.typeModifier()));
  }

  List<RelationDecoder> readers(long id) {
    return requireNonNull(decoders.get(id), "The log describes a table before it changes it");
  }

  private void notePartition(Flow flow, long id) {
    if (!flow.sourceTable().partitioned() || partitionIds(flow).contains(id)) {
      return;
    }
    for (Partition partition : PostgresFeed.table(database, flow).partitions()) {
      if (partition.id() == id) {
        SourceWatch.checkCameEmpty(database, flow, partition);
        partitions = new HashMap<>(partitions);
        partitions.put(
            flow.id(), Stream.concat(partitionsOf(flow).stream(), Stream.of(partition)).toList());
      }
    }
  }

  /** Without the old key, a key change would leave its old row behind. */
  private static void checkIdentity(Flow flow, List<PgOutput.Field> fields) {
    List<String> identity =
        fields.stream().filter(PgOutput.Field::identifies).map(PgOutput.Field::name).toList();
    if (flow.mirrored() && !identity.containsAll(Column.names(flow.target().keyColumns()))) {
      throw SourceTables.schemaChanged(
          flow,
          "The replica identity has changed to " + identity + ", which lacks the flow's keys",
          "Change it back, then run with --resync");
    }
  }

  List<Long> partitionIds(Flow flow) {
    return partitionsOf(flow).stream().map(Partition::id).toList();
  }

  Map<Integer, List<Partition>> partitions() {
    return partitions;
  }

  List<Partition> partitionsOf(Flow flow) {
    return partitions.getOrDefault(flow.id(), List.of());
  }
}
