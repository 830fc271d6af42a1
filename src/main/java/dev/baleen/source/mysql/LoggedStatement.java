package dev.baleen.source.mysql;

import dev.baleen.model.TableName;
import java.util.List;
import java.util.stream.IntStream;

/** What a statement in the binlog does to a table. Only as much SQL is understood as that takes. */
final class LoggedStatement {
  enum Effect {
    NONE,
    TRUNCATES,
    WRITES,
    REPLACES,
    EMPTIES_PARTITION,
    ALTERS
  }

  private final String schema;
  private final List<Token> tokens;
  private final boolean anyCase;

  /** Bare names are in the schema. */
  LoggedStatement(String schema, String sql, boolean anyCase) {
    this.schema = schema;
    this.anyCase = anyCase;
    List<Token> all = Token.of(sql);
    // MariaDB's SET STATEMENT ... FOR comes before any statement.
    int start =
        Token.is(all, 0, "SET") && Token.is(all, 1, "STATEMENT")
            ? IntStream.range(0, all.size())
                    .filter(at -> Token.is(all, at, "FOR"))
                    .findFirst()
                    .orElse(-1)
                + 1
            : 0;
    tokens = all.subList(start, all.size());
  }

  private boolean is(int at, String words) {
    return Token.is(tokens, at, words);
  }

  Effect effectOn(TableName table) {
    if (is(0, "TRUNCATE")) {
      return when(names(Token.after(tokens, 1, "TABLE"), table), Effect.TRUNCATES);
    }
    if (is(0, "INSERT|REPLACE")) {
      return when(
          names(Token.after(tokens, 1, "LOW_PRIORITY|HIGH_PRIORITY|DELAYED|IGNORE|INTO"), table),
          Effect.WRITES);
    }
    if (is(0, "UPDATE|DELETE|LOAD|WITH")) {
      return when(mentions(table), Effect.WRITES);
    }
    if (is(0, "DROP") && is(1, "DATABASE|SCHEMA")) {
      return when(same(Token.after(tokens, 2, "IF|EXISTS"), table.schema()), Effect.REPLACES);
    }
    if (is(0, "DROP|RENAME") && is(1, "TABLE|TABLES")) {
      return when(mentions(table), Effect.REPLACES);
    }
    if (is(0, "CREATE") && is(1, "OR") && is(3, "TABLE")) {
      return when(names(4, table), Effect.REPLACES);
    }
    return is(0, "ALTER") && is(Token.after(tokens, 1, "ONLINE|IGNORE"), "TABLE")
        ? alters(table)
        : Effect.NONE;
  }

  private Effect alters(TableName table) {
    boolean own = names(altered(), table);
    for (List<Token> clause : clauses()) {
      boolean ofPartition = Token.is(clause, 1, "PARTITION");
      if (ofPartition && Token.is(clause, 0, "EXCHANGE|CONVERT") && mentions(table)) {
        return Effect.REPLACES;
      }
      if (own && ofPartition && Token.is(clause, 0, "DROP|TRUNCATE")) {
        return Effect.EMPTIES_PARTITION;
      }
      if (own
          && (is(1, "IGNORE")
              || Token.is(clause, 0, "DISCARD|IMPORT")
              || (Token.is(clause, 0, "CONVERT") && Token.is(clause, 1, "TABLE"))
              || (Token.is(clause, 0, "RENAME") && !Token.is(clause, 1, "COLUMN|INDEX|KEY")))) {
        return Effect.REPLACES;
      }
    }
    return when(own, Effect.ALTERS);
  }

  private int altered() {
    return Token.after(tokens, 1, "ONLINE|IGNORE|TABLE|IF|EXISTS");
  }

  /** Of an ALTER TABLE. */
  List<List<Token>> clauses() {
    return Token.split(
        tokens.subList(
            Math.min(tokens.size(), altered() + (is(altered() + 1, ".") ? 3 : 1)), tokens.size()));
  }

  private static Effect when(boolean concerned, Effect effect) {
    return concerned ? effect : Effect.NONE;
  }

  private boolean mentions(TableName table) {
    return IntStream.range(1, tokens.size()).anyMatch(at -> !is(at - 1, ".") && names(at, table));
  }

  private boolean names(int at, TableName table) {
    return is(at + 1, ".")
        ? same(at, table.schema()) && same(at + 2, table.name())
        : same(schema, table.schema()) && same(at, table.name());
  }

  private boolean same(int at, String name) {
    return at < tokens.size() && same(tokens.get(at).text(), name);
  }

  private boolean same(String first, String second) {
    return anyCase ? first.equalsIgnoreCase(second) : first.equals(second);
  }
}
