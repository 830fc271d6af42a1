package dev.baleen.pipeline.plan;

import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.Row;
import dev.baleen.model.TableSchema;
import dev.baleen.model.TargetTable;
import dev.baleen.model.erase.Erasures;
import dev.baleen.model.hold.Hold;
import dev.baleen.model.reload.ReloadRequest;
import dev.baleen.model.type.CommonType;
import dev.baleen.pipeline.FlowSpec.OnBadEvent;
import dev.baleen.pipeline.FlowSpec.OnTie;
import dev.baleen.pipeline.FlowSpec.OnTruncate;
import dev.baleen.pipeline.Reading;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A flow whose names are resolved against its source and its target. {@link FlowBinder} makes it.
 *
 * @param id identifies the flow in state and in the metadata store
 * @param place where the pipeline file declares it, for messages
 */
public record Flow(
    int id,
    String place,
    FlowSource source,
    TargetTable target,
    MergeSettings merge,
    EventPolicy policy,
    SchemaEvolution evolution)
    implements Serializable {

  /**
   * A number that rises whenever the table must be read again: with each generation, and with each
   * schema change that reloads. A reader keeps the last one that it has seen.
   */
  public long loads() {
    return (evolution.generation() << Integer.SIZE)
        + 1
        + evolution.changes().stream().filter(SchemaChange::reloads).count();
  }

  /**
   * The reload that {@link #loads} stands for. A poll that does not look for deletes keeps the rows
   * that its source has deleted.
   */
  public ReloadRequest reload(String reason) {
    return ReloadRequest.of(
        id,
        "load " + loads(),
        reason,
        evolution.reloadsReplacedTable() ? ReloadRequest.MissingRows.AS_TRUNCATED : missingRows());
  }

  /** The reload that takes the place of a first load which a hold has cut short in this run. */
  public ReloadRequest restOfFirstLoad(long run) {
    return ReloadRequest.of(
        id, "first load " + run, "its first load could not go on", missingRows());
  }

  /** What a reload that nobody has asked for does with the rows that the source lacks. */
  public ReloadRequest.MissingRows missingRows() {
    Reading reading = source.reading();
    return reading.mode() == Reading.Mode.POLL && !reading.compares()
        ? ReloadRequest.MissingRows.LEAVE
        : ReloadRequest.MissingRows.DELETE;
  }

  /** Whether reading the source again passes through the earlier states of SCD2 rows. */
  public boolean replaysHistory() {
    return target.keepsHistory() && !merge.sequenceBy().isEmpty() && !merge.mirrored();
  }

  public Flow inGeneration(long generation) {
    return with(evolution.with(generation, evolution.ids()));
  }

  Flow with(SchemaEvolution other) {
    return new Flow(id, place, source, target, merge, policy, other);
  }

  /** The flow after a schema change. The function gives each input's new position. */
  Flow withSchemaChange(
      SchemaChange change,
      TableSchema schema,
      TargetTable into,
      List<Column> inputs,
      IntUnaryOperator moved) {
    List<Integer> positions =
        IntStream.range(0, source.inputs().size()).map(moved).boxed().toList();
    return new Flow(
        id,
        place,
        new FlowSource(source.name(), schema, inputs, source.reading()),
        into,
        merge.after(change, positions),
        policy,
        evolution.plus(
            change,
            namingAfter(change),
            change.after() != null
                && merge.masks().declared().containsKey(change.source().name())));
  }

  /**
   * The flow with the types that its target has now, except for a column that a schema change has
   * yet to alter.
   */
  public Flow fittedTo(TableSchema existing) {
    List<Column> columns =
        target.columns().stream()
            .map(
                wanted ->
                    existing
                        .column(wanted.name())
                        .map(found -> found.holding(wanted.type().kind()))
                        .filter(found -> CommonType.holds(found.type(), wanted.type()))
                        .map(found -> wanted.isDropped() ? found.dropped() : found)
                        .orElse(wanted))
            .toList();
    TargetTable fitted = target.with(columns, target.mergeMode(), target.fills());
    return new Flow(id, place, source, fitted, merge, policy, evolution);
  }

  Flow with(FlowSource other) {
    return new Flow(id, place, other, target, merge, policy, evolution);
  }

  /**
   * The flow with the names and masks that the pipeline file now gives its columns.
   *
   * @param naming by the flow's present names for the source's columns, as are the masks
   */
  Flow shaped(ColumnNaming naming, Masks masks) {
    List<Column> columns = new ArrayList<>(target.columns());
    for (int at = 0; at < target.stored(); at++) {
      columns.set(at, columns.get(at).named(naming.inTarget(source.inputs().get(at).name())));
    }
    return new Flow(
        id,
        place,
        source,
        target.with(columns, target.mergeMode(), target.fills()),
        merge.with(masks),
        policy,
        evolution.with(naming));
  }

  /** See {@link ColumnNaming#moves}. */
  public Flow moving(List<ColumnNaming.Move> moves) {
    return with(evolution.with(evolution.naming().moving(moves)));
  }

  /** See {@link SchemaEvolution#takenOver}. */
  public Flow takingOver(List<SchemaChange> changes) {
    return with(evolution.takingOver(changes));
  }

  /**
   * Whether each source row's previous version is in the target or in state, which can then supply
   * its unchanged TOAST values.
   */
  public boolean knowsPreviousRow() {
    return merge.mirrored()
        && merge.sequenceBy().isEmpty()
        && merge.filters().keepsEveryRow()
        && merge.filters().expect().isEmpty()
        && policy.onBadEvent() == OnBadEvent.FAIL
        && !policy.hasRejected();
  }

  /**
   * Whether a first load gives each key once, as it reads in the key's order, and a row needs
   * nothing from state: no sequence orders it, no predicate has to remember it, and it is written
   * as it is.
   */
  public boolean loadsWithoutLookups() {
    return merge.mirrored()
        && merge.sequenceBy().isEmpty()
        && merge.filters().keepsEveryRow()
        && Set.copyOf(sourceKeys()).equals(Set.copyOf(source.schema().locator()))
        && source.inputs().size() == target.stored()
        && !buildsRowsInState()
        && !target.softDeletes();
  }

  /**
   * Whether a first load need not take its rows into state either. A comparison finds changes and
   * deletes by state, and a reload the rows that an ignored truncate has left.
   */
  public boolean loadsWithoutState() {
    return loadsWithoutLookups()
        && !source.reading().compares()
        && policy.onTruncate() != OnTruncate.IGNORE;
  }

  /**
   * Whether a row that {@code where} keeps out need not be remembered: its key has no other row,
   * and no event of it can come late.
   */
  public boolean forgetsFilteredRows() {
    return merge.filters().where() != null
        && merge.filters().applyAsTruncates() == null
        && merge.mirrored()
        && merge.sequenceBy().isEmpty()
        && hasUniqueKeys();
  }

  /** Whether the source's own index keeps a key from appearing twice in one pass. */
  public boolean hasUniqueKeys() {
    return source.schema().isUnique(sourceKeys());
  }

  /**
   * Whether the merge builds target rows from a key's state, and so cannot take a value from
   * another key's row.
   */
  public boolean buildsRowsInState() {
    return target.keepsHistory() || !target.mergeMode().nullsIgnored().isEmpty();
  }

  /** The positions of SCD2's validity columns that take this input's values. */
  public List<Integer> validityColumnsOf(String input) {
    int part = merge.sequenceBy().indexOf(Column.names(source.inputs()).indexOf(input));
    int from = target.stored() + part;
    return part < 0 || !target.keepsHistory()
        ? List.of()
        : List.of(from, from + target.mergeMode().validity());
  }

  /** The sequence of a row of inputs, as messages show it. */
  public String describeSequence(Row row) {
    return row.project(merge.sequenceBy()).toString();
  }

  /** The same flow, with policies under which no event stops the job. */
  public Flow tolerant() {
    OnTruncate onTruncate =
        policy.onTruncate() == OnTruncate.FAIL ? OnTruncate.IGNORE : policy.onTruncate();
    return with(
        new EventPolicy(OnTie.RECORD, OnBadEvent.QUARANTINE, onTruncate, true)
            .with(policy.erasures()));
  }

  /** The same flow, once one of its events has gone to quarantine. */
  public Flow afterRejects() {
    return with(policy.afterRejects());
  }

  /**
   * Whether the flow is held. Its source table may be gone or unfit, so readers leave it out of
   * their catalog checks. A log's decoder still passes on those of its changes that it can read.
   */
  public boolean isHeld() {
    return policy.hold().kind().awaitsCure();
  }

  /** Whether the flow is held for an error, so that nothing may be written to its target. */
  public boolean isPaused() {
    return policy.hold().kind() == Hold.Kind.ERROR;
  }

  /** Does work for this flow alone, so that whatever fails in it is its table's error. */
  public <T> T alone(Supplier<T> work) {
    try {
      return work.get();
    } catch (BaleenException e) {
      throw e.table().isPresent() ? e : e.ofTable(target);
    }
  }

  public void runAlone(Runnable work) {
    var unused =
        alone(
            () -> {
              work.run();
              return true;
            });
  }

  public Flow with(Hold hold) {
    return with(policy.with(hold));
  }

  public Flow with(Erasures erasures) {
    return with(policy.with(erasures));
  }

  public Flow into(TargetTable other) {
    return new Flow(id, place, source, other, merge, policy, evolution);
  }

  private Flow with(EventPolicy other) {
    return new Flow(id, place, source, target, merge, other, evolution);
  }

  /** The key columns, as the source names them. */
  public List<String> sourceKeys() {
    return target.keys().stream().map(key -> source.inputs().get(key).name()).toList();
  }

  /** The target's names for the source's columns, once the flow has followed this change. */
  public ColumnNaming namingAfter(SchemaChange change) {
    return evolution.naming().after(change, Column.names(target.columns()));
  }
}
