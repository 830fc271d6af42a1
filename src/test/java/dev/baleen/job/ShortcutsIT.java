package dev.baleen.job;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.pipeline.Pipeline;
import dev.baleen.testing.Db;
import dev.baleen.testing.Model;
import dev.baleen.testing.Model.Item;
import dev.baleen.testing.Model.Mode;
import dev.baleen.testing.Sandbox;
import dev.baleen.testing.Seeds;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the job does for speed must not show in the target. */
class ShortcutsIT {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text);";
  private static final String ROWS = "INSERT INTO t SELECT g, 'a' FROM generate_series(1, 5000) g";

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void cachesThatOverflowGiveTheModelsRowsThroughACrash() {
    Random random = Seeds.random("overflowing caches");
    String flow =
        "source: feed, keys: id, sequence_by: seq, apply_as_deletes: op = 'D', except_column_list:"
            + " [seq, op], columns: {id: int, a: text, b: text, seq: int, op: text}, target: ";
    box.fromFiles(
        flow + "scd1", flow + "scd2, stored_as_scd_type: 2, track_history_column_list: a");
    box.heap = "1m";
    box.interval = "1s";
    List<Item> feed = Model.feed(random, 45_000, 15_000, false);
    feed.removeIf(item -> item.op().equals("T"));
    List<Item> arrivals = Model.shuffledWithRepeats(feed, random);
    int half = arrivals.size() / 2;
    write("feed/1.jsonl", arrivals.subList(0, half));
    LocalJob job = box.follow();
    write("feed/2.jsonl", arrivals.subList(half, arrivals.size()));
    box.until(job, () -> box.staged() > 0);
    job.close();
    box.catchUp();

    Map<Integer, List<Item>> byKey = feed.stream().collect(Collectors.groupingBy(Item::key));
    for (Mode mode : List.of(Mode.SCD1, Mode.SCD2)) {
      TreeSet<String> expected = new TreeSet<>();
      byKey.values().forEach(events -> expected.addAll(Model.table(mode, events)));
      assertThat(box.target.rows("TABLE " + mode).stream().filter(row -> !expected.remove(row)))
          .as("rows too many in %s", mode)
          .isEmpty();
      assertThat(expected).as("rows missing from %s", mode).isEmpty();
    }
    assertThat(box.count("read")).isEqualTo(2L * arrivals.size());
  }

  private void write(String file, List<Item> items) {
    box.write(file, items.stream().map(item -> item.json() + "\n").collect(joining()));
  }

  @Test
  void backlogStagesEachKeyOnceAndIsCommittedWithoutWaitingForTheInterval() {
    box.source.execute(TABLE + "INSERT INTO t SELECT g, '' FROM generate_series(1, 10) g");
    box.mirror("t");
    box.catchUp();
    box.source.execute(
        "DO $$ BEGIN FOR i IN 1..100 LOOP UPDATE t SET v = i::text; COMMIT; END LOOP; END $$");
    box.interval = "1d";
    try (Db blocker = box.target.session()) {
      blocker.execute("BEGIN; LOCK TABLE t IN SHARE MODE");
      LocalJob job = box.start();
      box.until(job, () -> box.staged() > 0);
      assertThat(box.staged()).isEqualTo(10);
      blocker.execute("COMMIT");
      box.until(job, () -> box.count("applied") == 1_010);
    }
    box.assertMirrored("t");
  }

  @ParameterizedTest
  @CsvSource({"100ms,,2000", "5s,,30000", "2m,,120000", "1s,3 s,3000", "1s,0,1000"})
  void backlogHasALongerIntervalButNeverAShorterOne(String interval, String chosen, long millis) {
    box.interval = interval;
    box.mirror("t");
    Pipeline pipeline = Pipeline.read(box.file(), Map.of());
    ConfigOption<Duration> option = CheckpointingOptions.CHECKPOINTING_INTERVAL_DURING_BACKLOG;
    Map<String, String> cluster = chosen == null ? Map.of() : Map.of(option.key(), chosen);

    assertThat(
            FlinkOptions.of(pipeline, cluster, "file:///state", pipeline.checkpointInterval())
                .get(option))
        .hasMillis(millis);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UNIQUE (id)", "EXCLUDE (id WITH =)"})
  void firstLoadOverwritesARowThatAppearedInTheTargetMeanwhile(String checkedFirst) {
    box.source.execute(TABLE + ROWS);
    box.target.execute(
        "CREATE TABLE t (id int, v text, "
            + checkedFirst
            + "); ALTER TABLE t ADD PRIMARY KEY (id)");
    box.mirror("t");
    try (Db intruder = box.target.session()) {
      // A write this early would keep the shared server from making slots.
      intruder.execute("BEGIN; LOCK TABLE t IN SHARE MODE");
      LocalJob job = box.start();
      String waiting =
          "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND"
              + " application_name = 'baleen commit' AND wait_event = 'relation'";
      box.until(job, () -> box.target.number(waiting) > 0);
      intruder.execute("INSERT INTO t VALUES (4000, 'not from the source'); COMMIT");
      box.drain(job);
    }

    box.assertMirrored("t");
    assertThat(box.target.text("SELECT sum(inserted), sum(updated) FROM baleen.versions"))
        .isEqualTo("4999|1");
  }

  @Test
  void firstLoadStopsWhenATriggerSwallowsARow() {
    box.source.execute(TABLE + ROWS);
    box.target.execute(
        TABLE
            + """
            CREATE FUNCTION swallow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
            CREATE TRIGGER swallow BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 4000) EXECUTE FUNCTION swallow()
            """);
    box.mirror("t");

    box.run().exits(1, "trigger");
    assertThat(box.target.number("SELECT count(*) FROM t")).isLessThan(4_000);
  }
}
