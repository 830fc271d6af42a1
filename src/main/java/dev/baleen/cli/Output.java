package dev.baleen.cli;

import java.time.ZoneId;
import java.util.List;
import picocli.CommandLine.Option;

/** The {@code --format} option. */
final class Output {
  enum Style {
    TABLE,
    CSV,
    JSON
  }

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (default), csv or json (one object a line).")
  Style style = Style.TABLE;

  Rows open(Terminal terminal, ZoneId zone, List<String> columns) {
    return switch (style) {
      case TABLE -> new TableRows(terminal.out(), zone, columns);
      case CSV -> new CsvRows(terminal.out(), zone, columns);
      case JSON -> new JsonLines(terminal.out(), zone, columns);
    };
  }
}
