package dev.baleen.model;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A target table, as a pipeline writes it.
 *
 * @param columns the stored columns, with the types that the table has
 * @param keys the positions of the key columns among them
 * @param noise the positions of the columns whose change alone writes nothing
 * @param indexed whether an index finds a row by its key
 */
public record Target(
    TableName name,
    List<Column> columns,
    List<Integer> keys,
    List<Integer> noise,
    boolean indexed,
    boolean partitioned)
    implements Serializable {

  /** Names the table in state. */
  public int id() {
    return Digest.of(name.toString()).shortId();
  }

  public List<Column> keyColumns() {
    return keys.stream().map(columns::get).toList();
  }

  /** The positions of the columns whose change is a business change. */
  public int[] business() {
    return IntStream.range(0, columns.size()).filter(column -> !noise.contains(column)).toArray();
  }

  /** A key as messages show it. */
  public String describe(Row key) {
    return "(" + String.join(", ", Column.names(keyColumns())) + ")=" + key;
  }
}
