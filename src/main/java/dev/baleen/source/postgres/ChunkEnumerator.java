package dev.baleen.source.postgres;

import dev.baleen.database.Database;
import dev.baleen.pipeline.Flow;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.base.config.JdbcSourceConfig;
import org.apache.flink.cdc.connectors.base.source.assigner.AssignerStatus;
import org.apache.flink.cdc.connectors.base.source.assigner.HybridSplitAssigner;
import org.apache.flink.cdc.connectors.base.source.assigner.state.ChunkSplitterState;
import org.apache.flink.cdc.connectors.base.source.assigner.state.HybridPendingSplitsState;
import org.apache.flink.cdc.connectors.base.source.assigner.state.SnapshotPendingSplitsState;
import org.apache.flink.cdc.connectors.base.source.meta.split.SchemalessSnapshotSplit;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.meta.split.StreamSplit;
import org.apache.flink.cdc.connectors.postgres.source.PostgresDialect;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfig;
import org.apache.flink.cdc.connectors.postgres.source.enumerator.PostgresSourceEnumerator;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffsetFactory;

/**
 * Hands out the chunks and, once a checkpoint holds all of them, the log. So every row of the first
 * load has passed the merge before the first change does.
 */
final class ChunkEnumerator extends PostgresSourceEnumerator {
  private static final Duration REMINDER = Duration.ofSeconds(5);

  ChunkEnumerator(
      SplitEnumeratorContext<SourceSplitBase> context,
      PostgresSourceConfig config,
      PostgresDialect dialect,
      HybridPendingSplitsState state,
      String baseline) {
    super(
        context,
        config,
        new Assigner(context, config, dialect, state, baseline),
        dialect,
        Boundedness.CONTINUOUS_UNBOUNDED);
  }

  /**
   * Plans all chunks at once. The connector would do so on a thread of its own, whose progress its
   * checkpoints read without a lock.
   */
  static HybridPendingSplitsState plan(PostgresSource.Settings settings) {
    List<SchemalessSnapshotSplit> chunks = new ArrayList<>();
    Map<TableId, TableChanges.TableChange> schemas = new HashMap<>();
    try (Database database = Database.open(settings.endpoint(), "source")) {
      for (Flow flow : settings.context().plan().flows()) {
        Chunks.plan(database, flow, settings.chunkRows())
            .forEach(chunk -> chunks.add(chunk.toSchemalessSnapshotSplit()));
        schemas.put(Chunks.tableId(flow), Chunks.schema(flow));
      }
    }
    return new HybridPendingSplitsState(
        new SnapshotPendingSplitsState(
            new ArrayList<>(),
            chunks,
            new HashMap<>(),
            schemas,
            new HashMap<>(),
            AssignerStatus.INITIAL_ASSIGNING,
            new ArrayList<>(),
            true,
            true,
            new HashMap<>(),
            ChunkSplitterState.NO_SPLITTING_TABLE_STATE),
        false);
  }

  /** Unlike the connector's, this never makes a slot: a missing one is a gap. */
  @Override
  public void start() {
    splitAssigner.open();
    context.callAsync(
        this::getRegisteredReader, this::syncWithReaders, REMINDER.toMillis(), REMINDER.toMillis());
  }

  /**
   * Flink restarts readers without their enumerator, which would go on believing that a chunk is
   * finished while its reader reads it again. Failing here restores the enumerator too.
   */
  @Override
  public void addSplitsBack(List<SourceSplitBase> splits, int subtask) {
    if (!AssignerStatus.isInitialAssigningFinished(splitAssigner.getAssignerStatus())) {
      throw new IllegalStateException(
          "A task failed during the first load, which goes back to its last checkpoint");
    }
    super.addSplitsBack(splits, subtask);
  }

  private static final class Assigner extends HybridSplitAssigner<JdbcSourceConfig> {
    /** With one reader the connector would not wait for a checkpoint after the last chunk. */
    private static final int AS_IF_PARALLEL = 2;

    private final String baseline;

    Assigner(
        SplitEnumeratorContext<SourceSplitBase> context,
        PostgresSourceConfig config,
        PostgresDialect dialect,
        HybridPendingSplitsState state,
        String baseline) {
      super(config, AS_IF_PARALLEL, state, dialect, new PostgresOffsetFactory(), context);
      this.baseline = baseline;
    }

    /**
     * The log starts where the slot did, before any chunk was read, and nothing is filtered out.
     */
    @Override
    public StreamSplit createStreamSplit() {
      return new StreamSplit(
          StreamSplit.STREAM_SPLIT_ID,
          LogOffset.parse(baseline).toOffset(),
          PostgresOffset.NO_STOPPING_OFFSET,
          new ArrayList<>(),
          new HashMap<>(),
          0);
    }
  }
}
