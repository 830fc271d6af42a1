package dev.baleen.source.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baleen.model.BadValueException;
import dev.baleen.model.Column;
import dev.baleen.model.Problems;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.TextFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Compares declared columns with the fields of some JSON events. */
public final class FieldCheck {
  private FieldCheck() {}

  /** A misspelled column would be NULL in every row, and no event would be bad. */
  public static void warnOfAbsent(
      Flow flow, TextFormat format, List<String> texts, Problems problems) {
    Set<String> fields = new LinkedHashSet<>();
    objects(format, texts).forEach(object -> object.fieldNames().forEachRemaining(fields::add));
    for (Column column : flow.inputs()) {
      if (!fields.isEmpty()
          && fields.stream().noneMatch(column.name()::equalsIgnoreCase)
          && !DebeziumEvents.metadata().contains(column.name())) {
        problems.warn(
            flow.place(),
            "None of the first events has the field %s, so it is NULL. Did you mean %s?"
                .formatted(
                    Texts.show(column.name()), Texts.show(Texts.nearest(column.name(), fields))));
      }
    }
  }

  /** The rows of the events that can be read. */
  public static List<JsonNode> objects(TextFormat format, List<String> texts) {
    return texts.stream()
        .flatMap(text -> tree(text).stream())
        .map(
            tree ->
                format.syntax() == TextFormat.Syntax.DEBEZIUM_JSON
                    ? DebeziumEvents.image(tree)
                    : tree)
        .filter(JsonNode::isObject)
        .toList();
  }

  private static Optional<JsonNode> tree(String text) {
    try {
      return Optional.of(JsonRows.tree(text));
    } catch (BadValueException e) {
      return Optional.empty();
    }
  }
}
