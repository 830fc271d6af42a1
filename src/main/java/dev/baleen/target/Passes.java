package dev.baleen.target;

import dev.baleen.model.Counts;
import dev.baleen.model.Mark;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the polls, scans or snapshots of a flow have shown.
 *
 * @param rows about how many the source had at the last one that read any
 * @param heavy how many in a row, of those that changed anything, have changed over a quarter of it
 * @param warning what the last one found amiss in the source
 */
public record Passes(long rows, long heavy, @Nullable String warning) {
  public static final Passes NONE = new Passes(0, 0, null);
  private static final int HEAVY_FOR_ADVICE = 2;

  /** After some passes that were committed together, and that read and changed that much. */
  Passes after(List<Mark.PassEnd> ends, Counts counts, boolean loading) {
    Mark.PassEnd last = ends.get(ends.size() - 1);
    boolean large = 4 * counts.applied() > ends.size() * Math.max(rows, last.rows());
    return new Passes(
        last.rows(),
        counts.applied() == 0 ? heavy : large && !loading ? heavy + ends.size() : 0,
        last.warning());
  }

  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (warning != null) {
      warnings.add(warning);
    }
    if (heavy >= HEAVY_FOR_ADVICE) {
      warnings.add(
          "Over a quarter of the table has changed in each of the last "
              + heavy
              + " loads that changed any of it. A full load may be simpler.");
    }
    return warnings;
  }
}
