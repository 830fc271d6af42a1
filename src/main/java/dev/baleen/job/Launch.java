package dev.baleen.job;

import dev.baleen.check.RunCheck;
import dev.baleen.check.SelfCheck;
import dev.baleen.check.pattern.Expansion;
import dev.baleen.database.Database;
import dev.baleen.database.target.TargetDialect;
import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Problems;
import dev.baleen.model.TargetTable;
import dev.baleen.pipeline.FlowSpec;
import dev.baleen.pipeline.PatternScope;
import dev.baleen.pipeline.Pipeline;
import dev.baleen.pipeline.SourceSpec;
import dev.baleen.pipeline.plan.Flow;
import dev.baleen.pipeline.plan.Plan;
import dev.baleen.source.PipelineSources;
import dev.baleen.target.Run;
import dev.baleen.target.commit.Recovery;
import dev.baleen.target.index.TableTuner;
import dev.baleen.target.metadata.MetadataStore;
import dev.baleen.target.metadata.PipelineLifecycle;
import dev.baleen.target.metadata.row.PipelineRow;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A run that is ready to be submitted: checked, numbered, and with its tables and its slot in
 * place.
 *
 * @param outranking the named flows, if there are patterns that must leave their tables alone
 * @param handle names what the pipeline keeps in the source, such as its slot
 * @param baseline what the sources returned when the epoch began
 * @param adopting the ids of the targets whose load started with rows in them
 * @param linked whether foreign keys lead from one of the targets to another
 * @param restore the checkpoint or savepoint to resume from
 * @param dropsState whether the state may have parts that no operator claims: those of removed
 *     flows, or a TOAST store after its flows have stopped quarantining
 * @param selfCheck how the job compares its tables with their sources, or null if it does not
 */
