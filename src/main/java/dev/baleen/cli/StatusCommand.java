package dev.baleen.cli;

import dev.baleen.database.Database;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Counts;
import dev.baleen.model.Mark;
import dev.baleen.pipeline.Pipeline;
import dev.baleen.source.Feed;
import dev.baleen.target.Bookkeeping;
import dev.baleen.target.FlowHealth;
import dev.baleen.target.Passes;
import dev.baleen.target.PipelineRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description =
        "Shows whether the pipeline runs, its phase, lag and cursor, and each flow's counts.")
final class StatusCommand extends PipelineCommand {
  private static final List<String> FLOW_COLUMNS =
      List.of("source", "target", "read", "applied", "stale", "unchanged", "rejected", "conflicts");

  @Mixin private Output output;

  @Override
  int run(Pipeline pipeline, Terminal terminal) {
    try (Database database = connect(pipeline.target())) {
      Bookkeeping books = new Bookkeeping(database, pipeline.name());
      Optional<PipelineRow> row = books.pipeline();
      Status status =
          new Status(
              pipeline,
              books.isRunning(),
              row,
              row.flatMap(found -> backlog(pipeline, found, terminal)));
      boolean table = output.style == Output.Style.TABLE;
      Map<String, Optional<?>> fields = table ? Map.of() : status.fields();
      if (table) {
        status.lines().forEach(line -> terminal.out().println(line));
        books
            .warnings()
            .forEach(
                warning ->
                    terminal
                        .out()
                        .println("warning       " + warning.place() + ": " + warning.message()));
        terminal.out().println();
      }
      try (Rows rows =
          output.open(
              terminal,
              pipeline.zone(),
              Stream.of(
                      fields.keySet(), FLOW_COLUMNS, table ? List.<String>of() : List.of("warning"))
                  .flatMap(Collection::stream)
                  .toList())) {
        for (Bookkeeping.FlowRow flow : row.isPresent() ? books.flows() : unstarted(pipeline)) {
          List<Object> cells = new ArrayList<>();
          fields.values().forEach(value -> cells.add(value.orElse(null)));
          cells.addAll(List.of(flow.source(), flow.target()));
          cells.addAll(HistoryCommand.cells(flow.counts()));
          if (!table) {
            List<String> warnings =
                flow.warnings(row.filter(found -> found.phase() == Mark.Phase.LOADING).isPresent());
            cells.add(warnings.isEmpty() ? null : String.join(" ", warnings));
          }
          rows.add(cells);
        }
      }
    }
    return 0;
  }

  private static List<Bookkeeping.FlowRow> unstarted(Pipeline pipeline) {
    return pipeline.flows().stream()
        .map(
            flow ->
                new Bookkeeping.FlowRow(
                    0,
                    flow.source().value(),
                    flow.target().value().toString(),
                    "",
                    null,
                    Counts.NONE,
                    FlowHealth.SOUND,
                    Passes.NONE,
                    0,
                    false,
                    ""))
        .toList();
  }

  /** The rest of the status needs the target only. */
  private static Optional<Feed.Backlog> backlog(
      Pipeline pipeline, PipelineRow row, Terminal terminal) {
    try (Feed feed = Feed.of(pipeline.source(), pipeline.directory())) {
      return feed.backlog(row.sourceHandle(), row.cursor());
    } catch (BaleenException e) {
      terminal.say(e.getMessage());
      return Optional.empty();
    }
  }
}
