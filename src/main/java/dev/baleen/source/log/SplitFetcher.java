package dev.baleen.source.log;

import dev.baleen.database.Database;
import dev.baleen.pipeline.Flow;
import dev.baleen.source.Commits;
import dev.baleen.source.Failures;
import dev.baleen.source.SourceContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.cdc.connectors.base.config.SourceConfig;
import org.apache.flink.cdc.connectors.base.dialect.DataSourceDialect;
import org.apache.flink.cdc.connectors.base.source.meta.split.ChangeEventRecords;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceRecords;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.reader.IncrementalSourceReaderContext;
import org.apache.flink.cdc.connectors.base.source.reader.IncrementalSourceSplitReader;
import org.apache.flink.cdc.connectors.base.source.utils.hooks.SnapshotPhaseHooks;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Reads the splits that Flink CDC assigns, one after the other, in place of Debezium's tasks. */
public final class SplitFetcher<C extends SourceConfig> extends IncrementalSourceSplitReader<C> {
  private static final Duration PAUSE = Duration.ofMillis(50);

  private final LogAccess.Settings settings;
  private final SourceContext context;
  private final Deque<SourceSplitBase> splits = new ArrayDeque<>();
  private @Nullable Database database;
  private @Nullable Commits commits;
  private @Nullable ChunkReader chunk;
  private LogAccess.@Nullable Tail log;

  public SplitFetcher(
      LogAccess.Settings settings,
      DataSourceDialect<C> dialect,
      C config,
      IncrementalSourceReaderContext reader) {
    super(
        reader.getSourceReaderContext().getIndexOfSubtask(),
        dialect,
        config,
        reader,
        SnapshotPhaseHooks.empty());
    this.settings = settings;
    context = settings.context();
  }

  @Override
  public void handleSplitsChanges(SplitsChange<SourceSplitBase> change) {
    splits.addAll(change.splits());
  }

  @Override
  public RecordsWithSplitIds<SourceRecords> fetch() {
    SourceSplitBase split = splits.element();
    return Failures.get(() -> split.isSnapshotSplit() ? fetchChunk(split) : fetchLog(split));
  }

  private ChangeEventRecords fetchChunk(SourceSplitBase split) {
    if (chunk == null) {
      settings.access().checkBeforeChunk(database(), context);
      Flow flow = context.plan().flow(Chunks.flowId(split.asSnapshotSplit()));
      chunk =
          new ChunkReader(
              database(),
              flow,
              split.asSnapshotSplit(),
              settings.chunkRows(),
              LogOffset.parse(context.baseline()).load());
    }
    Portion.OfChunk portion = chunk.next();
    if (!portion.finished()) {
      return ChangeEventRecords.forRecords(split.splitId(), wrap(portion));
    }
    splits.remove();
    chunk = null;
    return ChangeEventRecords.forSnapshotRecords(split.splitId(), wrap(portion));
  }

  /** The log is left alone until the committer has accepted this run and its state. */
  private ChangeEventRecords fetchLog(SourceSplitBase split) {
    if (log == null) {
      if (commits == null) {
        commits = context.commits().open();
      }
      Optional<String> cursor = commits.cursor();
      if (cursor.isEmpty()) {
        LockSupport.parkNanos(PAUSE.toNanos());
        return ChangeEventRecords.forRecords(split.splitId(), Collections.emptyIterator());
      }
      LogOffset offset = LogOffset.of(split.asStreamSplit().getStartingOffset());
      log = settings.access().open(settings, database(), offset, commits, cursor.get());
    }
    return ChangeEventRecords.forRecords(split.splitId(), wrap(log.next()));
  }

  private static Iterator<SourceRecords> wrap(Portion portion) {
    return List.of(
            SourceRecords.fromSingleRecord(new SourceRecord(null, null, null, null, portion)))
        .iterator();
  }

  static Portion unwrap(SourceRecords records) {
    return (Portion) records.getSourceRecordList().get(0).value();
  }

  private Database database() {
    if (database == null) {
      database = Database.open(settings.endpoint(), "source");
    }
    return database;
  }

  @Override
  public void close() throws Exception {
    org.apache.flink.util.IOUtils.closeAll(log, commits, database);
  }
}
