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
    boolean mirrored,
    boolean storesNewColumns,
    OnTie onTie,
    OnBadEvent onBadEvent,
    OnTruncate onTruncate,
    String declaration)
    implements Serializable {

  /**
   * Whether the target holds each source row's previous version, so that it can supply the large
   * values that the log leaves out.
   */
  public boolean targetHoldsPreviousRow() {
    return mirrored
        && sequenceBy.isEmpty()
        && applyAsDeletes == null
        && onBadEvent == OnBadEvent.FAIL;
  }

  /** The sequence of a row of inputs, as messages show it. */
  public String describeSequence(Row row) {
    return row.project(sequenceBy.stream().mapToInt(Integer::intValue).toArray()).toString();
  }
}
