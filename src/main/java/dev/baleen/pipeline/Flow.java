package dev.baleen.pipeline;

import dev.baleen.model.Column;
import dev.baleen.model.Row;
import dev.baleen.model.Table;
import dev.baleen.model.Target;
import dev.baleen.pipeline.FlowSpec.OnBadEvent;
import dev.baleen.pipeline.FlowSpec.OnTie;
import dev.baleen.pipeline.FlowSpec.OnTruncate;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A flow whose names are resolved against its source and its target.
 *
 * @param id names the flow in state, whatever its place in the file
 * @param inputs the source columns that it reads: the stored ones first, in the target's order
 * @param sequenceBy positions among the inputs; empty for the source's own order
 * @param mirrored whether each key is one source row, so that a physical delete removes the key
 * @param storesNewColumns whether a column that the source gains would be stored
 * @param hasRejected whether its target may lack an event that is in quarantine
 * @param declaration everything that gives the state its meaning, one setting a line
 */
public record Flow(
    int id,
    String place,
    String source,
    Table sourceTable,
    Target target,
    List<Column> inputs,
    List<Integer> sequenceBy,
    @Nullable Condition applyAsDeletes,
    @Nullable Condition applyAsTruncates,
    boolean mirrored,
    boolean storesNewColumns,
    boolean hasRejected,
    OnTie onTie,
    OnBadEvent onBadEvent,
    OnTruncate onTruncate,
    Reading reading,
    String declaration)
    implements Serializable {

  /**
   * Whether each source row's previous version is in the target or in state, which can then supply
   * the large values that the log leaves out.
   */
  public boolean knowsPreviousRow() {
    return mirrored
        && sequenceBy.isEmpty()
        && applyAsDeletes == null
        && onBadEvent == OnBadEvent.FAIL
        && !hasRejected;
  }

  /** Whether the source's own index keeps a key from appearing twice in one pass. */
  public boolean hasUniqueKeys() {
    return sourceTable.isUnique(Column.names(target.keyColumns()));
  }

  /** Whether rows are put together in state, where one key cannot see another. */
  public boolean buildsRowsInState() {
    return target.keepsHistory() || !target.keeping().nullsIgnored().isEmpty();
  }

  /** The sequence of a row of inputs, as messages show it. */
  public String describeSequence(Row row) {
    return row.project(sequenceBy.stream().mapToInt(Integer::intValue).toArray()).toString();
  }

  /** The same flow, but one that no event stops. */
  public Flow tolerant() {
    return with(
        OnTie.RECORD,
        OnBadEvent.QUARANTINE,
        onTruncate == OnTruncate.FAIL ? OnTruncate.IGNORE : onTruncate);
  }

  public Flow afterRejects() {
    return with(onTie, onBadEvent, onTruncate);
  }

  private Flow with(OnTie tie, OnBadEvent badEvent, OnTruncate truncate) {
    return new Flow(
        id,
        place,
        source,
        sourceTable,
        target,
        inputs,
        sequenceBy,
        applyAsDeletes,
        applyAsTruncates,
        mirrored,
        storesNewColumns,
        true,
        tie,
        badEvent,
        truncate,
        reading,
        declaration);
  }
}
