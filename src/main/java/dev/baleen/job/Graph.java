package dev.baleen.job;

import dev.baleen.database.Database;
import dev.baleen.model.Change;
import dev.baleen.model.Endpoint;
import dev.baleen.model.Event;
import dev.baleen.model.Key;
import dev.baleen.model.Mark;
import dev.baleen.model.Reject;
import dev.baleen.model.Row;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.Commits;
import dev.baleen.source.Feed;
import dev.baleen.source.SourceContext;
import dev.baleen.target.Fence;
import dev.baleen.target.PipelineRow;
import dev.baleen.target.Receipt;
import dev.baleen.target.Run;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * The Flink job. Savepoints depend on its operator uids and its maximum parallelism, so neither may
 * change.
 *
 * <pre>
 * source -> route -> keyBy(target, key) -> merge -> stage -> commit
 *             '---------------- marks ----------------------^
 * </pre>
 */
final class Graph {
  static final int MAX_PARALLELISM = 120;

  private static final OutputTag<Mark> MARKS =
      new OutputTag<>("marks", Formats.MARK.typeInformation());

  private Graph() {}

  static void build(
      StreamExecutionEnvironment environment, Launch launch, Feed feed, boolean finite) {
    Plan plan = launch.plan();
    Run run = launch.run();
    SourceContext context =
        new SourceContext(
            plan,
            run.number(),
            finite,
            launch.handle(),
            launch.baseline(),
            () -> commits(plan.target(), run));
    int readers = feed.isParallel() ? environment.getParallelism() : 1;
    SingleOutputStreamOperator<Event> events =
        environment
            .fromSource(
                feed.source(context),
                WatermarkStrategy.noWatermarks(),
                launch.sourceType(),
                Formats.EVENT.typeInformation())
            .uid("baleen-source-" + launch.sourceType())
            .setParallelism(readers)
            .process(new Route(), Formats.EVENT.typeInformation())
            .name("route")
            .uid("baleen-route")
            .setParallelism(readers);
    DataStream<Receipt> receipts =
        events
            .keyBy(Graph::key, Formats.KEY.typeInformation())
            .process(new MergeFunction(plan), Formats.MERGED.typeInformation())
            .name("merge")
            .uid("baleen-merge")
            .transform("stage", Formats.RECEIPT.typeInformation(), new StageOperator(plan, run))
            .uid("baleen-stage");
    receipts
        .global()
        .connect(events.getSideOutput(MARKS).global())
        .transform(
            "commit",
            org.apache.flink.api.common.typeinfo.Types.VOID,
            new CommitOperator(plan, run))
        .uid("baleen-commit")
        .forceNonParallel();
  }

  /** A reject has no key, so it goes wherever its flow's id leads. */
  private static Key key(Event event) {
    return event instanceof Change change
        ? change.key()
        : new Key(((Reject) event).flow(), Row.of());
  }

  private static Commits commits(Endpoint target, Run run) {
    Database database = Database.open(target, "cursor");
    Fence fence = new Fence(database, run);
    return new Commits() {
      @Override
      public Optional<String> cursor() {
        return fence.accepted().map(PipelineRow::cursor);
      }

      @Override
      public void close() {
        database.close();
      }
    };
  }

  private static final class Route extends ProcessFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> output) {
      if (event instanceof Mark mark) {
        context.output(MARKS, mark);
      } else {
        output.collect(event);
      }
    }
  }
}
