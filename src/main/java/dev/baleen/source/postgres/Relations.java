package dev.baleen.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.Database;
import dev.baleen.database.postgres.PostgresTable;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Finds the flows that read each table of the log, and checks its columns against theirs. */
final class Relations {
  private final Database database;
  private final Plan plan;
  private final RelationDecoder.Log log;
  private final Map<Integer, Long> tableIds;
  private final Map<PgOutput.Field, ColumnType> types = new HashMap<>();
  private final Map<Long, List<RelationDecoder>> decoders = new HashMap<>();

  Relations(Database database, Plan plan, RelationDecoder.Log log) {
    this.database = database;
    this.plan = plan;
    this.log = log;
    tableIds = plan.byFlow(flow -> PostgresFeed.table(database, flow).id());
  }

  /**
   * Takes in a table's description, which the log sends before its first change.
   *
   * @param partitions each flow's known partitions, as the catalog forgets the dropped ones
   */
  void describe(long id, List<PgOutput.Field> fields, Map<Integer, List<Long>> partitions) {
    List<Long> ancestors = PostgresTable.ancestors(database, id);
    List<String> names = fields.stream().map(PgOutput.Field::name).toList();
    List<RelationDecoder> readers = new ArrayList<>();
    for (Flow flow : plan.flows()) {
      if (ancestors.contains(tableIds.get(flow.id()))
          || partitions.getOrDefault(flow.id(), List.of()).contains(id)) {
        for (Column input : flow.inputs()) {
          int field = names.indexOf(input.name());
          SourceWatch.checkColumn(flow, input, field < 0 ? null : type(fields.get(field)));
        }
        readers.add(new RelationDecoder(flow, names, database, log));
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

  /** Whether this is the flow's table itself, and not a partition of it. */
  boolean isRoot(Flow flow, long id) {
    return Objects.equals(tableIds.get(flow.id()), id);
  }
}
