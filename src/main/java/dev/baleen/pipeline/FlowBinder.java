package dev.baleen.pipeline;

import static java.util.stream.Collectors.joining;

import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.Column.Trait;
import dev.baleen.model.ColumnType;
import dev.baleen.model.ColumnType.Kind;
import dev.baleen.model.Digest;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Problems;
import dev.baleen.model.Table;
import dev.baleen.model.Target;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.FlowSpec.OnTruncate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves a flow's names against its source, and says what is wrong with the declaration. */
public final class FlowBinder {
  private final FlowSpec spec;
  private final Table source;
  private final ZoneId zone;
  private final Problems problems;
  private final Inputs inputs;

  public FlowBinder(FlowSpec spec, Table source, ZoneId zone, Problems problems) {
    this.spec = spec;
    this.source = source;
    this.zone = zone;
    this.problems = problems;
    inputs = new Inputs(source);
  }

  /**
   * The flow, unless a problem was found.
   *
   * @param existing the target table, if it exists
   */
  public Optional<Flow> bind(@Nullable Table existing) {
    int errors = problems.errorCount();
    List<String> stored = stored();
    stored.forEach(inputs::require);
    List<Column> storedColumns = inputs.columns();
    List<String> keys = spec.keys().isEmpty() ? source.primaryKey() : resolve("keys", spec.keys());
    List<String> sequenceBy = resolve("sequence_by", spec.sequenceBy());
    List<Integer> sequence = sequenceBy.stream().map(inputs::require).toList();
    List<String> noise = resolve("noise_columns", spec.noiseColumns());
    Condition deletes = predicate("apply_as_deletes", spec.applyAsDeletes());
    boolean mirrored =
        !source.identity().isEmpty()
            && (spec.sequenceBy().isEmpty()
                || Set.copyOf(keys).equals(Set.copyOf(source.primaryKey())));
    checkKeys(keys, stored, mirrored);
    checkSequence(sequenceBy, keys);
    checkNoise(noise, stored, keys);
    inputs.columns().forEach(this::checkCarried);
    if (problems.errorCount() > errors) {
      return Optional.empty();
    }
    Target target = new TargetBinder(spec, problems).bind(storedColumns, keys, noise, existing);
    Flow flow =
        new Flow(
            Digest.of(spec.source().value() + "\n" + target.name()).shortId(),
            spec.place(),
            spec.source().value(),
            source,
            target,
            inputs.columns(),
            sequence,
            deletes,
            mirrored,
            spec.columnList().isEmpty(),
            spec.onTie(),
            spec.onBadEvent(),
            Objects.requireNonNullElse(
                spec.onTruncate(), mirrored ? OnTruncate.APPLY : OnTruncate.IGNORE),
            declaration(storedColumns, keys, sequenceBy, noise));
    return problems.errorCount() > errors ? Optional.empty() : Optional.of(flow);
  }

  private List<String> stored() {
    List<String> wanted = resolve("column_list", spec.columnList());
    List<String> unwanted = resolve("except_column_list", spec.exceptColumnList());
    return Column.names(source.columns()).stream()
        .filter(
            name -> spec.columnList().isEmpty() ? !unwanted.contains(name) : wanted.contains(name))
        .toList();
  }

  private List<String> resolve(String option, List<Located<String>> names) {
    List<String> found = new ArrayList<>();
    for (Located<String> name : names) {
      if (source.column(name.value()).isEmpty()) {
        String list = name.value().contains(",") ? " Write several as [a, b]." : "";
        problems.add(
            ErrorCode.UNKNOWN_COLUMN, name.place(), inputs.unknown(option, name.value()) + list);
      } else if (found.contains(name.value())) {
        problems.add(
            ErrorCode.INVALID_VALUE,
            name.place(),
            option + " names " + Texts.show(name.value()) + " twice. Keep one.");
      } else {
        found.add(name.value());
      }
    }
    return found;
  }

  private @Nullable Condition predicate(String option, @Nullable Located<String> text) {
    try {
      return text == null ? null : new PredicateParser(option, text, inputs, zone).parse();
    } catch (BaleenException e) {
      problems.add(e);
      return null;
    }
  }

