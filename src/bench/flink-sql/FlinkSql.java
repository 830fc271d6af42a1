import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** The peer: CDC to JDBC in Flink SQL, tuned. Arguments: two ports, a database, a startup mode. */
public final class FlinkSql {
  private static final String COLUMNS =
      """
      id BIGINT, customer STRING, status STRING, city STRING, note STRING, quantity INT,
      amount DECIMAL(18, 2), updated_at %s, due DATE, paid BOOLEAN, PRIMARY KEY (id) NOT ENFORCED
      """;

  private FlinkSql() {}

  public static void main(String[] arguments) throws Exception {
    Configuration options =
        Configuration.fromMap(
            Map.of(
                "parallelism.default", "1",
                "execution.checkpointing.interval", "5 s",
                "pipeline.object-reuse", "true",
                "table.exec.sink.upsert-materialize", "NONE",
                "table.local-time-zone", "UTC",
                "rest.bind-address", "localhost",
                "jobmanager.bind-host", "localhost",
                "taskmanager.bind-host", "localhost"));
    java.util.TimeZone.setDefault(java.util.TimeZone.getTimeZone("UTC"));
    TableEnvironment tables =
        TableEnvironment.create(EnvironmentSettings.newInstance().withConfiguration(options).build());
    tables.executeSql(
        """
        CREATE TABLE changes (%1$s) WITH (
          'connector' = 'postgres-cdc', 'hostname' = 'localhost', 'port' = '%2$s',
          'username' = 'postgres', 'password' = 'unused', 'database-name' = '%3$s',
          'schema-name' = 'public', 'table-name' = 'orders', 'slot.name' = '%3$s',
          'decoding.plugin.name' = 'pgoutput', 'scan.startup.mode' = '%4$s',
          'scan.incremental.snapshot.enabled' = 'true', 'scan.incremental.snapshot.chunk.size' = '100000',
          'scan.incremental.snapshot.backfill.skip' = 'true', 'scan.snapshot.fetch.size' = '10000',
          'debezium.snapshot.fetch.size' = '10000', 'debezium.poll.interval.ms' = '10',
          'debezium.tombstones.on.delete' = 'false', 'debezium.publication.name' = 'peer',
          'debezium.publication.autocreate.mode' = 'disabled')
        """
            .formatted(COLUMNS.formatted("TIMESTAMP_LTZ(6)"), arguments[0], arguments[2], arguments[3]));
    tables.executeSql(
        """
        CREATE TABLE orders (%s) WITH (
          'connector' = 'jdbc', 'table-name' = 'orders', 'username' = 'postgres', 'password' = 'unused',
          'url' = 'jdbc:postgresql://localhost:%s/%s_peer?reWriteBatchedInserts=true',
          'sink.buffer-flush.max-rows' = '10000')
        """
            .formatted(COLUMNS.formatted("TIMESTAMP(6)"), arguments[1], arguments[2]));
    tables.executeSql("INSERT INTO orders SELECT * FROM changes").await();
  }
}
