package dev.baleen.job;

import dev.baleen.model.TargetTable;
import dev.baleen.model.reload.ReloadRequest;
import dev.baleen.model.reload.ResumePoint;
import dev.baleen.pipeline.plan.Flow;
import dev.baleen.pipeline.plan.Plan;
import dev.baleen.pipeline.plan.SchemaHistory;
import dev.baleen.source.Estimates;
import dev.baleen.source.PipelineSources;
import dev.baleen.source.SourceConnector;
import dev.baleen.target.metadata.KnownFlows;
import dev.baleen.target.metadata.MetadataStore;
import dev.baleen.target.metadata.PipelineLifecycle;
import dev.baleen.target.metadata.row.FlowRow;
import dev.baleen.target.metadata.row.PipelineRow;
import dev.baleen.target.metadata.row.SkippedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Gives a run's flows their place in the source and the target: all of them for a new epoch, and
 * otherwise those that the pipeline file has added or changed.
 */
record FlowStart(
    Plan plan,
    PipelineSources sources,
    MetadataStore store,
    PipelineLifecycle lifecycle,
    long run,
    Consumer<String> messages) {

  void beginEpoch(boolean resync, boolean hasSlot) {
    Optional<String> foreign = store.foreignHandleWarning();
    lifecycle.followRenames(plan);
    lifecycle.takeOver(plan);
    Optional<ResumePoint> resumed = lifecycle.beginEpoch(plan, schemaHistories(plan), run, resync);
    if (hasSlot) {
      foreign.ifPresent(messages);
    }

    Set<Integer> reloaded =
        store.reloads().open().stream().map(ReloadRequest::flow).collect(Collectors.toSet());
    Plan loaded =
        plan.withFlows(
            plan.flows().stream().filter(flow -> !reloaded.contains(flow.id())).toList());
    SourceConnector.Start start =
        sources.begin(
            new SourceConnector.Epoch(plan, loaded, store.ownHandle(), resumed, messages));
    lifecycle.recordStart(start.cursor(), start.baseline(), zeroIfUnknown(start.expectedEvents()));
  }

  /**
   * Whether a flow's options or columns are not those of the last run. Until the first commit each
   * run binds the flows afresh, so that run's state and staged rows would not fit.
   */
  boolean differsFromLastRun() {
    return store.flows().stream()
        .filter(row -> plan.has(row.id()))
        .anyMatch(
            row -> {
              Flow flow = plan.flow(row.id());
              SchemaHistory then = row.schemaHistory();
              return !row.declaration().equals(flow.merge().declaration())
                  || !then.changes().isEmpty()
                  || !then.columns().equals(sources.of(flow.id()).schemaHistory(flow).columns());
            });
  }

  /** Follows the flows that have been added, changed or removed since the last run. */
  void followFile() {
    lifecycle.followRenames(plan);
    KnownFlows known = store.knownFlows(false);
    Set<Integer> recorded = store.flows().stream().map(FlowRow::id).collect(Collectors.toSet());
    Set<Integer> begunAgain =
        plan.targets().stream()
            .filter(target -> known.isResuming() && known.beginsAgain(plan, target))
            .map(TargetTable::id)
            .collect(Collectors.toSet());
    Plan joining =
        plan.withFlows(
            plan.flows().stream()
                .filter(
                    flow ->
                        !recorded.contains(flow.id()) || begunAgain.contains(flow.target().id()))
                .toList());
    List<FlowRow> removed = store.flows().stream().filter(flow -> !plan.has(flow.id())).toList();
    for (Flow flow : joining.flows()) {
      messages.accept(
          "The flow to "
              + flow.target().name()
              + (recorded.contains(flow.id())
                  ? " begins again, and its table will be reloaded."
                  : " is new, and will be loaded."));
    }
    // That a pattern's table has gone was said when the job found it.
    Set<String> gone =
        store.skippedTables().list().stream()
            .filter(SkippedTable::gone)
            .map(SkippedTable::target)
            .collect(Collectors.toSet());
    removed.stream()
        .filter(flow -> !gone.contains(flow.target()))
        .forEach(
            flow ->
                messages.accept(
                    "A flow to "
                        + flow.target()
                        + " has been removed. The rows that it wrote stay."));
    if (!joining.flows().isEmpty() || !removed.isEmpty()) {
      PipelineRow.Source source = store.pipeline().orElseThrow().source();
      lifecycle.takeOver(joining);
      lifecycle.joinFlows(
          joining,
          begunAgain,
          schemaHistories(joining),
          run,
          sources.revise(
              plan, joining.byFlow(Flow::id).keySet(), source.handle(), store.baseline(), messages),
          zeroIfUnknown(
              Estimates.total(
                  joining.flows().stream()
                      .filter(flow -> !flow.source().isTable())
                      .mapToLong(flow -> sources.of(flow.id()).estimate(flow)))));
    }
    plan.flows().stream()
        .filter(flow -> !joining.has(flow.id()))
        .forEach(
            flow ->
                store
                    .schemaChanges()
                    .resume(flow, sources.of(flow.id()).schemaHistory(flow).ids()));
    lifecycle.resumeAdoption(plan);
  }

  private Map<Integer, SchemaHistory> schemaHistories(Plan flows) {
    return flows.byFlow(flow -> sources.of(flow.id()).schemaHistory(flow));
  }

  /** The target, {@code status} and the metrics have 0 for a load of unknown size. */
  private static long zeroIfUnknown(long estimate) {
    return estimate == Estimates.UNKNOWN ? 0 : estimate;
  }
}