  private void checkKeys(List<String> keys, List<String> stored, boolean mirrored) {
    String place = spec.keys().isEmpty() ? spec.place() : spec.keys().get(0).place();
    String from = spec.source().value();
    if (spec.keys().isEmpty() && keys.isEmpty()) {
      problems.add(
          ErrorCode.INVALID_KEYS,
          place,
          from + " has no primary key. Add keys: the columns that identify a row of the target.");
    }
    for (String key : keys) {
      if (!stored.contains(key)) {
        problems.add(
            ErrorCode.INVALID_KEYS,
            place,
            "The key column " + Texts.show(key) + " is not stored. Keep it in the column lists.");
      }
    }
    if (!mirrored || keys.isEmpty() || keys.size() < spec.keys().size()) {
      return;
    }
    if (!source.isUnique(keys)) {
      problems.add(
          ErrorCode.INVALID_KEYS,
          place,
          ("No unique index makes %s unique in %s at every moment (a deferrable or partial one does"
                  + " not). Add one, or, if the table is a feed with many rows for a key, add"
                  + " sequence_by.")
              .formatted(keys, from));
    } else if (!source.identity().containsAll(keys)) {
      problems.add(
          ErrorCode.INVALID_KEYS,
          place,
          "The log identifies a deleted row of %s by %s, not by %s. Use those keys, or set the table's REPLICA IDENTITY to FULL."
              .formatted(from, source.identity(), keys));
    }
  }

  private void checkSequence(List<String> sequenceBy, List<String> keys) {
    if (spec.sequenceBy().isEmpty()) {
      if (!spec.columns().isEmpty()) {
        problems.add(
            ErrorCode.MISSING_KEY,
            spec.place(),
            "This feed has no order of its own. Add sequence_by: the columns that say which event"
                + " is newer.");
      }
      return;
    }
    String place = spec.sequenceBy().get(0).place();
    for (String name : sequenceBy) {
      ColumnType type = source.column(name).orElseThrow().type();
      if (!type.kind().isOrdered()) {
        problems.add(
            ErrorCode.UNSUPPORTED_TYPE,
            place,
            "sequence_by names %s, whose type %s has no order here. Choose a number, a date, a time or a text."
                .formatted(Texts.show(name), type));
      }
    }
    if (!sequenceBy.isEmpty() && keys.containsAll(sequenceBy)) {
      problems.warn(
          place,
          "sequence_by names only key columns, so all events of a key tie. Choose a column that"
              + " rises with each change.");
    }
  }

  private void checkNoise(List<String> noise, List<String> stored, List<String> keys) {
    for (String name : noise) {
      if (keys.contains(name) || !stored.contains(name)) {
        problems.add(
            ErrorCode.INVALID_VALUE,
            spec.noiseColumns().get(0).place(),
            "noise_columns names %s, which is %s. Remove it from noise_columns."
                .formatted(Texts.show(name), keys.contains(name) ? "a key" : "not stored"));
      }
    }
  }

  private void checkCarried(Column column) {
    String cause =
        column.is(Trait.GENERATED)
            ? "is generated, so the log does not carry it"
            : column.type().kind() == Kind.UNSUPPORTED
                ? "has the type "
                    + column.type()
                    + ", whose values cannot be carried exactly to another database"
                : null;
    if (cause != null) {
      problems.add(
          ErrorCode.UNSUPPORTED_TYPE,
          spec.source().place(),
          "The column %s of %s %s. Leave it out with except_column_list."
              .formatted(Texts.show(column.name()), spec.source().value(), cause));
    }
  }

  /**
   * A table's values can be rewritten by a change of type, unseen by its log, so every type counts.
   * A declared type only says how text is read, and may be widened.
   */
  private String declaration(
      List<Column> stored, List<String> keys, List<String> sequenceBy, List<String> noise) {
    Function<String, String> typed =
        name -> {
          ColumnType type = source.column(name).orElseThrow().type();
          String family = type.kind().isExactNumber() ? "number" : Texts.lower(type.kind().name());
          return name + " " + (spec.columns().isEmpty() ? type.sql() : family);
        };
    return Stream.of(
            "source: " + spec.source().value(),
            "keys: " + keys,
            "sequence_by: " + sequenceBy.stream().map(typed).toList(),
            "apply_as_deletes: "
                + (spec.applyAsDeletes() == null ? "none" : spec.applyAsDeletes().value().strip()),
            "columns: " + Column.names(stored).stream().map(typed).toList(),
            "noise_columns: " + new TreeSet<>(noise))
        .map(Texts::printable)
        .collect(joining("\n"));
  }
}
