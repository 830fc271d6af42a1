package dev.baleen.pipeline;

import dev.baleen.model.Column;
import dev.baleen.model.Table;
import java.time.ZoneId;
import java.util.List;

/** Reads a predicate that is given outside the pipeline file. */
public final class Predicates {
  /** A condition, and the columns that its rows must have, in this order. */
  public record Bound(Condition condition, List<Column> inputs) {}

  private Predicates() {}

  public static Bound parse(String option, String text, List<Column> columns, ZoneId zone) {
    Inputs inputs = new Inputs(Table.feed(columns));
    Condition condition =
        new PredicateParser("The condition", new Located<>(text, option), inputs, zone).parse();
    return new Bound(condition, inputs.columns());
  }
}
