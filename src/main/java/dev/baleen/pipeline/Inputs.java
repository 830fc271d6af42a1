package dev.baleen.pipeline;

import dev.baleen.model.Column;
import dev.baleen.model.Table;
import dev.baleen.model.Texts;
import java.util.ArrayList;
import java.util.List;

/** The source columns that a flow needs, in the order in which they were first asked for. */
final class Inputs {
  private final Table source;
  private final List<Column> columns = new ArrayList<>();

  Inputs(Table source) {
    this.source = source;
  }

  /** The position of a column that the source has. */
  int require(String name) {
    Column column = source.column(name).orElseThrow();
    if (!columns.contains(column)) {
      columns.add(column);
    }
    return columns.indexOf(column);
  }

  List<Column> columns() {
    return List.copyOf(columns);
  }

  List<Column> available() {
    return source.columns();
  }

  String unknown(String option, String name) {
    return "%s names %s, which the source lacks. Choose one of: %s."
        .formatted(option, Texts.show(name), String.join(", ", Column.names(source.columns())));
  }
}
