package dev.baleen.job.operator;

import static java.util.Objects.requireNonNull;

import dev.baleen.job.restart.StatelessCoordinator;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.jspecify.annotations.Nullable;

/**
 * Has Flink use its checkpoint interval for backlogs while any reader of a source is behind, and
 * asks for a checkpoint as soon as the source has caught up or waits for one. No guarantee depends
 * on it.
 */
final class BacklogCoordinator extends StatelessCoordinator {
  /**
   * A reader that emits no progress cannot tell that it has caught up, so another speaks for it.
   */
  record Report(Backlog.State state, boolean hasProgress) implements OperatorEvent {}

  /** A reader gains nothing from waiting for the next checkpoint. */
  record CheckpointRequest() implements OperatorEvent {}

  private final Map<Integer, Report> reports = new HashMap<>();

  BacklogCoordinator(Context context) {
    super(context);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // If it is refused, a periodic one follows.
  public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {
    CheckpointCoordinator checkpoints = requireNonNull(context.getCheckpointCoordinator());
    if (!(event instanceof Report report)) {
      checkpoints.triggerCheckpoint(true);
      return;
    }
    reports.put(subtask, report);
    boolean anyCaughtUp =
        reports.values().stream().anyMatch(each -> each.state() == Backlog.State.CAUGHT_UP);
    boolean behind =
        reports.values().stream()
            .anyMatch(
                each ->
                    each.state() == Backlog.State.BEHIND && (each.hasProgress() || !anyCaughtUp));

    checkpoints.setIsProcessingBacklog(context.getOperatorId(), behind);
    if (report.state() == Backlog.State.CAUGHT_UP) {
      checkpoints.triggerCheckpoint(true);
    }
  }

  // Nothing needs a reset: a restarted reader reports at once, which replaces its last report.

  @Override
  public void resetToCheckpoint(long checkpoint, byte @Nullable [] state) {}

  @Override
  public void subtaskReset(int subtask, long checkpoint) {}

  @Override
  public void notifyCheckpointComplete(long checkpoint) {}

  @Override
  public void start() {}
}
