package dev.baleen.model;

import java.io.Serializable;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's name, exactly as the database spells it. */
public record TableName(String schema, String name) implements Serializable {
  private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^.\"][^.]*+)";
  private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  /** Reads {@code table} or {@code schema.table}. A part that holds a dot is double-quoted. */
  public static Optional<TableName> parse(String text) {
    return parse(text, "public");
  }

  public static Optional<TableName> parse(String text, String defaultSchema) {
    Matcher parts = NAME.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String schema = parts.group(1) == null ? defaultSchema : unquote(parts.group(1));
    return Optional.of(new TableName(schema, unquote(parts.group(2))));
  }

  private static String unquote(String part) {
    return part.startsWith("\"")
        ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
        : part;
  }

  private static String quoteIfNeeded(String part) {
    return part.contains(".") || part.startsWith("\"")
        ? '"' + part.replace("\"", "\"\"") + '"'
        : part;
  }

  @Override
  public String toString() {
    return quoteIfNeeded(schema) + "." + quoteIfNeeded(name);
  }
}
