package dev.baleen.cli;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Prints results. A cell is null, a text, a number, a boolean or an instant. */
abstract class Rows implements AutoCloseable {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSXXX", Locale.ROOT);

  final PrintWriter out;
  final ZoneId zone;
  final List<String> columns;

  Rows(PrintWriter out, ZoneId zone, List<String> columns) {
    this.out = out;
    this.zone = zone;
    this.columns = columns;
  }

  abstract void add(List<?> cells);

  final void row(@Nullable Object... cells) {
    add(Arrays.asList(cells));
  }

  String text(Object cell) {
    if (cell instanceof Instant time) {
      return TIME.format(time.atZone(zone));
    }
    return cell instanceof BigDecimal number ? number.toPlainString() : cell.toString();
  }

  @Override
  public void close() {
    out.flush();
  }
}
