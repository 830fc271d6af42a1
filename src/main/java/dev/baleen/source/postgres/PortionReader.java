package dev.baleen.source.postgres;

import dev.baleen.model.Event;
import dev.baleen.model.Row;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.cdc.connectors.base.config.JdbcSourceConfig;
import org.apache.flink.cdc.connectors.base.dialect.DataSourceDialect;
import org.apache.flink.cdc.connectors.base.source.meta.offset.Offset;
import org.apache.flink.cdc.connectors.base.source.meta.split.SnapshotSplit;
import org.apache.flink.cdc.connectors.base.source.meta.split.SnapshotSplitState;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceRecords;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitSerializer;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitState;
import org.apache.flink.cdc.connectors.base.source.reader.IncrementalSourceReaderContext;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;
import org.apache.flink.cdc.connectors.postgres.source.reader.PostgresSourceReader;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/**
 * Emits each portion whole, and stores the state that follows it.
 *
 * <p>Large transactions that come back to back could keep every checkpoint inside one of them, so
 * that nothing is ever committed. After one that a checkpoint has cut, the reader therefore waits
 * for the next checkpoint.
 */
final class PortionReader extends PostgresSourceReader {
  private final Emitter emitter;

  PortionReader(
      PostgresSource.Settings settings,
      IncrementalSourceReaderContext context,
      JdbcSourceConfig config,
      SourceSplitSerializer serializer,
      DataSourceDialect<JdbcSourceConfig> dialect) {
    super(
        null,
        () -> new SplitFetcher(settings, dialect, config, context),
        new Emitter(),
        context.getSourceReaderContext().getConfiguration(),
        context,
        config,
        serializer,
        dialect);
    emitter = (Emitter) recordEmitter;
  }

  @Override
  protected SourceSplitState initializedState(SourceSplitBase split) {
    return split.isSnapshotSplit()
        ? new ChunkState(split.asSnapshotSplit())
        : super.initializedState(split);
  }

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // The connector's reader extends a raw type.
  public InputStatus pollNext(ReaderOutput output) throws Exception {
    return emitter.resumed.isDone() ? super.pollNext(output) : InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  @SuppressWarnings("unchecked")
  public CompletableFuture<Void> isAvailable() {
    return emitter.resumed.isDone() ? super.isAvailable() : emitter.resumed;
  }

  @Override
  public List<SourceSplitBase> snapshotState(long checkpointId) {
    emitter.cut = emitter.open;
    emitter.resumed.complete(null);
    return super.snapshotState(checkpointId);
  }

  private static final class ChunkState extends SnapshotSplitState {
    private @Nullable Row last;

    ChunkState(SnapshotSplit chunk) {
      super(chunk);
    }

    @Override
    public SnapshotSplit toSourceSplit() {
      return Chunks.rest(split.asSnapshotSplit(), last, getHighWatermark());
    }
  }

  private static final class Emitter
      implements RecordEmitter<SourceRecords, Event, SourceSplitState> {
    private boolean open;
    private boolean cut;
    private CompletableFuture<Void> resumed = CompletableFuture.completedFuture(null);

    @Override
    public void emitRecord(
        SourceRecords records, SourceOutput<Event> output, SourceSplitState state) {
      Portion portion = SplitFetcher.unwrap(records);
      portion.events().forEach(output::collect);
      if (portion instanceof Portion.OfChunk rows && state instanceof ChunkState chunk) {
        chunk.last = rows.last();
        if (rows.endPosition() != 0) {
          Offset end = PostgresOffset.of(Map.of("lsn", rows.endPosition()));
          chunk.setHighWatermark(end);
        }
      } else if (portion instanceof Portion.OfLog changes) {
        state.asStreamSplitState().setStartingOffset(changes.offset().toOffset());
        open = changes.offset().openCommit() != 0;
        if (cut && !open) {
          resumed = new CompletableFuture<>();
        }
      }
    }
  }
}
