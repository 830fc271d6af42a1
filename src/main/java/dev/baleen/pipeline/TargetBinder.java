package dev.baleen.pipeline;

import dev.baleen.model.Column;
import dev.baleen.model.Column.Trait;
import dev.baleen.model.ColumnType.Kind;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Fit;
import dev.baleen.model.Problems;
import dev.baleen.model.Table;
import dev.baleen.model.TableName;
import dev.baleen.model.Target;
import dev.baleen.model.Texts;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Matches a flow's stored columns with its target table, or designs the table if it is missing. */
final class TargetBinder {
  private final FlowSpec spec;
  private final Problems problems;
  private final TableName name;

  TargetBinder(FlowSpec spec, Problems problems) {
    this.spec = spec;
    this.problems = problems;
    name = spec.target().value();
  }

  Target bind(
      List<Column> stored, List<String> keys, List<String> noise, @Nullable Table existing) {
    List<Column> columns = new ArrayList<>();
    for (Column from : stored) {
      boolean key = keys.contains(from.name());
      Column to =
          existing == null ? Column.of(from.name(), from.type()) : match(from, key, existing);
      if (key) {
        checkKey(from, to);
      }
      columns.add(to);
    }
    List<String> names = Column.names(stored);
    boolean indexed =
        existing == null
            || existing.uniqueKeys().stream().anyMatch(keys::containsAll)
            || (!existing.primaryKey().isEmpty() && keys.containsAll(existing.primaryKey()));
    if (existing != null) {
      checkOthers(names, existing);
    }
    if (!indexed) {
      problems.warn(
          spec.target().place(),
          "%s has no unique index on %s, so each commit reads the whole table. Create one."
              .formatted(name, keys));
    }
    return new Target(
        name,
        columns,
        keys.stream().map(names::indexOf).toList(),
        noise.stream().map(names::indexOf).toList(),
        indexed,
        existing != null && existing.partitioned());
  }

  private Column match(Column from, boolean key, Table existing) {
    Column to = existing.column(from.name()).orElse(null);
    String shown = Texts.show(from.name());
    if (to == null) {
      report(
          ErrorCode.UNKNOWN_COLUMN,
          "%s lacks the column %s. Add it with the type %s, or leave it out with except_column_list."
              .formatted(name, shown, from.type()));
      return from;
    }
    if (!Fit.isPossible(from.type(), to.type())) {
      report(
          ErrorCode.TYPE_MISMATCH,
          "The column %s is %s in the source and %s in %s, which cannot hold its values exactly. Give both the same type and definition."
              .formatted(shown, from.type(), to.type(), name));
    }
    if (to.is(Trait.GENERATED) || (to.is(Trait.ALWAYS_IDENTITY) && !key)) {
      report(
          ErrorCode.TARGET_NOT_READY,
          "%s generates the column %s itself. Leave it out with except_column_list."
              .formatted(name, shown));
    }
    return to;
  }

  /** State tells keys apart by their text, and the target must agree with it. */
  private void checkKey(Column from, Column to) {
    Kind kind = to.type().kind();
    boolean logOrder = spec.sequenceBy().isEmpty();
    String shown = Texts.show(from.name());
    if (to.type().sql().equals("json") || (!logOrder && !kind.isOrdered() && kind != Kind.ENUM)) {
      report(
          ErrorCode.INVALID_KEYS,
          "The key column %s has the type %s, whose equal values can be spelled differently. Store it as text, or choose other keys."
              .formatted(shown, to.type()));
    } else if (to.is(Trait.LOOSE_EQUALITY) && !(logOrder && from.is(Trait.LOOSE_EQUALITY))) {
      report(
          ErrorCode.INVALID_KEYS,
          "In %s the collation of the key column %s can take different keys for the same. Give it a deterministic collation."
              .formatted(name, shown));
    }
  }

  private void checkOthers(List<String> stored, Table existing) {
    for (Column other : existing.columns()) {
      if (!stored.contains(other.name())
          && other.is(Trait.NOT_NULL)
          && !other.is(Trait.HAS_DEFAULT)) {
        report(
            ErrorCode.TARGET_NOT_READY,
            "%s needs a value for its column %s, which the flow does not store. Give the column a default, or allow NULL."
                .formatted(name, Texts.show(other.name())));
      }
    }
  }

  private void report(ErrorCode code, String message) {
    problems.add(code, spec.target().place(), message);
  }
}
