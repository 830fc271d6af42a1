package dev.baleen.job;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.Database;
import dev.baleen.merge.Outcome;
import dev.baleen.merge.Rule;
import dev.baleen.merge.Truncations;
import dev.baleen.model.Change;
import dev.baleen.model.Counts;
import dev.baleen.model.Event;
import dev.baleen.model.Key;
import dev.baleen.model.Keys;
import dev.baleen.model.Position;
import dev.baleen.model.Reject;
import dev.baleen.model.RejectRow;
import dev.baleen.model.Target;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.Failures;
import dev.baleen.target.Merged;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Gives each change and its key's state to the flow's rule, and emits what to write. */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState and open first.
final class MergeOperator extends AbstractStreamOperator<Merged>
    implements OneInputStreamOperator<Event, Merged> {
  private static final long serialVersionUID = 1L;

  private record Route(Flow flow, Rule rule, Truncations truncations, FutureWatch future) {}

  private final Plan plan;
  private final Set<Integer> adopting;
  private transient boolean restored;
  private transient Map<Integer, Route> routes;
  private transient KeyedMemory memory;
  private transient KeyGroupRange groups;
  private transient ListState<Truncations.Entry> storedTruncations;

  /** The ids are those of the targets that had rows when the epoch began. */
  MergeOperator(Plan plan, Set<Integer> adopting) {
    this.plan = plan;
    this.adopting = adopting;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    restored = context.isRestored();
    memory = new KeyedMemory(context.getKeyedStateStore());
    storedTruncations =
        context
            .getKeyedStateStore()
            .getListState(
                new ListStateDescriptor<>("truncations", Formats.TRUNCATION.serializer()));
  }

  @Override
  public void open() throws Exception {
    var task = getRuntimeContext().getTaskInfo();
    groups =
        KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
            Graph.MAX_PARALLELISM,
            task.getNumberOfParallelSubtasks(),
            task.getIndexOfThisSubtask());
    Map<Integer, Truncations> byTarget = new HashMap<>();
    Function<Integer, Truncations> truncations =
        target -> byTarget.computeIfAbsent(target, unused -> new Truncations());
    setCurrentKey(ownKey());
    storedTruncations.get().forEach(entry -> truncations.apply(entry.target()).add(entry));
    routes =
        plan.byFlow(
            flow -> {
              Truncations ofTarget = truncations.apply(flow.target().id());
              return new Route(
                  flow,
                  Rule.of(flow.target(), flow.sequenceBy(), ofTarget),
                  ofTarget,
                  new FutureWatch(flow));
            });
    if (!restored) {
      plan.targets().stream()
          .filter(target -> target.keepsHistory() && adopting.contains(target.id()))
          .forEach(this::adoptHistory);
    }
  }

  /** Of the copies of a change of all keys, the one that this subtask acts on. It comes first. */
  private Key ownKey() {
    return KeyGroups.keys().get(groups.getStartKeyGroup());
  }

  /** Fresh state starts from the history in the target, so that a resync continues it. */
  private void adoptHistory(Target target) {
    Rule rule = route(plan.flowsInto(target).get(0).id()).rule();
    Keys keys = new Keys(target);
    Failures.run(
        () -> {
          try (Database database = Database.open(plan.target(), "adopt")) {
            database
                .catalog()
                .forEachRow(
                    target,
                    row -> {
                      Key key = keys.of(row);
                      if (groups.contains(
                          KeyGroupRangeAssignment.assignToKeyGroup(key, Graph.MAX_PARALLELISM))) {
                        setCurrentKey(key);
                        rule.adopt(memory, row);
                      }
                    });
          }
        });
  }

  @Override
  public void processElement(StreamRecord<Event> record) throws Exception {
    if (record.getValue() instanceof Reject reject) {
      Flow flow = route(reject.flow()).flow();
      emit(
          new Merged(
              flow.id(), Counts.REJECTED, false, List.of(), Rejects.badEvent(flow, reject), null));
    } else if (record.getValue() instanceof Change change) {
      if (change.operation().concernsAllKeys()) {
        mergeWithAllKeys(route(change.flow()), change);
      } else {
        merge(route(change.flow()), change);
      }
    }
  }

  private void merge(Route route, Change change) {
    Outcome outcome = route.rule().merge(memory, change);
    Counts counts = outcome.verdict().count();
    Position rival = outcome.rival();
    // A source's own order can give one position to several changes, of which the last counts.
    RejectRow conflict =
        rival == null || route.flow().sequenceBy().isEmpty()
            ? null
            : Failures.get(() -> Rejects.conflict(route.flow(), change, rival));
    emit(
        new Merged(
            change.flow(),
            conflict == null ? counts : counts.plus(Counts.CONFLICT),
            outcome.late(),
            outcome.writes(),
            conflict,
            route.future().check(change)));
  }

  private void mergeWithAllKeys(Route route, Change change) throws Exception {
    Target target = route.flow().target();
    boolean truncate = change.operation() == Change.Operation.TRUNCATE;
    Truncations.Entry entry =
        change.sequence().isNone()
            ? null
            : Truncations.Entry.of(change, target, route.flow().sequenceBy());
    if (entry != null) {
      remember(entry);
    }
    if (!change.key().equals(ownKey())) {
      return;
    }
    boolean stale = !target.keepsHistory() && route.truncations().blocks(change.sequence());
    boolean acts =
        truncate
            ? !stale && (entry == null || route.truncations().add(entry))
            : adopting.contains(target.id());
    if (acts) {
      int id = target.id();
      try (Stream<Key> keys =
          this.<Key>getKeyedStateBackend()
              .getKeys(KeyedMemory.stateName(route.rule().part()), VoidNamespace.INSTANCE)) {

        keys.filter(key -> key.target() == id)
            .forEach(key -> mergeQuietly(route, change.withKey(key)));
      }
    }
    if (truncate && groups.getStartKeyGroup() == 0) {
      emit(
          new Merged(
              change.flow(),
              acts ? Counts.APPLIED : stale ? Counts.STALE : Counts.UNCHANGED,
              false,
              List.of(),
              null,
              route.future().check(change)));
    }
  }

  private void remember(Truncations.Entry entry) throws Exception {
    for (Truncations.Entry known : storedTruncations.get()) {
      if (known.target() == entry.target() && known.sequence().equals(entry.sequence())) {
        return;
      }
    }
    storedTruncations.add(entry);
  }

  private void mergeQuietly(Route route, Change change) {
    setCurrentKey(change.key());
    List<Change> writes = route.rule().merge(memory, change).writes();
    if (!writes.isEmpty()) {
      emit(new Merged(change.flow(), Counts.NONE, false, writes, null, null));
    }
  }

  private void emit(Merged merged) {
    output.collect(new StreamRecord<>(merged));
  }

  private Route route(int flow) {
    return requireNonNull(routes.get(flow));
  }
}
