package dev.baleen.source.tables;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.Database;
import dev.baleen.database.source.Activity;
import dev.baleen.database.source.CursorColumn;
import dev.baleen.database.source.SourceDialect;
import dev.baleen.database.source.SourceTable;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Endpoint;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Position;
import dev.baleen.model.error.Texts;
import dev.baleen.model.event.Origin;
import dev.baleen.model.event.SourceProgress;
import dev.baleen.model.reload.ReloadRequest;
import dev.baleen.pipeline.SourceSpec;
import dev.baleen.pipeline.plan.Flow;
import dev.baleen.source.SchemaWatch;
import dev.baleen.source.SourceContext;
import dev.baleen.source.SourceTables;
import dev.baleen.source.tables.TablesState.Stage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Runs the first load of a source's tables, and then one round at a time. A round is a poll or a
 * scan of every flow, with the checks of the schema and the server around it.
 */
final class Rounds {
  /** A daily cron job starts a little early on some days, and must still find deletes on each. */
  private static final int SLACK_PERCENT = 1;

  /** Each version stores the text of the cursors, which is only there to be read by people. */
  private static final int SHOWN_CURSORS = 50;

  private final SourceContext context;
  private final Endpoint endpoint;
  private final boolean polled;
  private final boolean linked;
  private final Database database;
  private final Emitter emitter;
  private final TableScans scans;
  private final RoundReloads reloads;
  private final List<Flow> flows;
  private final Optional<PollWatch> watch;
  private final AlteredTables altered;
  private final Map<Integer, Poller> pollers = new HashMap<>();
  private boolean isFirstRound = true;

  Rounds(
      SourceSpec.Tables spec,
      SourceContext context,
      Database database,
      Emitter emitter,
      RoundReloads reloads) {
    this.reloads = reloads;
    this.context = context;
    this.database = database;
    this.emitter = emitter;
    polled = spec.type() == SourceSpec.Type.POLL;
    linked = context.linked();
    flows = context.plan().withoutHeld().flows();
    watch = polled ? Optional.of(new PollWatch(database, emitter, flows)) : Optional.empty();
    altered = new AlteredTables(database, flows);
    watch.ifPresent(PollWatch::checkServer);
    checkColumns();
    if (polled) {
      for (Flow flow : flows) {
        CursorColumn cursor =
            flow.alone(() -> table(flow).cursor(flow.source().reading().cursor()));
        pollers.put(flow.id(), new Poller(flow, cursor, context.plan().zone()));
      }
    }
    endpoint = spec.endpoint();
    scans = new TableScans(spec, context, database, emitter, pollers);
  }

  private SourceTable table(Flow flow) {
    return SourceTables.open(database, flow);
  }

  private Poller poller(Flow flow) {
    return requireNonNull(pollers.get(flow.id()));
  }

  private void checkColumns() {
    altered.check(changed -> SchemaWatch.check(database, context, changed));
  }

  /** Runs a round. If a command waits for it, it skips nothing, not even the search for deletes. */
  void next(Instant now, boolean awaited) throws InterruptedException {
    try {
      round(now, awaited);
    } catch (BaleenException e) {
      throw explain(e);
    }
  }

  /** Emits a chunk of a reload, and returns false if there is none to read. */
  boolean reload() {
    try {
      return reloads.next(
          flow ->
              Optional.ofNullable(pollers.get(flow.id()))
                  .map(Poller::clock)
                  .filter(clock -> Pass.isTimed(flow, clock)));
    } catch (BaleenException e) {
      throw explain(e);
    }
  }

  /** A table that changes just after its check can give a value that only its new type holds. */
  private BaleenException explain(BaleenException failure) {
    if (failure.code() == ErrorCode.BAD_EVENT) {
      SchemaWatch.restartIfChanged(endpoint, context);
    }
    return SchemaWatch.explain(failure, endpoint, context);
  }

