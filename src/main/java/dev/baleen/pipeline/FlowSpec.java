package dev.baleen.pipeline;

import dev.baleen.model.Column;
import dev.baleen.model.Digest;
import dev.baleen.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A flow as the pipeline file declares it. A list that is not given is empty.
 *
 * @param from the flow's own source, if it does not read the pipeline's
 * @param columns the declared columns of a feed that has no catalog
 * @param ignoreNullUpdates null for false, and empty for all columns
 * @param onTruncate null unless it is given
 */
public record FlowSpec(
    String place,
    @Nullable SourceSpec from,
    Located<String> source,
    Located<TableName> target,
    List<Column> columns,
    List<Located<String>> keys,
    List<Located<String>> sequenceBy,
    @Nullable Located<String> applyAsDeletes,
    @Nullable Located<String> applyAsTruncates,
    List<Located<String>> columnList,
    List<Located<String>> exceptColumnList,
    List<Located<String>> noiseColumns,
    FlowSpec.@Nullable History history,
    @Nullable List<Located<String>> ignoreNullUpdates,
    OnTie onTie,
    OnBadEvent onBadEvent,
    @Nullable OnTruncate onTruncate,
    Reading reading) {

  /** The options of SCD2. */
  public record History(
      List<Located<String>> tracked,
      List<Located<String>> untracked,
      String validFrom,
      String validTo) {}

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

  /** Names the flow in state, whatever its place in the file. */
  public int id() {
    return Digest.of(source.value() + "\n" + target.value()).shortId();
  }
}
