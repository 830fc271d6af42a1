package dev.baleen.pipeline;

import dev.baleen.model.Column;
import dev.baleen.model.Row;
import dev.baleen.model.Table;
import dev.baleen.model.Target;
import dev.baleen.model.Widening;
import dev.baleen.pipeline.FlowSpec.OnBadEvent;
import dev.baleen.pipeline.FlowSpec.OnTie;
import dev.baleen.pipeline.FlowSpec.OnTruncate;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A flow whose names are resolved against its source and its target.
 *
 * @param id names the flow in state, whatever its place in the file
 * @param inputs the source columns that it reads: the stored ones first, in the target's order
 * @param sequenceBy positions among the inputs; empty for the source's own order
 * @param mirrored whether each key is one source row, so that a physical delete removes the key
 * @param amendments those that have been applied to it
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
    NewColumns newColumns,
    boolean hasRejected,
    OnTie onTie,
    OnBadEvent onBadEvent,
    OnTruncate onTruncate,
    Reading reading,
    String declaration,
    List<Amendment> amendments)
    implements Serializable {
  /** What becomes of a column that the source gains. */
  public record NewColumns(boolean stored, boolean tracked, boolean nullsIgnored)
      implements Serializable {}

  /** How often its whole table must have been read. */
  public long loads() {
    return 1 + amendments.stream().filter(Amendment::reloads).count();
  }

  /** The function gives each input's new position. */
  Flow amended(
      Amendment amendment, Table table, Target into, List<Column> read, IntUnaryOperator moved) {
    List<Integer> before = IntStream.range(0, inputs.size()).map(moved).boxed().toList();
    return new Flow(
        id,
        place,
        source,
        table,
        into,
        read,
        sequenceBy.stream().map(moved::applyAsInt).toList(),
        applyAsDeletes == null ? null : new Condition.Moved(applyAsDeletes, before),
        applyAsTruncates == null ? null : new Condition.Moved(applyAsTruncates, before),
        mirrored,
        newColumns,
        hasRejected,
        onTie,
        onBadEvent,
        onTruncate,
        reading,
        declaration,
        Stream.concat(amendments.stream(), Stream.of(amendment)).toList());
  }

  /** With the types that the table has now, unless an amendment still has to widen them. */
  public Flow fittedTo(Table existing) {
    List<Column> columns =
        target.columns().stream()
            .map(
                wanted ->
                    existing
                        .column(wanted.name())
                        .map(found -> found.holding(wanted.type().kind()))
                        .filter(found -> Widening.keeps(wanted.type(), found.type()))
                        .orElse(wanted))
            .toList();
    return new Flow(
        id,
        place,
        source,
        sourceTable,
        target.with(columns, target.keeping(), target.fills()),
        inputs,
        sequenceBy,
        applyAsDeletes,
        applyAsTruncates,
        mirrored,
        newColumns,
        hasRejected,
        onTie,
        onBadEvent,
        onTruncate,
        reading,
        declaration,
        amendments);
  }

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
        newColumns,
        true,
        tie,
        badEvent,
        truncate,
        reading,
        declaration,
        amendments);
  }
}
