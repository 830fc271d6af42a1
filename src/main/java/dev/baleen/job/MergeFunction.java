package dev.baleen.job;

import static java.util.Objects.requireNonNull;

import dev.baleen.merge.Newest;
import dev.baleen.merge.Scd1;
import dev.baleen.merge.Verdict;
import dev.baleen.model.Change;
import dev.baleen.model.Counts;
import dev.baleen.model.Event;
import dev.baleen.model.Key;
import dev.baleen.model.Position;
import dev.baleen.model.Reject;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.Failures;
import dev.baleen.target.Merged;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Loads a key's state, calls the merge rule, stores the result and emits what to write. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class MergeFunction extends KeyedProcessFunction<Key, Event, Merged> {
  private static final long serialVersionUID = 1L;

  private record Route(Flow flow, Scd1 rule) {}

  private final Plan plan;
  private transient Map<Integer, Route> routes;
  private transient ValueState<Newest> newest;

  MergeFunction(Plan plan) {
    this.plan = plan;
  }

  @Override
  public void open(OpenContext context) {
    routes = plan.byFlow(flow -> new Route(flow, new Scd1(flow.target())));
    newest =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("newest", Formats.NEWEST.serializer()));
  }

  @Override
  public void processElement(Event event, Context context, Collector<Merged> output)
      throws IOException {
    if (event instanceof Change change) {
      output.collect(merge(change));
    } else if (event instanceof Reject reject) {
      Flow flow = route(reject.flow()).flow();
      output.collect(new Merged(flow.id(), Counts.REJECTED, null, Rejects.badEvent(flow, reject)));
    }
  }

  private Merged merge(Change change) throws IOException {
    Route route = route(change.flow());
    Newest stored = newest.value();
    Scd1.Outcome outcome = route.rule().merge(stored, change);
    if (outcome.newest() == null) {
      newest.clear();
    } else if (!outcome.newest().equals(stored)) {
      newest.update(outcome.newest());
    }
    Counts counts = outcome.verdict().count();
    Change write = outcome.verdict() == Verdict.APPLIED ? change : null;
    Position rival = outcome.rival();
    return rival == null
        ? new Merged(change.flow(), counts, write, null)
        : new Merged(
            change.flow(),
            counts.plus(Counts.CONFLICT),
            write,
            Failures.get(() -> Rejects.conflict(route.flow(), change, rival)));
  }

  private Route route(int flow) {
    return requireNonNull(routes.get(flow));
  }
}
