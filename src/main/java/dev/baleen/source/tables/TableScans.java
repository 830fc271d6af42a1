package dev.baleen.source.tables;

import dev.baleen.database.Database;
import dev.baleen.model.Position;
import dev.baleen.model.event.LoadPage;
import dev.baleen.model.event.Origin;
import dev.baleen.pipeline.SourceSpec;
import dev.baleen.pipeline.plan.Flow;
import dev.baleen.source.SourceContext;
import dev.baleen.source.SourceTables;
import dev.baleen.source.tables.TablesState.Stage;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Reads whole tables in chunks, for a first load, a scan or a search for deleted keys.
 *
 * <p>A comparison that is cut short starts again, as the table may have been mended meanwhile. Only
 * a first load resumes.
 */
final class TableScans {
  private static final int MIN_THREADS = 2;

  private final SourceSpec.Tables spec;
  private final SourceContext context;
  private final Database database;
  private final Emitter emitter;
  private final Map<Integer, Poller> pollers;

  TableScans(
      SourceSpec.Tables spec,
      SourceContext context,
      Database database,
      Emitter emitter,
      Map<Integer, Poller> pollers) {
    this.spec = spec;
    this.context = context;
    this.database = database;
    this.emitter = emitter;
    this.pollers = pollers;
  }

  /** Whether a mirror's key can occur twice in one pass, which must then be found as a conflict. */
  static boolean mayRepeatKeys(Flow flow) {
    return flow.merge().mirrored() && !flow.hasUniqueKeys();
  }

  void load(List<Flow> flows, Instant now) throws InterruptedException {
    emitter.update(TablesState::nextPass);
    TablesState state = emitter.state();
    Map<Integer, List<Chunk>> unread =
        state.chunks().stream().collect(Collectors.groupingBy(Chunk::flow));
    List<Chunk> chunks = new ArrayList<>();
    for (Flow flow : flows) {
      List<Chunk> left = unread.getOrDefault(flow.id(), List.of());
      boolean resumes =
          state.stage() == Stage.LOADING
              && (left.isEmpty() || !flow.source().schema().locator().isEmpty());
      chunks.addAll(resumes ? left : plan(flow));
    }
    Set<Integer> stateless = new HashSet<>(state.stateless());
    chunks.stream().filter(this::skipsState).forEach(chunk -> stateless.add(chunk.flow()));
    emitter.update(
        current -> current.withChunks(chunks).withStateless(stateless).at(Stage.LOADING));
    emitter.beginPass(true);
    BiFunction<Flow, Long, Pass> passes =
        (flow, number) -> pass(flow, Pass.Scope.FIRST_LOAD, number, now, mayRepeatKeys(flow));
    readAll(
        new ChunkWorkers(
            spec.chunkRows(),
            chunk -> passes.apply(context.plan().flow(chunk.flow()), chunk.pass()),
            (events, chunk, rest) ->
                emitter.put(skipsState(chunk) ? LoadPage.gather(events) : events, chunk, rest)),
        chunks);
  }

  /** A table of one chunk would gain too little. */
  private boolean skipsState(Chunk chunk) {
    return context.plan().flow(chunk.flow()).loadsWithoutState()
        && (chunk.after() != null || chunk.upTo() != null);
  }

  /** Compares whole tables. If foreign keys link the targets, it reads in the caller's snapshot. */
  void compare(List<Flow> flows, Pass.Scope scope, Instant now) throws InterruptedException {
    emitter.update(TablesState::nextPass);
    long number = emitter.state().pass();
    Function<Flow, Pass> passes = flow -> pass(flow, scope, number, now, flow.merge().mirrored());
    List<Chunk> chunks = flows.stream().flatMap(flow -> plan(flow).stream()).toList();
    ChunkWorkers workers =
        new ChunkWorkers(
            spec.chunkRows(),
            chunk -> passes.apply(context.plan().flow(chunk.flow())),
            (events, chunk, rest) -> emitter.put(events));
    if (context.linked()) {
      workers.read(new ArrayDeque<>(chunks), database);
      database.checkSnapshot();
    } else {
      readAll(workers, chunks);
    }
    flows.stream()
        .filter(each -> each.merge().mirrored())
        .forEach(flow -> emitter.addComparisonEnd(passes.apply(flow).end()));
  }

  List<Chunk> plan(Flow flow) {
    database.endTable();
    return flow.alone(
        () ->
            Chunk.plan(
                flow, SourceTables.open(database, flow), emitter.state().pass(), spec.chunkRows()));
  }

  private void readAll(ChunkWorkers workers, List<Chunk> chunks) throws InterruptedException {
    workers.readAll(
        chunks, Math.max(MIN_THREADS, context.parallelism()), () -> TablesFetcher.connect(spec));
  }

  /** All attempts at one pass over rows share a transaction id, so in SCD2 the last one wins. */
  private Pass pass(
      Flow flow, Pass.Scope scope, long number, Instant now, boolean recordsSeenKeys) {
    long since = emitter.state().since();
    Poller poller = pollers.get(flow.id());
    Origin origin =
        new Origin(
            new Position(poller == null ? Position.Kind.SCAN : Position.Kind.POLL, "", number, 0),
            null,
            new Origin.Transaction(scope != Pass.Scope.KEYS ? since : number, now),
            recordsSeenKeys ? new Origin.Comparison(number, since) : null);
    return new Pass(flow, scope, origin, poller == null ? null : poller.clock());
  }
}