  private void round(Instant now, boolean awaited) throws InterruptedException {
    watch.ifPresent(pollWatch -> requestReloads(pollWatch, now));
    // The chunks of a reload are from different moments. Only a round after them is from one.
    boolean reloadsGoOn = reloads.holdCommits();
    if (reloadsGoOn) {
      emitter.holdCommits(true);
    }
    Stage stage = emitter.state().stage();
    // Foreign keys in the target hold only if the last pass reads all tables in one snapshot. So
    // linked tables that are scanned get no chunked load, and begin with an ordinary scan.
    boolean needsLoad = (stage == Stage.NEW || stage == Stage.LOADING) && (polled || !linked);
    boolean loadIsWholeRound = needsLoad && stage == Stage.NEW && !polled;
    if (needsLoad) {
      load(now, loadIsWholeRound);
    }
    if (!loadIsWholeRound) {
      checkColumns();
      emitter.beginPass(false);
      if (polled) {
        poll(now, awaited);
      } else {
        scan(now);
      }
    }
    checkColumns();
    watch.ifPresent(PollWatch::checkServer);
    if (!polled) {
      flows.forEach(
          flow ->
              emitter.addNotice(new SourceProgress.PassEnd(flow.id(), table(flow).rows(), null)));
      emitter.setCursor(Long.toString(emitter.state().pass()), now);
    }
    emitter.reportCaughtUp(now);
    emitter.holdCommits(reloadsGoOn);
    emitter.endPass();
    isFirstRound = false;
  }

  /**
   * Has the tables reloaded that are new, or whose values may have changed without a cursor showing
   * it. Their polls start afresh from now.
   */
  private void requestReloads(PollWatch changes, Instant now) {
    List<ReloadRequest> rewritten = changes.restamp(now);
    Map<Integer, PollState> polls = emitter.state().polls();
    List<Flow> due =
        flows.stream()
            .filter(
                flow ->
                    !polls.containsKey(flow.id())
                        || emitter.state().poll(flow.id()).loads() < flow.loads())
            .toList();
    if (emitter.state().stage() == Stage.NEW) {
      return;
    }
    // A request supersedes the one before it, so those that may remove rows come last.
    List<ReloadRequest> requests = new ArrayList<>(rewritten);
    for (Flow flow : due) {
      requests.add(
          flow.reload(
              polls.containsKey(flow.id()) ? "its columns have changed" : "its flow is new"));
    }
    requests.addAll(reloadsForComparisons());
    requests.sort(
        Comparator.comparing(
            request -> request.missingRows() == ReloadRequest.MissingRows.AS_TRUNCATED));
    Set<Integer> unloadable =
        rewritten.stream().map(ReloadRequest::flow).collect(Collectors.toSet());
    emitter.update(
        state ->
            state.withChunks(
                state.chunks().stream()
                    .filter(chunk -> !unloadable.contains(chunk.flow()))
                    .toList()));
    if (!due.isEmpty()) {
      beginPolls(due, now);
    }
    reloads.request(requests);
  }

  /**
   * A flow that has gained {@code find_deletes_every} needs all its keys in state. The requests
   * must be made before any further event is emitted.
   */
  private List<ReloadRequest> reloadsForComparisons() {
    Set<Integer> stateless = new HashSet<>(emitter.state().stateless());
    List<ReloadRequest> requests = new ArrayList<>();
    for (Flow flow : flows) {
      if (flow.source().reading().compares() && stateless.remove(flow.id())) {
        requests.add(
            ReloadRequest.of(
                flow.id(),
                "keys " + context.run(),
                "it now looks for deletes",
                flow.missingRows()));
      }
    }
    emitter.update(state -> state.withStateless(stateless));
    return requests;
  }

  private void beginPolls(List<Flow> fresh, Instant now) {
    Activity activity = takeHighMarks(now);
    updatePolls(fresh, flow -> poller(flow).begin(activity));
  }

  /** The state is copied for each update, so all flows share one. */
  private void updatePolls(List<Flow> some, Function<Flow, PollState> next) {
    Map<Integer, PollState> polls = context.plan().withFlows(some).byFlow(next);
    emitter.update(state -> state.withPolls(polls));
  }

