package dev.baleen.cli;

import dev.baleen.database.Database;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Counts;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Pipeline;
import dev.baleen.target.Bookkeeping;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "history", description = "Lists versions, newest first.")
final class HistoryCommand extends PipelineCommand {
  private static final Instant END_OF_TIME = Instant.parse("9999-01-01T00:00:00Z");
  private static final List<String> COLUMNS =
      List.of(
          "version",
          "committed_at",
          "source_time",
          "cursor",
          "read",
          "applied",
          "stale",
          "unchanged",
          "rejected",
          "conflicts",
          "inserted",
          "updated",
          "deleted");

  @Option(names = "--limit", paramLabel = "N", description = "At most this many (default 20).")
  private int limit = 20;

  @Option(
      names = "--date",
      paramLabel = "D",
      description = "Only those of this day (2026-04-30) in the pipeline's zone.")
  private @Nullable String date;

  @Mixin private Output output;

  @Override
  int run(Pipeline pipeline, Terminal terminal) {
    if (limit < 1) {
      throw new BaleenException(
          ErrorCode.USAGE, "--limit", "This is " + limit + ". Give a number from 1 up.");
    }
    Optional<LocalDate> day = Optional.ofNullable(date).map(HistoryCommand::day);
    Instant from =
        day.map(start -> start.atStartOfDay(pipeline.zone()).toInstant()).orElse(Instant.EPOCH);
    Instant until =
        day.map(start -> start.plusDays(1).atStartOfDay(pipeline.zone()).toInstant())
            .orElse(END_OF_TIME);
    try (Database database = connect(pipeline.target())) {
      List<Bookkeeping.Version> versions =
          new Bookkeeping(database, pipeline.name()).versions(from, until, limit);
      try (Rows rows = output.open(terminal, pipeline.zone(), COLUMNS)) {
        for (Bookkeeping.Version version : versions) {
          List<Object> cells =
              new ArrayList<>(
                  Arrays.asList(
                      version.version(),
                      version.committedAt(),
                      version.sourceTime(),
                      version.cursor()));
          cells.addAll(cells(version.counts()));
          cells.addAll(
              List.of(
                  version.rows().inserted(), version.rows().updated(), version.rows().deleted()));
          rows.add(cells);
        }
      }
    }
    return 0;
  }

  static List<Long> cells(Counts counts) {
    return List.of(
        counts.read(),
        counts.applied(),
        counts.stale(),
        counts.unchanged(),
        counts.rejected(),
        counts.conflicts());
  }

  private static LocalDate day(String text) {
    try {
      return LocalDate.parse(text);
    } catch (DateTimeParseException e) {
      throw new BaleenException(
          ErrorCode.USAGE,
          "--date",
          Texts.show(text) + " is not a date. Write it as 2026-04-30.",
          e);
    }
  }
}
