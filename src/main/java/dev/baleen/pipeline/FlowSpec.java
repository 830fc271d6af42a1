package dev.baleen.pipeline;

import dev.baleen.model.Column;
import dev.baleen.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A flow as the pipeline file declares it. A list that is not given is empty.
 *
 * @param columns the declared columns of a feed that has no catalog
 * @param onTruncate null unless it is given
 */
public record FlowSpec(
    String place,
    Located<String> source,
    Located<TableName> target,
    List<Column> columns,
    List<Located<String>> keys,
    List<Located<String>> sequenceBy,
    @Nullable Located<String> applyAsDeletes,
    List<Located<String>> columnList,
    List<Located<String>> exceptColumnList,
    List<Located<String>> noiseColumns,
    OnTie onTie,
    OnBadEvent onBadEvent,
    @Nullable OnTruncate onTruncate) {

  /** For two events with the same key and sequence, but different content. */
  public enum OnTie {
    RECORD,
    FAIL
  }

  /** For an event that cannot be read or stored. */
  public enum OnBadEvent {
    FAIL,
    QUARANTINE
  }

  /** For a TRUNCATE in a database log. */
  public enum OnTruncate {
    APPLY,
    IGNORE,
    FAIL
  }
}
