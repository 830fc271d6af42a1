package dev.baleen.pipeline;

import static java.util.Objects.requireNonNull;

import dev.baleen.model.Column;
import dev.baleen.model.Table;
import dev.baleen.model.Target;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column that a flow's source has gained or widened.
 *
 * @param target the column as the target must have it; null if it is not stored, or need not change
 * @param fill what the rows from before an added column hold in it
 * @param reloads whether the source's rows may hold something else, without its log or its cursor
 *     showing that
 */
public record Amendment(
    Column source, @Nullable Column target, @Nullable String fill, boolean reloads)
    implements Serializable {
  /** An added column comes after the other stored ones, whatever its place in the source. */
  Flow applyTo(Flow flow) {
    Target old = flow.target();
    Table table = flow.sourceTable();
    int known = Column.names(flow.inputs()).indexOf(source.name());
    int at = known >= 0 ? known : old.stored();
    List<Column> columns = new ArrayList<>(old.columns());
    List<Column> inputs = new ArrayList<>(flow.inputs());
    Table grown =
        new Table(
            Stream.concat(
                    table.columns().stream().filter(column -> !column.name().equals(source.name())),
                    Stream.of(source))
                .toList(),
            table.primaryKey(),
            table.uniqueKeys(),
            table.identity(),
            table.partitioned());
    if (known >= 0) {
      inputs.set(at, source);
      if (target != null) {
        columns.set(at, target);
      }
      return flow.amended(
          this,
          grown,
          old.with(columns, old.keeping(), old.fills()),
          inputs,
          IntUnaryOperator.identity());
    }
    inputs.add(at, source);
    columns.add(at, requireNonNull(target));
    Target.Keeping keeping =
        new Target.Keeping(
            old.keeping().validity(),
            plus(old.keeping().tracked(), at, flow.newColumns().tracked()),
            plus(old.keeping().nullsIgnored(), at, flow.newColumns().nullsIgnored()));
    return flow.amended(
        this,
        grown,
        old.with(
            columns,
            keeping,
            Stream.concat(old.fills().stream(), Stream.of(new Target.Fill(fill))).toList()),
        inputs,
        input -> input < at ? input : input + 1);
  }

  private static List<Integer> plus(List<Integer> columns, int column, boolean included) {
    return included ? Stream.concat(columns.stream(), Stream.of(column)).toList() : columns;
  }
}
