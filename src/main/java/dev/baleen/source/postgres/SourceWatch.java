package dev.baleen.source.postgres;

import dev.baleen.database.Database;
import dev.baleen.database.postgres.PostgresLog;
import dev.baleen.database.postgres.PostgresTable;
import dev.baleen.database.postgres.PostgresTable.Partition;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.ErrorCode;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.FlowSpec.OnTruncate;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.SchemaWatch;
import dev.baleen.source.SourceContext;
import dev.baleen.source.SourceTables;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Looks for the changes to a source that its log does not show, and that would leave wrong rows.
 */
final class SourceWatch {
  private final Database database;
  private final Plan plan;
  private final String handle;
  private final SourceContext context;
  private final SlotState known;

  SourceWatch(Database database, SourceContext context, SlotState known) {
    this.database = database;
    this.context = context;
    this.known = known;
    plan = context.plan();
    handle = context.handle();
  }

  /**
   * One changes if the publication, the table or a column that is read is dropped and made anew.
   */
  static List<String> stamps(Database database, Flow flow, String handle) {
    PostgresTable table = PostgresFeed.table(database, flow);
    return Stream.concat(
            Stream.of(new PostgresLog(database, handle).publicationStamp(table.id())),
            table.stamps(Column.names(flow.inputs())).stream())
        .toList();
  }

  /** The pipeline's slot, if it still holds its log. */
  static PostgresLog.Slot slot(Database database, String handle) {
    PostgresLog.Slot slot =
        new PostgresLog(database, handle)
            .slot()
            .orElseThrow(() -> gap(database, "The replication slot " + handle + " is gone"));
    if (slot.lost()) {
      throw gap(
          database,
          "The server has discarded log that the slot "
              + handle
              + " needed (see max_slot_wal_keep_size)");
    }
    return slot;
  }

  static BaleenException gap(Database database, String cause) {
    return new BaleenException(
        ErrorCode.SOURCE_GAP,
        database.place(),
        cause + ", so changes may be missing. Run with --resync.");
  }

  void checkTables() {
    SchemaWatch.check(database, context);
    if (!new PostgresLog(database, handle).publishes(PostgresFeed.tables(plan))
        || !plan.flows().stream()
            .allMatch(
                flow ->
                    stamps(database, flow, handle)
                        .containsAll(known.stamps().getOrDefault(flow.id(), List.of())))) {
      throw gap(
          database,
          "The publication "
              + handle
              + " has been altered, or one of its tables or columns made anew");
    }
  }

  /**
   * Stops the job if rows have come or gone with a partition. Returns whether it may keep ones that
   * have gone.
   */
  boolean checkPartitions(Flow flow, List<Partition> known) {
    if (!flow.sourceTable().partitioned()) {
      return false;
    }
    List<Partition> now = PostgresFeed.table(database, flow).partitions();
    boolean lost = !Set.copyOf(now).containsAll(known);
    if (lost && flow.onTruncate() != OnTruncate.IGNORE) {
      throw SourceTables.partitionEmptied(flow, "dropped or detached");
    }
    Set<Partition> old = Set.copyOf(known);
    now.stream()
        .filter(partition -> !old.contains(partition))
        .forEach(added -> checkCameEmpty(database, flow, added));
    return lost;
  }

  static void checkCameEmpty(Database database, Flow flow, Partition partition) {
    if (partition.attachment() == 0) {
      throw SourceTables.schemaChanged(
          flow,
          "A partition is unlogged, so the log does not hold its rows",
          "Make it logged, and run with --resync");
    }
    if (PostgresFeed.table(database, flow).cameWithRows(partition.id())) {
      throw SourceTables.schemaChanged(
          flow,
          "A partition has been attached with rows, which the log does not hold",
          "Run with --resync");
    }
  }
}
