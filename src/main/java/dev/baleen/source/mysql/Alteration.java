package dev.baleen.source.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What an ALTER TABLE does to the order of a table's columns, which is all that the binlog knows
 * them by.
 */
final class Alteration {
  private static final String NO_COLUMN =
      "INDEX|KEY|CONSTRAINT|PRIMARY|UNIQUE|FOREIGN|FULLTEXT|SPATIAL|CHECK|PARTITION";

  private final List<String> names;
  private final List<String> removed = new ArrayList<>();

  Alteration(List<String> before, List<List<Token>> clauses) {
    names = new ArrayList<>(before);
    for (List<Token> clause : clauses) {
      int at = Token.after(clause, 1, "COLUMN|IF|NOT|EXISTS");
      if (at < clause.size() && !Token.is(clause, 1, NO_COLUMN)) {
        apply(clause, at);
      }
    }
  }

  List<String> names() {
    return List.copyOf(names);
  }

  /** The columns that were dropped or renamed. */
  List<String> removed() {
    return removed;
  }

  /** MySQL ignores the letter case of columns. */
  static int indexOf(List<String> names, String name) {
    return IntStream.range(0, names.size())
        .filter(i -> names.get(i).equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }

  private void apply(List<Token> clause, int at) {
    String name = clause.get(at).text();
    int index = indexOf(names, name);
    if (Token.is(clause, 0, "ADD") && Token.is(clause, at, "(")) {
      Token.split(clause.subList(at + 1, clause.size() - 1)).stream()
          .filter(column -> !Token.is(column, 0, NO_COLUMN))
          .forEach(column -> add(column.get(0).text(), column));
    } else if (Token.is(clause, 0, "ADD")) {
      add(name, clause);
    } else if (index >= 0 && Token.is(clause, 0, "DROP")) {
      removed.add(names.remove(index));
    } else if (index >= 0 && Token.is(clause, 0, "MODIFY|CHANGE|RENAME")) {
      String next =
          Token.is(clause, 0, "MODIFY")
              ? name
              : clause.get(at + (Token.is(clause, 0, "CHANGE") ? 1 : 2)).text();
      if (!next.equalsIgnoreCase(name)) {
        removed.add(name);
      }
      names.remove(index);
      names.add(place(clause, index), next);
    }
  }

  private void add(String name, List<Token> definition) {
    if (indexOf(names, name) < 0) {
      names.add(place(definition, names.size()), name);
    }
  }

  private int place(List<Token> definition, int otherwise) {
    int last = definition.size() - 1;
    if (last > 1 && Token.is(definition, last - 1, "AFTER")) {
      return indexOf(names, definition.get(last).text()) + 1;
    }
    return last > 1 && Token.is(definition, last, "FIRST") ? 0 : otherwise;
  }
}
