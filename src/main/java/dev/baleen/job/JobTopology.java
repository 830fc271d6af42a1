package dev.baleen.job;

import static dev.baleen.job.restart.RestartCoordinator.watching;
import static org.apache.flink.api.common.eventtime.WatermarkStrategy.noWatermarks;

import dev.baleen.check.SelfCheck;
import dev.baleen.job.operator.CommitOperator;
import dev.baleen.job.operator.MergeOperator;
import dev.baleen.job.operator.RouteOperator;
import dev.baleen.job.operator.StageOperator;
import dev.baleen.job.operator.Streams;
import dev.baleen.job.operator.ToastOperator;
import dev.baleen.job.restart.RestartOptions;
import dev.baleen.job.serde.Codecs;
import dev.baleen.model.Endpoint;
import dev.baleen.model.Position;
import dev.baleen.model.event.CombinedProgress;
import dev.baleen.model.event.Event;
import dev.baleen.pipeline.FlowSpec;
import dev.baleen.pipeline.SourceSpec;
import dev.baleen.pipeline.plan.Flow;
import dev.baleen.pipeline.plan.Plan;
import dev.baleen.source.PipelineSources;
import dev.baleen.source.SourceContext;
import dev.baleen.source.log.ToastStore;
import dev.baleen.target.Run;
import dev.baleen.target.index.TableTuner;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * The Flink job. Savepoints depend on its operator uids and its maximum parallelism, so neither may
 * change.
 *
 * <pre>
 * source -> route --------------------> keyBy(target, key) -> merge -> stage -> commit
 *             |'-> keyBy(flow) -> toast --^                                       ^
 *             '--------------------------- progress ------------------------------'
 * </pre>
 */
final class JobTopology {
  private final StreamExecutionEnvironment environment;
  private final Launch launch;
  private final RestartOptions restarts;
  private final List<DataStream<Event>> events = new ArrayList<>();
  private final List<DataStream<Event>> fromToastStores = new ArrayList<>();
  private final List<DataStream<CombinedProgress.Tagged>> progress = new ArrayList<>();
  private final List<CombinedProgress.Parts> progressParts = new ArrayList<>();

  private JobTopology(StreamExecutionEnvironment environment, Launch launch) {
    this.environment = environment;
    this.launch = launch;
    restarts = RestartOptions.savedIn(environment.getConfiguration());
  }

  static void build(
      StreamExecutionEnvironment environment,
      Launch launch,
      PipelineSources sources,
      boolean finite) {
    JobTopology topology = new JobTopology(environment, launch);
    List<PipelineSources.Member> members = sources.members();
    members.forEach(member -> topology.addSource(member, finite, members.size() == 1));
    // A run that ends when it has caught up is checked by its supervisor, which waits for that.
    topology.addMergeAndCommit(
        members.get(0).spec() instanceof SourceSpec.Log log ? log : null,
        finite ? null : launch.selfCheck(),
        finite ? null : launch.tuning(),
        finite || launch.plan().patterns() == null ? null : launch.outranking());
  }

  private void addSource(PipelineSources.Member member, boolean finite, boolean alone) {
    Endpoint target = launch.plan().target();
    Run run = launch.run();
    SourceContext context =
        new SourceContext(
            member.share(launch.plan()),
            run.number(),
            finite,
            launch.handle(),
            member.baseline(launch.baseline()),
            () -> new SourceMetadata(target, run),
            environment.getParallelism(),
            launch.adopting(),
            launch.linked(),
            alone);
    int readers = member.connector().isParallel(context.plan()) ? environment.getParallelism() : 1;
    Plan toastFlows = context.plan().withFlows(toastFlows(member, context.plan()));
    var type = Codecs.EVENT.typeInformation();
    boolean hasToastStore = hasToastStore(member, context.plan());
    var route =
        new RouteOperator.Factory(
            progress.size(), run.number(), hasToastStore ? context.with(toastFlows) : null);
    SingleOutputStreamOperator<Event> routed =
        environment
            .fromSource(member.connector().source(context), noWatermarks(), member.name(), type)
            .uid("baleen-source-" + member.name())
            .setParallelism(readers)
            .transform("route", type, route)
            .uid("baleen-route-" + member.name())
            .setParallelism(readers);
    events.add(routed);
    progressParts.add(member.connector().progressParts(readers));
    progress.add(routed.getSideOutput(RouteOperator.PROGRESS));
    if (hasToastStore && member.spec() instanceof SourceSpec.Log log) {
      var toast = new ToastOperator(log.endpoint(), context.with(toastFlows));
      fromToastStores.add(
          routed
              .getSideOutput(RouteOperator.TO_TOAST_STORE)
              .keyBy(ToastOperator::flowOf, Types.INT)
              .transform("toast", type, watching(toast, restarts))
              .uid("baleen-toast-" + member.name()));
    }
  }

  private void addMergeAndCommit(
      SourceSpec.@Nullable Log log,
      SelfCheck.@Nullable Settings selfCheck,
      TableTuner.@Nullable Settings tuning,
      @Nullable List<FlowSpec> outranking) {
    var merge = new MergeOperator(launch.plan(), launch.run());
    var stage = new StageOperator(launch.plan(), launch.run());
    var commit =
        new CommitOperator(
            launch.plan(), launch.run(), progressParts, log, selfCheck, tuning, outranking);
    Streams.union(Stream.concat(events.stream(), fromToastStores.stream()).toList())
        .keyBy(MergeOperator::keyOf, Codecs.KEY.typeInformation())
        .transform("merge", Codecs.MERGED.typeInformation(), merge)
        .uid("baleen-merge")
        .transform("stage", Codecs.COMMITTABLE.typeInformation(), watching(stage, restarts))
        .uid("baleen-stage")
        .global()
        .connect(Streams.union(progress).global())
        .transform("commit", Types.VOID, watching(commit, restarts))
        .uid("baleen-commit")
        .forceNonParallel();
  }

  /** Whether the graph leaves out a {@link ToastOperator} that an earlier run could have needed. */
  static boolean mayHaveHadToastStore(PipelineSources sources, Plan plan) {
    return sources.members().stream()
        .anyMatch(
            member ->
                member.spec().type() == SourceSpec.Type.POSTGRES
                    && !hasToastStore(member, member.share(plan)));
  }

  /** The graph cannot gain the operator later, so it has one if a pattern's next table needs it. */
  private static boolean hasToastStore(PipelineSources.Member member, Plan plan) {
    return !toastFlows(member, plan).isEmpty()
        || (member.spec().type() == SourceSpec.Type.POSTGRES
            && member.patterns().stream()
                .anyMatch(pattern -> ToastStore.mayServe(pattern.template())));
  }

  private static List<Flow> toastFlows(PipelineSources.Member member, Plan plan) {
    return member.spec().type() == SourceSpec.Type.POSTGRES
        ? plan.flows().stream().filter(flow -> ToastStore.serves(flow, Position.Kind.LOG)).toList()
        : List.of();
  }
}
