import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** The least that a job with keyed state in RocksDB takes on a MiniCluster. */
public final class EmptyJob {
  private EmptyJob() {}

  public static void main(String[] arguments) throws Exception {
    StreamExecutionEnvironment job =
        new StreamExecutionEnvironment(
            Configuration.fromMap(
                Map.of(
                    "execution.target", "local",
                    "execution.attached", "true",
                    "parallelism.default", "1",
                    "state.backend.type", "rocksdb",
                    "rest.bind-address", "localhost",
                    "jobmanager.bind-host", "localhost",
                    "taskmanager.bind-host", "localhost")));
    job.fromSequence(1, 1).keyBy(number -> number).reduce(Long::sum).sinkTo(new DiscardingSink<>());
    job.execute();
  }
}