record Launch(
    Plan plan,
    List<FlowSpec> outranking,
    Run run,
    String handle,
    String baseline,
    Set<Integer> adopting,
    boolean linked,
    @Nullable String restore,
    boolean dropsState,
    SelfCheck.@Nullable Settings selfCheck,
    TableTuner.Settings tuning) {
  private static final Logger LOG = LoggerFactory.getLogger(Launch.class);

  /** The checkpoints and savepoints that a run could resume from. */
  interface SavedStates {
    /** The highest run that has left state here, or 0. */
    default long lastRun() {
      return 0;
    }

    /** The newest state that this run, or a later one, has left. */
    default Optional<String> newestSince(long run) {
      return Optional.empty();
    }

    /** Whether the cluster may hold a checkpoint that only the job will see. */
    default boolean mayHaveHiddenCheckpoint() {
      return false;
    }

    /** Called with the writer lock held, before anything is written. It may refuse the run. */
    default void locked(Optional<PipelineRow> row) {}

    /** Called once the run has its number, before it changes anything else. */
    default void launching(MetadataStore store, long run) {}
  }

  /** Checks the pipeline and prepares both databases. Warnings and steps go to the consumer. */
  static Launch prepare(
      Expansion expansion,
      PipelineSources sources,
      RunOptions options,
      SavedStates states,
      Consumer<String> messages) {
    Pipeline pipeline = expansion.pipeline();
    Problems problems = new Problems();
    FlinkOptions.check(pipeline, problems);
    RunCheck check = new RunCheck(expansion, sources);
    Optional<Plan> checked = check.check(options.resync(), options.acceptGap(), problems);
    problems.warnings().forEach(warning -> messages.accept(warning.toString()));
    check.skippedTables().stream()
        .filter(table -> !table.gone())
        .forEach(table -> messages.accept(table.warning().toString()));
    if (problems.errorCount() > 0) {
      protectSources(pipeline, sources, problems);
    }
    problems.throwIfErrors();
    Plan plan = checked.orElseThrow();
    try (Database target = Database.open(plan.target(), "launch")) {
      MetadataStore store = MetadataStore.of(target, plan.name());
      PipelineLifecycle lifecycle = store.lockOutRuns(messages);
      Optional<PipelineRow> known = store.pipeline();
      states.locked(known);
      String restore = options.resync() ? null : chooseState(plan, known, options, states);
      boolean committed = known.filter(PipelineRow::hasCommitted).isPresent();
      long number = lifecycle.nextRunNumber(states.lastRun());
      states.launching(store, number);
      store.holds().beginRun(plan, check.unfitTables(), options.resync());
      store.skippedTables().replaceWith(check.skippedTables());
      FlowStart flowStart =
          new FlowStart(check.markUnfit(plan), sources, store, lifecycle, number, messages);

      if (restore != null && !committed && flowStart.differsFromLastRun()) {
        giveUpState(options, messages);
        restore = null;
      }
      if (options.resync() || (restore == null && !committed)) {
        // Check again under the lock, as another run may have come and gone since the check.
        store.checkPlan(plan, options.resync(), problems);
        problems.throwIfErrors();
        flowStart.beginEpoch(
            options.resync(), pipeline.source().type() == SourceSpec.Type.POSTGRES);
      } else {
        flowStart.followFile();
        lifecycle.followManagedColumns(plan);
      }
      store.sourceKeys().record(plan);
      store.programs().record(pipeline);
      if (options.allowMassDelete()) {
        store.reloads().allowMassDelete();
      }
      PipelineRow row = store.pipeline().orElseThrow();
      Set<Integer> rejecting = store.flowsWithRejects();
      List<Flow> flows =
          plan.flows().stream()
              .map(flow -> rejecting.contains(flow.id()) ? flow.afterRejects() : flow)
              .toList();
      String epoch = row.runs().epoch();
      Run run = new Run(plan.name(), epoch, number, options.allowMassDelete(), pipeline.retain());
      Plan submitted = plan.withFlows(flows).withPatterns(PatternScope.of(pipeline, number));
      return new Launch(
          submitted,
          pipeline.patterns().isEmpty() ? List.of() : pipeline.namedFlows(),
          run,
          row.source().handle(),
          store.baseline(),
          store.adoptingTargets(),
          TargetDialect.of(target)
              .catalog()
              .haveForeignKeysAmong(plan.targets().stream().map(TargetTable::name).toList()),
          restore,
          store.flows().stream().anyMatch(flow -> !plan.has(flow.id()))
              || JobTopology.mayHaveHadToastStore(sources, submitted),
          SelfCheck.Settings.of(pipeline, submitted, run).orElse(null),
          new TableTuner.Settings(submitted, run, TableTuner.indexSources(pipeline)));
    }
  }

  /** Refuses if the user has named the state. */
  private static void giveUpState(RunOptions options, Consumer<String> messages) {
    String cause = "A flow's options or columns have changed before the first commit";
    if (options.savepoint() != null) {
      throw new BaleenException(
          ErrorCode.STATE_TOO_OLD,
          options.savepoint(),
          cause + ", so this state no longer fits. Undo the change, or run with --resync.");
    }
    messages.accept(cause + ", so the first load begins again.");
  }

  /**
   * The schema change that has got this run refused, such as a dropped primary key, can also make
   * PostgreSQL refuse writes to a published table. So that is dealt with although no job starts.
   */
  private static void protectSources(
      Pipeline pipeline, PipelineSources sources, Problems problems) {
    if (pipeline.source().type() != SourceSpec.Type.POSTGRES) {
      return;
    }
    try (Database target = Database.open(pipeline.target(), "launch")) {
      Optional<PipelineRow> row = MetadataStore.of(target, pipeline.name()).pipeline();
      for (PipelineSources.Member member : sources.members()) {
        row.ifPresent(found -> member.connector().protectSource(found.source().handle(), problems));
      }
    } catch (BaleenException e) {
      // The check has reported a database that cannot be reached.
      LOG.info("The source's publication was not checked: {}", e.getMessage());
    }
  }

  /**
   * Chooses the state to resume from, and refuses if only one of state and target has a past. The
   * committer checks later whether the two fit together.
   */
  private static @Nullable String chooseState(
      Plan plan, Optional<PipelineRow> known, RunOptions options, SavedStates states) {
    Optional<String> state =
        Optional.ofNullable(options.savepoint())
            .or(() -> states.newestSince(known.map(row -> row.runs().epochStart()).orElse(0L)));
    if (state.isPresent() && known.filter(row -> !row.runs().epoch().isEmpty()).isEmpty()) {
      throw new BaleenException(
          ErrorCode.TARGET_BEHIND,
          state.get(),
          "There is state for '"
              + plan.name()
              + "', but the target has no record of it: it is another database, or was restored"
              + " from a backup. Run with --resync.");
    }
    if (state.isEmpty()
        && !states.mayHaveHiddenCheckpoint()
        && known.filter(PipelineRow::hasCommitted).isPresent()) {
      throw Recovery.stateLost(plan.name(), known.get());
    }
    return state.orElse(null);
  }
}
