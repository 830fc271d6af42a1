package dev.baleen.source.log;

import static java.util.Objects.requireNonNull;

import dev.baleen.model.Change.Operation;
import dev.baleen.model.Column;
import dev.baleen.model.Position;
import dev.baleen.model.Row;
import dev.baleen.pipeline.Decoder;
import dev.baleen.pipeline.Flow;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Turns the log's row changes of one table, or one partition, into the events of one flow. */
public final class RelationDecoder {

  /** Reads the inputs of the row that has a locator now, for values that the log has left out. */
  public interface Lookup {
    Optional<Row> find(Flow flow, Row locator);
  }

  private final Flow flow;
  private final Decoder decoder;
  private final Lookup lookup;
  private final Assembly log;
  private final int[] inputs;
  private final int[] locator;
  private final boolean sameLayout;

  public RelationDecoder(Flow flow, List<String> fields, Assembly log, Lookup lookup) {
    this.flow = flow;
    this.log = log;
    decoder = new Decoder(flow);
    this.lookup = lookup;
    inputs = Column.names(flow.inputs()).stream().mapToInt(fields::indexOf).toArray();
    locator =
        flow.sourceTable().locator().stream()
            .mapToInt(fields::indexOf)
            .filter(field -> field >= 0)
            .toArray();
    sameLayout = Column.names(flow.inputs()).equals(fields);
  }

  public Flow flow() {
    return flow;
  }

  /** The old row may hold just the key, and an update need not have one if its key stays. */
  public void updateOrDelete(@Nullable Row before, @Nullable Row logged) {
    Position leaving = log.leaving();
    Position arriving = log.arriving();
    if (logged == null) {
      delete(inputs(requireNonNull(before)), leaving);
      return;
    }
    Row after = before != null && logged.hasKept() ? fill(logged, before) : logged;
    Row row = inputs(after);
    boolean moved =
        flow.mirrored() && before != null && !decoder.key(inputs(before)).equals(decoder.key(row));
    Optional<Row> whole = needsLookup(row, moved) ? lookUp(row, after) : Optional.of(row);
    if (moved) {
      emit(Operation.REMOVE, oldHalf(inputs(requireNonNull(before)), whole.orElse(row)), leaving);
    }
    if (whole.isPresent()) {
      emit(
          moved && flow.sequenceBy().isEmpty() ? Operation.INSERT : Operation.UPSERT,
          whole.get(),
          arriving);
    } else if (!flow.mirrored()) {
      // A mirror can pass over the row: the log deletes or moves it further on.
      log.emit(
          decoder.reject(
              arriving,
              "The log lacks the unchanged large values of this update, and the row has left the"
                  + " table since (REPLICA IDENTITY FULL prevents this).",
              decoder.describe(row)));
    }
  }

  public void insert(Row after) {
    emit(
        flow.sequenceBy().isEmpty() ? Operation.INSERT : Operation.UPSERT,
        inputs(after),
        log.arriving());
  }

  private void delete(Row before, Position position) {
    if (flow.mirrored()) {
      emit(Operation.REMOVE, before, position);
    } else {
      log.purge(flow);
    }
  }

  private void emit(Operation operation, Row row, Position position) {
    log.emit(decoder.decode(operation, row, log.origin(flow, position)));
  }

  /** The log can be older than a column. */
  private Row inputs(Row tuple) {
    if (sameLayout) {
      return tuple;
    }
    Row.Builder row = new Row.Builder(inputs.length, tuple.bytes().length);
    for (int input = 0; input < inputs.length; input++) {
      if (inputs[input] < 0) {
        row.add(flow.target().fill(input));
      } else {
        row.add(tuple, inputs[input]);
      }
    }
    return row.build();
  }

  /** While loading, a row that changes its key can have escaped both of its chunks. */
  private boolean needsLookup(Row row, boolean moved) {
    return row.hasKept()
        && (!flow.knowsPreviousRow()
            || (moved && (log.isLoading(flow) || flow.buildsRowsInState())));
  }

  private Optional<Row> lookUp(Row row, Row tuple) {
    if (locator.length == 0 || locator.length < flow.sourceTable().locator().size()) {
      return Optional.empty();
    }
    return lookup.find(flow, tuple.project(locator)).map(row::withKeptFrom);
  }

  /** Takes the values that an update left out from its old row, where that has them. */
  private static Row fill(Row after, Row before) {
    return combine(
        after.width(), column -> after.isKept(column) && before.isPresent(column) ? before : after);
  }

  /** The old key, asking for the values that the new half lacks. */
  private static Row oldHalf(Row before, Row after) {
    return combine(
        before.width(),
        column -> after.isKept(column) && !before.isPresent(column) ? after : before);
  }

  private static Row combine(int width, IntFunction<Row> giver) {
    Row.Builder row = new Row.Builder(width);
    for (int column = 0; column < width; column++) {
      row.add(giver.apply(column), column);
    }
    return row.build();
  }
}
