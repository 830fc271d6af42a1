import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/**
 * The peer: CDC to JDBC in Flink SQL, tuned. Arguments: the ports of the source and the target; their databases; and where to
 * start, which is a startup mode, {@code mysql:} before a mode or a binlog position, or a file. For a file, the runtime mode
 * stands in place of the source's database.
 */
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
                "execution.checkpointing.dir", "file://" + System.getProperty("java.io.tmpdir") + "/.baleen/peer",
                "restart-strategy.type", "none",
                "pipeline.object-reuse", "true",
                "table.exec.sink.upsert-materialize", "NONE",
                "table.local-time-zone", "UTC",
                "rest.bind-address", "localhost",
                "jobmanager.bind-host", "localhost",
                "taskmanager.bind-host", "localhost"));
    java.util.TimeZone.setDefault(java.util.TimeZone.getTimeZone("UTC"));
    if (arguments[4].endsWith(".jsonl")) {
      options.setString("execution.runtime-mode", arguments[2]);
      options.setString("table.exec.rank.topn-cache-size", "1000000");
      options.setString("taskmanager.memory.managed.size", "1g");
    }
    TableEnvironment tables =
        TableEnvironment.create(EnvironmentSettings.newInstance().withConfiguration(options).build());
    if (arguments[4].endsWith(".jsonl")) {
      deduplicate(tables, arguments);
      System.exit(0); // The cluster's threads would keep the process alive.
    }
    if (arguments[4].startsWith("mysql:")) {
      mySql(tables, arguments);
    } else {
      postgres(tables, arguments);
    }
    tables.executeSql("INSERT INTO orders SELECT * FROM changes").await();
  }

  private static void deduplicate(TableEnvironment tables, String[] arguments) throws Exception {
    String stored = "customer STRING, status STRING, city STRING, note STRING, quantity INT, amount DECIMAL(18, 2)";
    tables.executeSql(
        """
        CREATE TABLE events (id BIGINT, seq BIGINT, op STRING, %s)
        WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = 'file://%s')
        """
            .formatted(stored, arguments[4]));
    tables.executeSql(sink("id BIGINT, " + stored + ", PRIMARY KEY (id) NOT ENFORCED", arguments));
    tables
        .executeSql(
            """
            INSERT INTO orders SELECT id, customer, status, city, note, quantity, amount
            FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY seq DESC) AS place FROM events)
            WHERE place = 1 AND op <> 'D'
            """)
        .await();
  }

  private static String sink(String columns, String[] arguments) {
    return """
        CREATE TABLE orders (%s) WITH (
          'connector' = 'jdbc', 'table-name' = 'orders', 'username' = 'postgres', 'password' = 'unused',
          'url' = 'jdbc:postgresql://localhost:%s/%s?reWriteBatchedInserts=true',
          'sink.buffer-flush.max-rows' = '10000')
        """
        .formatted(columns, arguments[1], arguments[3]);
  }

  private static void mySql(TableEnvironment tables, String[] arguments) {
    String columns = COLUMNS.formatted("TIMESTAMP(6)");
    String[] start = arguments[4].split(":");
    String startup =
        start.length == 2
            ? "'scan.startup.mode' = '%s'".formatted(start[1])
            : "'scan.startup.mode' = 'specific-offset', 'scan.startup.specific-offset.file' = '%s', 'scan.startup.specific-offset.pos' = '%s'"
                .formatted(start[1], start[2]);
    tables.executeSql(
        """
        CREATE TABLE changes (%s) WITH (
          'connector' = 'mysql-cdc', 'hostname' = '127.0.0.1', 'port' = '%s', 'username' = 'root',
          'password' = '', 'database-name' = '%s', 'table-name' = 'orders', 'server-time-zone' = 'UTC',
          'scan.incremental.snapshot.chunk.size' = '100000', 'scan.incremental.snapshot.backfill.skip' = 'true',
          'scan.snapshot.fetch.size' = '10000', 'debezium.poll.interval.ms' = '10',
          'debezium.tombstones.on.delete' = 'false', %s)
        """
            .formatted(columns, arguments[0], arguments[2], startup));
    tables.executeSql(
        """
        CREATE TABLE orders (%s) WITH (
          'connector' = 'jdbc', 'table-name' = 'orders',
          'url' = 'jdbc:mysql://127.0.0.1:%s/%s?rewriteBatchedStatements=true&user=root',
          'sink.buffer-flush.max-rows' = '10000')
        """
            .formatted(columns, arguments[1], arguments[3]));
  }

  private static void postgres(TableEnvironment tables, String[] arguments) {
    tables.executeSql(
        """
        CREATE TABLE changes (%1$s) WITH (
          'connector' = 'postgres-cdc', 'hostname' = 'localhost', 'port' = '%2$s',
          'username' = 'postgres', 'password' = 'unused', 'database-name' = '%3$s',
          'schema-name' = 'public', 'table-name' = 'orders', 'slot.name' = '%5$s',
          'decoding.plugin.name' = 'pgoutput', 'scan.startup.mode' = '%4$s',
          'scan.incremental.snapshot.enabled' = 'true', 'scan.incremental.snapshot.chunk.size' = '100000',
          'scan.incremental.snapshot.backfill.skip' = 'true', 'scan.snapshot.fetch.size' = '10000',
          'debezium.snapshot.fetch.size' = '10000', 'debezium.poll.interval.ms' = '10',
          'debezium.tombstones.on.delete' = 'false', 'debezium.publication.name' = 'peer',
          'debezium.publication.autocreate.mode' = 'disabled')
        """
            .formatted(COLUMNS.formatted("TIMESTAMP_LTZ(6)"), arguments[0], arguments[2], arguments[4], arguments[3]));
    tables.executeSql(sink(COLUMNS.formatted("TIMESTAMP(6)"), arguments));
  }
}
