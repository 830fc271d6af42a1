package dev.baleen.job.operator;

import dev.baleen.job.restart.StatelessCoordinator;
import dev.baleen.job.serde.Codecs;
import dev.baleen.job.state.KeyGroups;
import dev.baleen.model.Position;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.CombinedProgress;
import dev.baleen.model.event.Event;
import dev.baleen.model.event.SourceProgress;
import dev.baleen.model.event.SourceRow;
import dev.baleen.pipeline.plan.Flow;
import dev.baleen.pipeline.plan.Plan;
import dev.baleen.source.Failures;
import dev.baleen.source.SourceContext;
import dev.baleen.source.log.ToastStore;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEventGateway;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Splits the output of one source reader. Progress goes to the committer, the events of flows with
 * a TOAST store to the {@link ToastOperator}, and all others to the merge. It also reports the
 * reader's {@link Backlog}.
 */
public final class RouteOperator extends AbstractStreamOperator<Event>
    implements OneInputStreamOperator<Event, Event> {
  public static final OutputTag<CombinedProgress.Tagged> PROGRESS =
      new OutputTag<>("progress", Codecs.PROGRESS.typeInformation());
  public static final OutputTag<Event> TO_TOAST_STORE =
      new OutputTag<>("toast", Codecs.EVENT.typeInformation());

  private static final long serialVersionUID = 1L;
  private static final long TICK_MILLIS = 100;

  /** It must be well below the time after which the {@link Backlog} takes a reader for quiet. */
  private static final long CAUGHT_UP_TICK_MILLIS = 300;

  private final int source;
  private final @Nullable SourceContext toast;
  private Set<Integer> toastFlows = Set.of();
  private final transient OperatorEventGateway coordinator;
  private final transient Backlog backlog;
  private final transient KeyRepeats repeats = new KeyRepeats();
  private BacklogCoordinator.@Nullable Report reported;
  private boolean hasProgress;
  private boolean busy;
  private boolean inTable;
  private boolean loading;
  private int lastFlow;

  private RouteOperator(
      StreamOperatorParameters<Event> parameters,
      int source,
      long run,
      @Nullable SourceContext toast) {
    super(parameters);
    this.toast = toast;
    this.source = source;
    backlog = new Backlog(run, System.nanoTime());
    coordinator = parameters.getOperatorEventDispatcher().getOperatorEventGateway(getOperatorID());
  }

  @Override
  public void open() {
    if (toast != null) {
      Plan plan = (toast.plan().patterns() == null ? toast : Failures.get(toast::current)).plan();
      toastFlows =
          plan.flows().stream()
              .filter(flow -> ToastStore.serves(flow, Position.Kind.LOG))
              .map(Flow::id)
              .collect(Collectors.toSet());
    }
    reportIn(0);
  }

  @Override
  public void processElement(StreamRecord<Event> record) {
    Event event = record.getValue();
    if (event instanceof SourceProgress progress) {
      int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
      output.collect(
          PROGRESS, new StreamRecord<>(new CombinedProgress.Tagged(source, subtask, progress)));
      hasProgress = true;
      backlog.progress(progress, System.nanoTime());
      if (endsPass(progress)) {
        askForCheckpoint();
      }
      return;
    }
    busy = true;
    if (event instanceof Change change) {
      noteRead(change.flow(), change.position());
      if (change.operation() == Change.Operation.LOADED_PAGE) {
        backlog.page(System.nanoTime());
      }
      if (change.position().isInLog() && repeats.areRareAfter(change.key())) {
        askForCheckpoint();
      }
    } else if (event instanceof SourceRow row) {
      noteRead(row.flow(), row.origin().position());
    }
    if (!toastFlows.isEmpty() && toastFlows.contains(ToastOperator.flowOf(event))) {
      output.collect(TO_TOAST_STORE, record);
    } else {
      KeyGroups.spread(record, output);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    repeats.beginBatch();
  }

  private void askForCheckpoint() {
    coordinator.sendEventToCoordinator(new BacklogCoordinator.CheckpointRequest());
  }

  /** A poll, a scan or a Delta commit is one version, which need not wait for the interval. */
  private static boolean endsPass(SourceProgress progress) {
    return !progress.inTransaction()
        && progress.notices().stream().anyMatch(SourceProgress.PassEnd.class::isInstance);
  }

  private void noteRead(int flow, Position position) {
    inTable = position.isInTable();
    loading = position.kind() == Position.Kind.LOAD;
    if (inTable && flow != lastFlow) {
      lastFlow = flow;
      backlog.nextTable(System.nanoTime());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
  private void reportIn(long millis) {
    ProcessingTimeService timers = getProcessingTimeService();
    timers.registerTimer(timers.getCurrentProcessingTime() + millis, time -> report());
  }

  private void report() {
    long now = System.nanoTime();
    if (busy
        || Arrays.stream(getContainingTask().getEnvironment().getAllWriters())
            .anyMatch(writer -> !writer.isAvailable())) {
      backlog.busy(inTable, now);
    } else if (loading) {
      // The chunks have probably ended, and the log is read only after a checkpoint.
      loading = false;
      askForCheckpoint();
    }
    busy = false;
    Backlog.State state = backlog.state(now);
    BacklogCoordinator.Report report = new BacklogCoordinator.Report(state, hasProgress);
    if (!report.equals(reported)) {
      reported = report;
      coordinator.sendEventToCoordinator(report);
    }
    reportIn(state == Backlog.State.CAUGHT_UP ? CAUGHT_UP_TICK_MILLIS : TICK_MILLIS);
  }

  public static final class Factory extends AbstractStreamOperatorFactory<Event>
      implements OneInputStreamOperatorFactory<Event, Event>, CoordinatedOperatorFactory<Event> {
    private static final long serialVersionUID = 1L;

    private final int source;
    private final long run;
    private final @Nullable SourceContext toast;

    /** {@code toast} is the context of the {@link ToastOperator}, if there is one. */
    public Factory(int source, long run, @Nullable SourceContext toast) {
      this.toast = toast;
      this.source = source;
      this.run = run;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature.
    public <T extends StreamOperator<Event>> T createStreamOperator(
        StreamOperatorParameters<Event> parameters) {
      return (T) new RouteOperator(parameters, source, run, toast);
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID operator) {
      return new StatelessCoordinator.Factory(operator, BacklogCoordinator::new);
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature.
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
      return RouteOperator.class;
    }
  }
}
