package dev.baleen.cli;

import static java.util.stream.Collectors.joining;

import dev.baleen.model.Texts;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Aligned columns, for people. The first rows set the widths, so a long result can stream. */
final class TableRows extends Rows {
  private static final int MEASURED_ROWS = 1_000;
  private static final int LONGEST_CELL = 160;

  private final List<List<?>> held = new ArrayList<>();
  private final int[] widths;
  private final boolean[] numeric;
  private boolean started;

  TableRows(PrintWriter out, ZoneId zone, List<String> columns) {
    super(out, zone, columns);
    widths = new int[columns.size()];
    numeric = new boolean[columns.size()];
    held.add(columns);
  }

  @Override
  void print(List<?> cells) {
    held.add(cells);
    if (held.size() > MEASURED_ROWS) {
      release();
    }
  }

  private void release() {
    if (!started) {
      held.forEach(this::measure);
      held.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
      started = true;
    }
    for (List<?> cells : held) {
      StringJoiner line = new StringJoiner("  ");
      for (int i = 0; i < widths.length; i++) {
        String text = cell(cells.get(i));
        String padding = " ".repeat(Math.max(0, widths[i] - text.length()));
        line.add(numeric[i] ? padding + text : text + padding);
      }
      out.println(line.toString().stripTrailing());
    }
    held.clear();
  }

  private void measure(List<?> cells) {
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], cell(cells.get(i)).length());
      numeric[i] |= cells.get(i) instanceof Number;
    }
  }

  private String cell(@Nullable Object cell) {
    if (cell instanceof Instant time) {
      return Texts.time(time, zone);
    }
    if (cell instanceof Map<?, ?> fields) {
      return fields.entrySet().stream()
          .map(
              field ->
                  cell(field.getKey())
                      + "="
                      + (field.getValue() == null || field.getValue() instanceof String
                          ? Texts.show((String) field.getValue())
                          : cell(field.getValue())))
          .collect(joining(", "));
    }
    return cell == null ? "" : Texts.printable(Texts.shorten(text(cell), LONGEST_CELL));
  }

  @Override
  public void close() {
    release();
    super.close();
  }
}
