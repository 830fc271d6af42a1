package dev.baleen.target;

import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Removals;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.Plan;
import dev.baleen.pipeline.Reading;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Applies {@code max_delete_ratio} to the comparisons that end in a checkpoint. */
final class DeleteGuard {
  private static final long SMALL_TABLE = 100;

  private DeleteGuard() {}

  /** The failure, if one of them removes too much. */
  static Optional<BaleenException> check(Plan plan, List<Receipt> receipts) {
    Map<Integer, Removals> totals = new TreeMap<>();
    receipts.forEach(
        receipt ->
            receipt.removals().forEach((flow, more) -> totals.merge(flow, more, Removals::plus)));
    return totals.entrySet().stream()
        .filter(total -> isTooMuch(plan.flow(total.getKey()), total.getValue()))
        .map(total -> failure(plan.flow(total.getKey()), total.getValue()))
        .findFirst();
  }

  private static boolean isTooMuch(Flow flow, Removals found) {
    BigDecimal allowed =
        flow.reading().maxDeleteRatio().multiply(BigDecimal.valueOf(found.before()));
    return found.removed() > 0
        && (found.removed() == found.before()
            || (found.before() > SMALL_TABLE
                && BigDecimal.valueOf(found.removed()).compareTo(allowed) > 0));
  }

  private static BaleenException failure(Flow flow, Removals found) {
    String how =
        found.removed() == found.before()
            ? "all " + Texts.count(found.before()) + " rows of " + flow.target().name()
            : "%s of the %s rows of %s (%s), and max_delete_ratio is %s"
                .formatted(
                    Texts.count(found.removed()),
                    Texts.count(found.before()),
                    flow.target().name(),
                    Texts.percent(found.removed(), found.before()),
                    flow.reading().maxDeleteRatio());
    return new BaleenException(
        ErrorCode.MASS_DELETE,
        flow.source(),
        "The comparison would delete "
            + how
            + ". Nothing was deleted. If the extract is empty or cut off, "
            + (flow.reading().mode() == Reading.Mode.SNAPSHOTS
                ? "mend or remove its file, the first after the cursor that status shows,"
                : "mend it")
            + " and run again; if"
            + " the rows have really gone, run with --allow-mass-delete.");
  }
}