  private void load(Instant now, boolean lastPass) throws InterruptedException {
    if (polled && emitter.state().stage() == Stage.NEW) {
      beginPolls(flows, now);
    }
    // A scan reads a held table in full when it resumes, but a poll would not.
    reloads.request(
        context.plan().flows().stream()
            .filter(flow -> polled && flow.isHeld())
            .map(flow -> flow.restOfFirstLoad(context.run()))
            .toList());
    scans.load(reloads.others(), now);
    if (!lastPass) {
      watch.ifPresent(PollWatch::checkServer);
      emitter.update(state -> state.at(Stage.LOADED));
      emitter.endPass();
    }
  }

  private Activity takeHighMarks(Instant now) {
    flows.forEach(flow -> flow.runAlone(() -> poller(flow).takeHighMark(now)));
    return SourceDialect.of(database).activity();
  }

  private void scan(Instant now) throws InterruptedException {
    if (linked) {
      database.beginSnapshotOfTables();
    }
    scans.compare(reloads.others(), Pass.Scope.ROWS, now);
    if (linked) {
      database.endSnapshot();
    }
  }

  private void poll(Instant now, boolean awaited) throws InterruptedException {
    Activity activity = takeHighMarks(now);
    emitter.update(TablesState::nextPass);
    database.beginSnapshotOfTables();
    watch.ifPresent(PollWatch::checkServer);
    updatePolls(flows, flow -> flow.alone(() -> poll(flow, activity, awaited || isFirstRound)));
    database.checkSnapshot();
    showCursors(now);
    List<Flow> due =
        reloads.others().stream().filter(flow -> isDueForDeletes(flow, now, awaited)).toList();
    if (!linked) {
      database.endSnapshot();
      if (!due.isEmpty()) {
        emitter.endPass();
        emitter.beginPass(false);
      }
    }
    if (!due.isEmpty()) {
      scans.compare(due, Pass.Scope.KEYS, now);
      updatePolls(due, flow -> emitter.state().poll(flow.id()).compared(now));
    }
    if (linked) {
      database.endSnapshot();
    }
  }

  private PollState poll(Flow flow, Activity activity, boolean thorough) {
    TablesState state = emitter.state();
    long number = state.pass();
    Origin origin =
        new Origin(
            new Position(Position.Kind.POLL, "", number, 0),
            null,
            new Origin.Transaction(number, activity.now()),
            TableScans.mayRepeatKeys(flow) ? new Origin.Comparison(number, state.since()) : null);
    Pass pass = new Pass(flow, Pass.Scope.ROWS, origin, poller(flow).clock());
    AtomicLong read = new AtomicLong();
    PollState last = state.poll(flow.id());
    PollState next =
        poller(flow)
            .poll(
                last,
                activity,
                thorough,
                page -> {
                  long rows = pass.drain(page, (events, row) -> emitter.put(events));
                  read.addAndGet(rows);
                  return rows;
                });

    if (read.get() > 0
        || state.stage() != Stage.FOLLOWING
        || !Objects.equals(last.warning(), next.warning())) {
      emitter.addNotice(new SourceProgress.PassEnd(flow.id(), table(flow).rows(), next.warning()));
    }
    database.endTable();
    return next;
  }

  private void showCursors(Instant now) {
    StringJoiner shown = new StringJoiner("; ");
    List<Instant> times = new ArrayList<>();
    for (Flow flow : flows) {
      database.endTable();
      poller(flow)
          .shownCursor(now)
          .ifPresent(
              value -> {
                if (times.size() < SHOWN_CURSORS) {
                  shown.add(flows.size() == 1 ? value : flow.target().name() + "=" + value);
                }
                times.add(poller(flow).clock().changedAt(value, now));
              });
    }
    if (times.size() > SHOWN_CURSORS) {
      shown.add("and " + Texts.count(times.size() - SHOWN_CURSORS) + " more");
    }
    emitter.setCursor(shown.toString(), times.isEmpty() ? null : Collections.max(times));
  }

  private boolean isDueForDeletes(Flow flow, Instant now, boolean awaited) {
    Duration every = flow.source().reading().findDeletesEvery();
    if (every == null) {
      return false;
    }
    Duration interval = every.multipliedBy(100 - SLACK_PERCENT).dividedBy(100);
    return awaited || !emitter.state().poll(flow.id()).comparedAt().plus(interval).isAfter(now);
  }
}
