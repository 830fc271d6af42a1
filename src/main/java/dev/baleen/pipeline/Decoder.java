package dev.baleen.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.baleen.model.BadValueException;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Change;
import dev.baleen.model.Change.Operation;
import dev.baleen.model.Column;
import dev.baleen.model.Column.Trait;
import dev.baleen.model.ColumnType;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Event;
import dev.baleen.model.Fit;
import dev.baleen.model.Key;
import dev.baleen.model.Position;
import dev.baleen.model.Reject;
import dev.baleen.model.Row;
import dev.baleen.model.Sequence;
import dev.baleen.model.Target;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.FlowSpec.OnBadEvent;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns rows of a flow's inputs into changes. A bad event ends here, so it never touches state. */
public final class Decoder {
  private static final int MAX_RAW_LENGTH = 1 << 20;

  private final Flow flow;
  private final List<Column> stored;
  private final int targetId;
  private final int[] keys;
  private final int[] required;
  private final int[] uncertain;
  private final boolean plainKeys;

  public Decoder(Flow flow) {
    this.flow = flow;
    Target target = flow.target();
    stored = target.columns();
    targetId = target.id();
    keys = target.keys().stream().mapToInt(Integer::intValue).toArray();
    required = positions(column -> stored.get(column).is(Trait.NOT_NULL));
    uncertain =
        positions(
            column -> !Fit.isCertain(flow.inputs().get(column).type(), stored.get(column).type()));
    plainKeys =
        target.keyColumns().stream()
            .map(column -> column.type().kind())
            .noneMatch(kind -> kind == ColumnType.Kind.DECIMAL || kind == ColumnType.Kind.FLOAT);
  }

  private int[] positions(IntPredicate wanted) {
    return IntStream.range(0, stored.size()).filter(wanted).toArray();
  }

  public Flow flow() {
    return flow;
  }

  /**
   * The change that a row stands for, or its {@link #reject}.
   *
   * @param operation what the source did; {@code apply_as_deletes} can make it a delete
   * @param raw the event as the source holds it, asked for only if it is bad
   */
  public Event decode(
      Operation operation,
      Row row,
      Position position,
      @Nullable Position floor,
      Supplier<String> raw) {
    try {
      return change(operation, row, position, floor);
    } catch (BadValueException e) {
      String which =
          position.kind() == Position.Kind.FILE
              ? ""
              : "In the row " + flow.target().describe(row.project(keys)) + ": ";
      return reject(position, which + e.reason(), raw.get());
    }
  }

  /** As above, for a source that has no raw form but the row itself. */
  public Event decode(Operation operation, Row row, Position position, @Nullable Position floor) {
    return decode(operation, row, position, floor, () -> describe(row));
  }

  /** A row of inputs in full. */
  public String describe(Row row) {
    return IntStream.range(0, row.width())
        .filter(column -> !row.isKept(column))
        .mapToObj(
            column -> {
              String value = row.text(column);
              return flow.inputs().get(column).name()
                  + "="
                  + (value == null ? "NULL" : "'" + value.replace("'", "''") + "'");
            })
        .collect(joining(", "));
  }

  private Change change(Operation given, Row row, Position position, @Nullable Position floor)
      throws BadValueException {
    for (int key : keys) {
      require(row, key, "a key");
    }
    Operation operation = given;
    Sequence sequence = Sequence.NONE;
    if (given != Operation.REMOVE) {
      for (int column : flow.sequenceBy()) {
        require(row, column, "in sequence_by");
        sequence =
            sequence.then(
                flow.inputs().get(column).type().kind(), requireNonNull(row.text(column)));
      }
      if (flow.applyAsDeletes() != null
          && flow.applyAsDeletes().test(row) == Condition.Truth.TRUE) {
        operation = Operation.DELETE;
      }
    }
    checkFit(row, operation);
    return new Change(flow.id(), key(row), operation, sequence, position, row, floor);
  }

  /** Of a delete, only the key reaches the target. */
  private void checkFit(Row row, Operation operation) throws BadValueException {
    if (!operation.deletes()) {
      for (int column : required) {
        if (row.isNull(column)) {
          require(row, column, "NOT NULL in " + flow.target().name());
        }
      }
    }
    for (int column : uncertain) {
      String value = row.text(column);
      if (value != null && (!operation.deletes() || flow.target().keys().contains(column))) {
        try {
          Fit.check(stored.get(column).type(), value);
        } catch (BadValueException e) {
          throw badValue(
              stored.get(column).name(), value, e.reason() + " in " + flow.target().name());
        }
      }
    }
  }

  private void require(Row row, int column, String role) throws BadValueException {
    if (!row.isPresent(column)) {
      throw new BadValueException(
          "The column %s is NULL, but it is %s."
              .formatted(Texts.show(flow.inputs().get(column).name()), role));
    }
  }

  /** Completes a reason with the column and the value. */
  public static BadValueException badValue(String column, String value, String reason) {
    return new BadValueException(
        "The column %s holds %s, which %s."
            .formatted(Texts.show(column), Texts.show(value), reason));
  }

  /** The key of a row. Numbers that the target takes for equal give the same key. */
  public Key key(Row row) {
    if (plainKeys) {
      return new Key(targetId, row.project(keys));
    }
    Row.Builder values = new Row.Builder(keys.length);
    for (int key : keys) {
      String value = row.text(key);
      values.add(value == null ? null : normal(stored.get(key).type().kind(), value));
    }
    return new Key(targetId, values.build());
  }

  private static String normal(ColumnType.Kind kind, String value) {
    if (kind == ColumnType.Kind.FLOAT) {
      return Double.toString(Double.parseDouble(value) + 0.0);
    }
    return kind == ColumnType.Kind.DECIMAL && value.contains(".")
        ? new BigDecimal(value).stripTrailingZeros().toPlainString()
        : value;
  }

  /** Applies {@code on_bad_event}: stops the job, or returns the event for quarantine. */
  public Reject reject(Position position, String reason, String raw) {
    if (flow.onBadEvent() == OnBadEvent.QUARANTINE) {
      return new Reject(flow.id(), position, reason, Texts.shorten(raw, MAX_RAW_LENGTH));
    }
    boolean file = position.kind() == Position.Kind.FILE;
    throw new BaleenException(
        ErrorCode.BAD_EVENT,
        file ? position.toString() : flow.source() + ", " + position,
        reason
            + (file
                ? " Correct the line or the column's type"
                : " Alter the target so that it takes the row")
            + ", or set on_bad_event: quarantine; then run again. Nothing is lost.");
  }
}
