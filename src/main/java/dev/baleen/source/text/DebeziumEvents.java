package dev.baleen.source.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baleen.model.BadValueException;
import dev.baleen.model.Change;
import dev.baleen.model.Change.Operation;
import dev.baleen.model.Column;
import dev.baleen.model.Event;
import dev.baleen.model.Origin;
import dev.baleen.model.Position;
import dev.baleen.model.Row;
import dev.baleen.model.Sequence;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Decoder;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.TextFormat;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads Debezium's change envelopes, with or without their schemas. */
final class DebeziumEvents implements EventParser {
  /** What Debezium writes for a large value that an update left alone; and that in Base64. */
  private static final Set<String> UNAVAILABLE =
      Set.of("__debezium_unavailable_value", "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==");

  /** Columns that a flow may declare, and where the envelope has their values. */
  private static final Map<String, String> METADATA =
      Map.of(
          "__op",
          "/op",
          "__ts_ms",
          "/ts_ms",
          "__source_ts_ms",
          "/source/ts_ms",
          "__lsn",
          "/source/lsn");

  private final Decoder decoder;
  private final Flow flow;
  private final DebeziumValues values;

  DebeziumEvents(TextFormat format, Decoder decoder, ZoneId zone) {
    this.decoder = decoder;
    flow = decoder.flow();
    values = new DebeziumValues(format, zone);
  }

  /** The row of an envelope, for whoever wants to know its fields. */
  static JsonNode image(JsonNode message) {
    JsonNode envelope = envelope(message);
    return envelope.path("after").isObject() ? envelope.path("after") : envelope.path("before");
  }

  static Set<String> metadata() {
    return METADATA.keySet();
  }

  private static JsonNode envelope(JsonNode message) {
    return message.has("payload") && !message.has("op") ? message.path("payload") : message;
  }

  @Override
  public List<Event> parse(String text, Position position) throws BadValueException {
    JsonNode message = JsonRows.tree(text);
    JsonNode envelope = envelope(message);
    String op = envelope.path("op").asText("");
    if (envelope.isNull() || op.equals("m")) {
      return List.of(); // A tombstone, which follows its delete; or a message that is no change.
    }
    if (!Set.of("c", "r", "u", "d", "t").contains(op)) {
      throw new BadValueException(
          "The event is not a Debezium envelope, as its op is not c, r, u, d or t. For plain"
              + " objects, use another format.");
    }
    Sequence order = DebeziumOrder.of(envelope.path("source"));
    Origin origin =
        new Origin(position, null, needsTime() ? DebeziumOrder.transaction(envelope) : null);
    if (op.equals("t")) {
      return truncate(order, origin);
    }
    Map<String, JsonNode> schemas = DebeziumValues.fieldSchemas(message.path("schema"));
    if (op.equals("d")) {
      return List.of(
          decoder.decode(
              Operation.DELETE, row(envelope, "before", schemas), order, origin, () -> text));
    }
    Row after = row(envelope, "after", schemas);
    Event upsert = decoder.decode(Operation.UPSERT, after, order, origin, () -> text);
    if (op.equals("u")
        && flow.sequenceBy().isEmpty()
        && envelope.path("before").isObject()
        && upsert instanceof Change) {
      Row before = row(envelope, "before", schemas);
      if (flow.target().keys().stream().allMatch(before::isPresent)
          && !decoder.key(before).equals(decoder.key(after))) {
        return List.of(decoder.decode(Operation.DELETE, before, order, origin, () -> text), upsert);
      }
    }
    return List.of(upsert);
  }

  private boolean needsTime() {
    return flow.target().keepsHistory() && flow.sequenceBy().isEmpty();
  }

  private List<Event> truncate(Sequence order, Origin origin) throws BadValueException {
    if (!decoder.appliesTruncate(origin.position())) {
      return List.of();
    }
    if (order.isNone() || !flow.sequenceBy().isEmpty()) {
      throw new BadValueException(
          "The event truncates the table, but has no sequence to say which rows that removes"
              + " (on_truncate: ignore passes over it).");
    }
    return List.of(decoder.forAllKeys(Operation.TRUNCATE, order, origin));
  }

  private Row row(JsonNode envelope, String side, Map<String, JsonNode> schemas)
      throws BadValueException {
    JsonNode image = envelope.path(side);
    if (!image.isObject()) {
      throw new BadValueException("The envelope has no row in '" + side + "'.");
    }
    Row.Builder row = new Row.Builder(flow.inputs().size());
    for (Column column : flow.inputs()) {
      String field = field(image, column.name());
      JsonNode value =
          image.has(field)
              ? image.path(field)
              : envelope.at(METADATA.getOrDefault(field, "/absent"));
      if (UNAVAILABLE.contains(value.asText())) {
        value = side.equals("after") ? oldValue(envelope, field) : value.path("absent");
      }
      try {
        row.add(
            value.isNull() || value.isMissingNode()
                ? null
                : values.read(column, value, schemas.get(field)));
      } catch (BadValueException e) {
        throw Decoder.badValue(
            column.name(), value.isValueNode() ? value.asText() : value.toString(), e.reason());
      }
    }
    return row.build();
  }

  private static JsonNode oldValue(JsonNode envelope, String field) throws BadValueException {
    JsonNode old = envelope.path("before").path(field);
    if (!old.isTextual() || UNAVAILABLE.contains(old.asText())) {
      throw new BadValueException(
          "The column "
              + Texts.show(field)
              + " holds Debezium's placeholder for a large value that did not change (REPLICA"
              + " IDENTITY FULL prevents this).");
    }
    return old;
  }

  private static String field(JsonNode image, String column) {
    return image.has(column)
        ? column
        : image
            .propertyStream()
            .map(Map.Entry::getKey)
            .filter(column::equalsIgnoreCase)
            .findFirst()
            .orElse(column);
  }
}
