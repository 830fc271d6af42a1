package dev.baleen.source;

import static java.util.stream.Collectors.joining;

import dev.baleen.database.Database;
import dev.baleen.database.SourceTable;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Table;
import dev.baleen.model.Texts;
import dev.baleen.model.Widening;
import dev.baleen.pipeline.Amendment;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.Plan;
import java.util.ArrayList;
import java.util.List;

/**
 * Compares the source's tables with the columns that the flows were bound to.
 *
 * <p>A column that is added or widened is recorded in the target, and the job then restarts from
 * its last checkpoint. All of its operators take the record up when they open, so no row is ever
 * read in one shape and merged in another.
 */
public final class SchemaWatch {
  private SchemaWatch() {}

  /** Returns only if every table is as its flow knows it. */
  public static void check(Database database, SourceContext context) {
    for (Flow flow : context.plan().flows()) {
      List<Column> grown = growth(database, context.plan(), flow);
      if (!grown.isEmpty()) {
        SourceTable table = SourceTables.open(database, flow);
        String storage = table.storage();
        try (Commits commits = context.commits().open()) {
          commits.record(
              flow,
              storage,
              before ->
                  grown.stream()
                      .map(column -> amendment(flow, table, column, !before.equals(storage)))
                      .toList());
        }
        throw new BaleenException(
            ErrorCode.UNAVAILABLE,
            flow.source(),
            "The table has gained or widened "
                + grown.stream().map(column -> Texts.show(column.name())).collect(joining(", "))
                + ", and "
                + flow.target().name()
                + " follows.");
      }
    }
  }

  private static Amendment amendment(
      Flow flow, SourceTable table, Column column, boolean rewritten) {
    if (flow.sourceTable().column(column.name()).isPresent()) {
      return new Amendment(column, null, null, rewritten);
    }
    SourceTable.Addition addition = table.addition(column, rewritten);
    return new Amendment(column, null, addition.fill(), !addition.isCertain());
  }

  /** The columns that are new or wider. Any other change that concerns the flow stops the job. */
  public static List<Column> growth(Database database, Plan plan, Flow flow) {
    Table now = Table.feed(database.catalog().columns(SourceTables.name(flow)));
    if (now.columns().isEmpty()) {
      throw SourceTables.schemaChanged(
          flow,
          "The table has been dropped or renamed",
          "Correct the pipeline file, then run with --resync");
    }
    List<Column> grown = new ArrayList<>();
    for (Column input : flow.inputs()) {
      Column found = now.column(input.name()).orElseThrow(() -> gone(flow, input));
      if (!Widening.keeps(input.type(), found.type())) {
        throw retyped(flow, input, found.type());
      }
      if (!input.type().definition().equals(found.type().definition())) {
        grown.add(found);
      }
    }
    now.columns().stream()
        .filter(
            column ->
                flow.newColumns().stored() && flow.sourceTable().column(column.name()).isEmpty())
        .forEach(grown::add);
    for (Column column : grown) {
      if (plan.flowsInto(flow.target()).size() > 1) {
        throw SourceTables.schemaChanged(
            flow,
            "The column "
                + Texts.show(column.name())
                + " is new or wider, and several flows write "
                + flow.target().name(),
            "Alter that table and the other sources alike, then run with --resync");
      }
      if (column.type().kind() == ColumnType.Kind.UNSUPPORTED
          || (column.is(Column.Trait.GENERATED) && !flow.reading().isInPasses())) {
        throw SourceTables.schemaChanged(
            flow,
            "The column "
                + Texts.show(column.name())
                + " is new, and is generated or of a type that cannot be carried",
            "Add it to except_column_list, and run again");
      }
    }
    return grown;
  }

  public static BaleenException gone(Flow flow, Column column) {
    return SourceTables.schemaChanged(
        flow,
        "The column " + Texts.show(column.name()) + " has been dropped or renamed",
        "If it was renamed, rename it in "
            + flow.target().name()
            + " too; if it was dropped, keep it there and let it be NULL. Correct the pipeline file"
            + " if that names it, then run with --resync");
  }

  public static BaleenException retyped(Flow flow, Column column, ColumnType found) {
    return SourceTables.schemaChanged(
        flow,
        "The column "
            + Texts.show(column.name())
            + " has changed between "
            + column.type()
            + " and "
            + found,
        "Make sure that its type in "
            + flow.target().name()
            + " holds both, then run with --resync");
  }
}
