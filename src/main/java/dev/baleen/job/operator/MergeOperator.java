package dev.baleen.job.operator;

import static java.util.Objects.requireNonNull;

import dev.baleen.job.state.FlinkKeyState;
import dev.baleen.merge.state.Truncations;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Key;
import dev.baleen.model.Row;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.Change.Operation;
import dev.baleen.model.event.Event;
import dev.baleen.model.event.EventCounts;
import dev.baleen.model.event.RejectedEvent;
import dev.baleen.pipeline.plan.Plan;
import dev.baleen.source.Failures;
import dev.baleen.target.Run;
import dev.baleen.target.metadata.ErasureStore;
import dev.baleen.target.stage.MergedEvent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gives each change and its key's state to the flow's merge function, and emits what to write. A
 * change of all keys arrives once for each key group, and goes to {@link Truncates} or {@link
 * Comparisons}.
 */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState and open first.
public final class MergeOperator extends AbstractStreamOperator<MergedEvent>
    implements OneInputStreamOperator<Event, MergedEvent> {
  private static final long serialVersionUID = 1L;

  private final TargetReader target;
  private final StoredRows storedRows;

  /** The targets that have state, in a savepoint from before there were generations. */
  private transient ListState<Integer> storedTargets;

  /**
   * Each entry has a target's id in its upper half, and the generation of its state in the lower.
   */
  private transient ListState<Long> storedGenerations;

  /** The {@linkplain DeleteExpiry.Rule#text rules} under which tombstones have got their timers. */
  private transient ListState<String> storedExpiries;

  private transient @Nullable DeleteExpiry expiry;

  /** The number of the last erasure that has been applied to the state. */
  private transient ListState<Long> storedErasure;

  /** The erasures' revision when this attempt read them, until its first checkpoint. */
  private transient @Nullable Long erasureRevision;

  private transient StatelessLoads statelessLoads;
  private transient FlinkKeyState state;
  private transient Truncates truncates;
  private transient Comparisons comparisons;
  private transient Map<Integer, FlowMerge> byFlow;

  public MergeOperator(Plan plan, Run run) {
    this(plan, run, StoredRows.UNREAD);
  }

  public MergeOperator(Plan plan, Run run, StoredRows storedRows) {
    this(new TargetReader.Connecting(plan, run), storedRows);
  }

  MergeOperator(TargetReader target) {
    this(target, StoredRows.UNREAD);
  }

  private MergeOperator(TargetReader target, StoredRows storedRows) {
    this.storedRows = storedRows;
    this.target = target;
  }

  /** The key to partition by. A bad event has none, so its flow's id stands in. */
  public static Key keyOf(Event event) {
    return event instanceof Change change
        ? change.key()
        : new Key(((RejectedEvent) event).flow(), Row.EMPTY);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    storedTargets =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("targets", IntSerializer.INSTANCE));
    storedGenerations =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("generations", LongSerializer.INSTANCE));
    storedExpiries =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("expiries", StringSerializer.INSTANCE));
    storedErasure =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("erasure", LongSerializer.INSTANCE));
    statelessLoads = new StatelessLoads(context.getOperatorStateStore());
    KeyedStateStore store = context.getKeyedStateStore();
    long cacheBytes = 2 * HeapShare.bytes(getContainingTask());
    state = new FlinkKeyState(store, getKeyedStateBackend(), cacheBytes, !context.isRestored());
    truncates = new Truncates(store, state, this::emitTruncated);
    comparisons = new Comparisons(state, this::emit);
  }

  @Override
  public void open() throws Exception {
    erasureRevision = Failures.get(target::erasureRevision);
    Plan plan = Failures.get(target::currentPlan);
    Set<Integer> withState = forgetUnusableState(plan);
    statelessLoads.retain(plan, withState);
    Map<Integer, Truncations> byTarget = truncates.restore(plan);
    byFlow =
        plan.byFlow(
            flow ->
                FlowMerge.of(
                    flow, requireNonNull(byTarget.get(flow.target().id())), statelessLoads));
    boolean erased = applyErasures(plan, withState);
    startExpiry(erased);
    Set<Integer> adopting = Failures.get(target::adopting);
    for (TargetTable table : plan.targets()) {
      if (!withState.contains(table.id()) && adopting.contains(table.id())) {
        FlowMerge merge = mergeOf(plan.flowsInto(table).get(0).id());
        Adoption adoption = new Adoption(target, state);
        if (plan.adoptsIntoState(table)) {
          Failures.run(() -> adoption.adopt(table, merge.function()));
        } else if (storedRows != StoredRows.UNREAD) {
          Failures.run(() -> adoption.replay(merge.flow(), merge.function(), storedRows));
        }
      }
    }
  }

  /** {@code erased} says that an erasure has just changed the state. */
  private void startExpiry(boolean erased) throws Exception {
    List<DeleteExpiry.Rule> rules =
        byFlow.values().stream()
            .collect(Collectors.groupingBy(merge -> merge.flow().target().id()))
            .values()
            .stream()
            .flatMap(merges -> DeleteExpiry.Rule.of(merges).stream())
            .toList();
    Set<String> earlier = new HashSet<>();
    storedExpiries.get().forEach(earlier::add);
    List<String> present = rules.stream().map(DeleteExpiry.Rule::text).toList();
    storedExpiries.update(present);
    if (!rules.isEmpty() || !earlier.isEmpty()) {
      expiry =
          new DeleteExpiry(
              rules,
              requireNonNull(getKeyedStateStore()),
              state,
              target,
              getProcessingTimeService()::getCurrentProcessingTime,
              owner ->
                  getInternalTimerService(
                      "delete expiry", VoidNamespaceSerializer.INSTANCE, owner));
      if (erased || !present.containsAll(earlier)) {
        expiry.prune();
      }
      expiry.adopt(earlier);
    }
  }

  /** Returns whether there was a new one. */
  private boolean applyErasures(Plan plan, Set<Integer> withState) throws Exception {
    long applied = 0;
    for (long number : storedErasure.get()) {
      applied = number; // All subtasks of a checkpoint have stored the same.
    }
    for (int table : withState) {
      FlowMerge merge = mergeOf(plan.flowsInto(table).get(0).id());
      merge.erasures().clean(state, merge.function().part(), applied);
    }
    long latest =
        plan.flows().stream().mapToLong(flow -> flow.policy().erasures().latest()).max().orElse(0);
    storedErasure.update(List.of(latest));
    return latest > applied;
  }

  /**
   * Discards the state of targets that have begun a new generation, and of removed ones, where it
   * would mislead a later flow into a table of the same name. Returns the targets that keep theirs.
   */
  private Set<Integer> forgetUnusableState(Plan plan) throws Exception {
    Map<Integer, Long> stored = new HashMap<>();
    storedTargets.get().forEach(id -> stored.put(id, 0L));
    storedGenerations
        .get()
        .forEach(entry -> stored.put((int) (entry >> Integer.SIZE), entry & 0xFFFFFFFFL));
    List<TargetTable> targets = plan.targets();
    storedTargets.clear();
    storedGenerations.update(
        targets.stream()
            .map(table -> (long) table.id() << Integer.SIZE | plan.generation(table))
            .toList());
    Set<Integer> usable =
        targets.stream()
            .filter(table -> stored.getOrDefault(table.id(), -1L) >= plan.generation(table))
            .map(TargetTable::id)
            .collect(Collectors.toSet());
    stored.keySet().removeAll(usable);
    if (!stored.isEmpty()) {
      state.forget(stored.keySet());
      truncates.forget(stored.keySet());
    }
    return usable;
  }

  @Override
  public void processElement(StreamRecord<Event> record) throws Exception {
    if (record.getValue() instanceof RejectedEvent reject) {
      emit(Rejects.badEvent(mergeOf(reject.flow()).flow(), reject));
    } else if (record.getValue() instanceof Change change) {
      try {
        process(mergeOf(change.flow()), change);
      } catch (BaleenException e) {
        throw Failures.forFlink(e, target::isolate);
      }
    }
  }

  private void process(FlowMerge merge, Change change) throws Exception {
    if (change.operation() != Operation.END_COMPARISON) {
      comparisons.finishBefore(change);
    }
    switch (change.operation()) {
      case UPSERT, INSERT, LOADED, DELETE, REMOVE, FILTERED, SOFT_DELETE -> {
        emit(merge.erasures().merge(change, kept -> merge.merge(state, kept)));
        merged(change.key());
      }
      case LOADED_PAGE -> merge.loadPage(change).forEach(this::emit);
      case OUTDATED -> emit(MergedEvent.of(change.flow(), EventCounts.STALE, List.of()));
      case IGNORED -> emit(MergedEvent.of(change.flow(), EventCounts.UNCHANGED, List.of()));
      case PRESENT -> {
        if (!merge.erasures().removes(change.key())) {
          merge.present(state, change);
        }
      }
      case END_COMPARISON -> comparisons.end(merge, change);
      case TRUNCATE -> truncates.truncate(merge, change);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    // The committer notices every later erasure, but it may have started after this subtask.
    if (erasureRevision != null && !erasureRevision.equals(Failures.get(target::erasureRevision))) {
      throw ErasureStore.restart();
    }
    erasureRevision = null;
    comparisons.removeUnseen();
    if (expiry != null) {
      expiry.advance(getTimeServiceManager().orElseThrow());
    }
    state.flush();
    statelessLoads.snapshot();
  }

  /** Only {@link DeleteExpiry} advances the timers, so the watermark at the end fires none. */
  @Override
  public void processWatermark(Watermark watermark) {
    output.emitWatermark(watermark);
  }

  private void merged(Key key) {
    if (expiry != null) {
      try {
        expiry.merged(key);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** A truncate leaves a tombstone in each key of partial updates that it deletes. */
  private void emitTruncated(MergedEvent result) {
    emit(result);
    result.writes().forEach(write -> merged(write.key()));
  }

  private void emit(MergedEvent merged) {
    output.collect(new StreamRecord<>(merged));
  }

  private FlowMerge mergeOf(int flow) {
    return requireNonNull(byFlow.get(flow));
  }
}
