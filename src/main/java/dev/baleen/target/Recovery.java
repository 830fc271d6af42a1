package dev.baleen.target;

import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import dev.baleen.pipeline.Plan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides whether restored state and the target fit together. This runs at every restore. */
final class Recovery {
  private final Run run;
  private final Plan plan;
  private final Fence fence;

  Recovery(Run run, Plan plan, Fence fence) {
    this.run = run;
    this.plan = plan;
    this.fence = fence;
  }

  /** What the state holds that the target lacks. Refuses if anything else differs. */
  List<Pending> outstanding(@Nullable Ledger ledger, PipelineRow row) {
    if (ledger == null) {
      if (row.hasCommitted()) {
        throw Committer.stateLost(run.pipeline(), row);
      }
      return List.of();
    }
    if (!ledger.epoch().equals(row.epoch())) {
      throw new BaleenException(
          ErrorCode.STATE_TOO_OLD,
          run.pipeline(),
          "This state is from before a resync, or of another pipeline or target. Resume from the"
              + " newest checkpoint or savepoint, or run with --resync.");
    }
    if (!ledger.fingerprint().equals(plan.fingerprint())) {
      throw new BaleenException(
          ErrorCode.DECLARATION_CHANGED,
          run.pipeline(),
          "The flows have changed since this state was stored. Change them back, or run with"
              + " --resync.");
    }
    List<Pending> pending = ledger.pending();
    int done = pending.stream().map(Pending::id).toList().indexOf(row.head());
    if (done >= 0 || ledger.head().equals(row.head())) {
      return pending.subList(done + 1, pending.size());
    }
    if (row.step() < ledger.step()) {
      throw fence.targetBehind(
          "The target, at version " + row.version() + ", lacks commits that this state has seen");
    }
    throw new BaleenException(
        ErrorCode.STATE_TOO_OLD,
        run.pipeline(),
        "The target, at version "
            + row.version()
            + ", has commits that this state has not seen, and the source may not give their events"
            + " again. Resume from the newest checkpoint or savepoint, or run with --resync.");
  }
}
