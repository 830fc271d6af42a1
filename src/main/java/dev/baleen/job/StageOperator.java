package dev.baleen.job;

import dev.baleen.database.Database;
import dev.baleen.model.BaleenException;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.Failures;
import dev.baleen.target.Fence;
import dev.baleen.target.Merged;
import dev.baleen.target.Receipt;
import dev.baleen.target.Run;
import dev.baleen.target.Stager;
import java.io.IOException;
import java.sql.Connection;
import org.apache.flink.connector.jdbc.JdbcExecutionOptions;
import org.apache.flink.connector.jdbc.internal.JdbcOutputFormat;
import org.apache.flink.connector.jdbc.internal.JdbcOutputSerializer;
import org.apache.flink.connector.jdbc.internal.executor.JdbcBatchStatementExecutor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Stages the merge's output through the Flink JDBC connector. Before each checkpoint's barrier it
 * makes its batch durable and sends the committer a receipt, so it needs no state of its own.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class StageOperator extends AbstractStreamOperator<Receipt>
    implements OneInputStreamOperator<Merged, Receipt> {
  private static final long serialVersionUID = 1L;

  private final Plan plan;
  private final Run run;
  private transient long restored;
  private transient Stager stager;
  private transient JdbcOutputFormat<Merged, Merged, Executor> format;

  StageOperator(Plan plan, Run run) {
    this.plan = plan;
    this.run = run;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    restored = context.getRestoredCheckpointId().orElse(0);
  }

  @Override
  public void open() throws Exception {
    try {
      Database database = Database.open(plan.target(), "stage");
      // Flink closes these when it cancels the task, which ends a call that is blocked, and at its
      // end.
      getContainingTask().getCancelables().registerCloseable(database::close);
      new Fence(database, run).awaitAccepted();
      Stager opened =
          new Stager(database, plan, run, restored, HeapShare.bytes(getContainingTask()));
      // A retry could stage rows twice, and a timer would flush from another thread.
      JdbcExecutionOptions options =
          JdbcExecutionOptions.builder()
              .withMaxRetries(0)
              .withBatchIntervalMs(0)
              .withBatchSize(Integer.MAX_VALUE)
              .build();
      format =
          new JdbcOutputFormat<>(new OpenConnection(database), options, () -> new Executor(opened));
      format.open(JdbcOutputSerializer.of(Formats.MERGED.serializer()));
      stager = opened;
    } catch (BaleenException e) {
      throw Failures.forFlink(e);
    }
  }

  @Override
  public void processElement(StreamRecord<Merged> record) throws IOException {
    format.writeRecord(record.getValue());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
    format.flush();
    output.collect(new StreamRecord<>(stager.seal(checkpoint)));
  }

  @Override
  public void close() throws Exception {
    if (stager != null) {
      stager.close(); // The connector flushes when it closes, even after a failure.
      format.close();
    }
    super.close();
  }

  private record Executor(Stager stager) implements JdbcBatchStatementExecutor<Merged> {
    @Override
    public void addToBatch(Merged merged) {
      Failures.run(() -> stager.add(merged));
    }

    @Override
    public void executeBatch() {
      Failures.run(stager::flush);
    }

    @Override
    public void prepareStatements(Connection connection) {}

    @Override
    public void closeStatements() {}

    @Override
    public String insertSql() {
      return "";
    }
  }
}
