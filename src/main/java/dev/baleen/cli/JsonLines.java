package dev.baleen.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.PrintWriter;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One JSON object a line. Decimals are strings, as most readers would round a number. */
final class JsonLines extends Rows {

  JsonLines(PrintWriter out, ZoneId zone, List<String> columns) {
    super(out, zone, columns);
  }

  @Override
  void add(List<?> cells) {
    out.println(
        IntStream.range(0, columns.size())
            .mapToObj(i -> quote(columns.get(i)) + ":" + value(cells.get(i)))
            .collect(joining(",", "{", "}")));
  }

  private String value(@Nullable Object cell) {
    return cell == null
            || cell instanceof Boolean
            || cell instanceof Long
            || cell instanceof Integer
        ? String.valueOf(cell)
        : quote(text(cell));
  }

  private static String quote(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
