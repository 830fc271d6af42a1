package dev.baleen.pairs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.database.target.Batch;
import dev.baleen.job.LocalJob;
import dev.baleen.testing.Db;
import dev.baleen.testing.Engine;
import dev.baleen.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The first load of a table of several chunks, which is staged in pages and leaves no state. */
abstract class PagedLoadSuite {
  private static final int ROWS = 2_500;

  @RegisterExtension final Sandbox box;

  PagedLoadSuite(Engine engine) {
    box = new Sandbox(engine, engine);
  }

  private static final String COLUMNS =
      "id int PRIMARY KEY, name varchar(20), amount numeric(9,2), paid boolean, changed date, note"
          + " text";

  /** One row is too long for a page. */
  @BeforeEach
  void table() {
    box.chunkRows = 300;
    box.source.execute(
        "CREATE TABLE t (%s); INSERT INTO t VALUES %s; UPDATE t SET note = repeat('long', 2000) WHERE id = 700"
            .formatted(
                COLUMNS,
                IntStream.rangeClosed(1, ROWS)
                    .mapToObj("(%1$s, 'name %1$s', -%1$s.5, true, '2020-02-29', NULL)"::formatted)
                    .collect(joining(", "))));
    box.source.execute(box.source.engine() == Engine.MYSQL ? "ANALYZE TABLE t" : "ANALYZE t");
  }

  private void assertMirrored() {
    String all = "SELECT * FROM t ORDER BY id";
    assertThat(box.target.rows(all)).isEqualTo(box.source.rows(all));
  }

  private long pages() {
    return box.target.number(
        "SELECT count(*) FROM (%s) p JOIN baleen.targets t ON t.id = p.target WHERE t.pipeline = '%s'"
            .formatted(
                IntStream.range(0, Batch.SLOTS)
                    .mapToObj(slot -> "SELECT target FROM baleen.staged_pages_" + slot)
                    .collect(joining(" UNION ALL ")),
                box.name));
  }

  @Test
  void loadedRowsAreRightAndAReloadWritesOnlyThoseThatDiffer() {
    box.parallelism = 2;
    box.mirror("t");
    box.catchUp();
    assertMirrored();
    assertThat(box.count("applied")).isEqualTo(ROWS);
    assertThat(box.history().stream().mapToLong(it -> it.get("inserted").asLong()).sum())
        .isEqualTo(ROWS);
    assertThat(pages()).isZero();

    box.parallelism = 1;
    box.source.execute("UPDATE t SET amount = 1 WHERE id = 1; DELETE FROM t WHERE id = 2");
    box.target.execute(
        "UPDATE t SET name = 'x' WHERE id = 3; DELETE FROM t WHERE id = 4; INSERT INTO t (id)"
            + " VALUES (0)");
    LocalJob job = box.follow();
    box.baleen("reload", "t").exits(0);
    box.settle(job);
    assertMirrored();
    assertThat(box.count("applied")).isEqualTo(ROWS + 2 + 3);
  }

  @Test
  @Tag("slow")
  void aReloadKeepsLoadedRowsThatAnIgnoredTruncateHasLeft() {
    box.parallelism = 8; // There are too few pages for all subtasks to get one.
    box.chunkRows = 1_000;
    box.mirror("t");
    box.catchUp();
    box.fromLog("source: t, target: t, on_truncate: ignore");
    LocalJob job = box.follow();
    box.source.execute("TRUNCATE TABLE t; INSERT INTO t (id) VALUES (0)");
    box.drain(job);
    box.baleen("reload", "t").exits(0);
    box.settle(job);
    assertThat(box.target.number("SELECT count(*) FROM t")).isEqualTo(ROWS + 1);
  }

  @Test
  @Tag("slow")
  void aRefusedRowIsNamedAndTheLoadGoesOnOnceItIsAllowed() {
    box.target.execute(
        "CREATE TABLE t (%s, CONSTRAINT %s CHECK (id <> 1234))".formatted(COLUMNS, box.name));
    box.mirror("t");
    box.run().exits(1, "COMMIT_REFUSED", "(id)=('1234')");
    box.target.execute("ALTER TABLE t DROP CONSTRAINT " + box.name);
    box.catchUp();
    assertMirrored();
    assertThat(box.count("applied")).isEqualTo(ROWS);
  }

  @Test
  @Tag("slow")
  void aTableWithoutAUniqueIndexIsMerged() {
    box.target.execute(
        "CREATE TABLE t (own serial PRIMARY KEY, %s)"
            .formatted(COLUMNS.replace(" PRIMARY KEY", "")));
    box.mirror("t");
    box.catchUp();
    box.target.execute("ALTER TABLE t DROP COLUMN own, ADD PRIMARY KEY (id)");
    assertMirrored();
    assertThat(pages()).isZero();
  }

  @Test
  @Tag("slow")
  void eachRowGetsTheVersionThatInsertedIt() {
    box.fromLog("source: t, target: t, version_column: v");
    box.catchUp();
    assertThat(box.target.rows("SELECT v, count(*) FROM t GROUP BY v"))
        .containsExactlyInAnyOrderElementsOf(
            box.history().stream()
                .map(it -> it.get("version") + "|" + it.get("inserted"))
                .toList());
  }

  /** Leaves a completed checkpoint whose pages the target lacks. */
  private void crashInACommit(int id) {
    box.target.execute("CREATE TABLE t (%s)".formatted(COLUMNS));
    try (Db blocker = box.target.session()) {
      LocalJob job = box.start();
      blocker.execute("BEGIN; INSERT INTO t (id) VALUES (" + id + ")");
      String waiting =
          box.target.engine() == Engine.MYSQL
              ? "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND time"
                  + " > 0 AND info LIKE 'INSERT INTO `%'"
              : "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND"
                  + " wait_event = 'transactionid'";
      box.until(job, () -> box.target.number(waiting) > 0);
      box.target.cut("commit");
      job.close();
      box.target.cut("commit");
    }
    assertThat(pages()).isPositive();
  }

  /** The crash is in the first commit, or in a later one. */
  @ParameterizedTest
  @ValueSource(ints = {1, ROWS})
  @Tag("slow")
  void aColumnIsAddedWhilePagesWait(int blockedRow) {
    box.interval = "10ms";
    box.chunkRows = 20;
    box.mirror("t");
    crashInACommit(blockedRow);
    assertThat(box.version() > 0).isEqualTo(blockedRow > 1);
    box.source.execute("ALTER TABLE t ADD region varchar(9) DEFAULT 'north'");
    assertThat(box.catchUp().err().contains("begins again")).isEqualTo(blockedRow == 1);
    assertMirrored();
    assertThat(pages()).isZero();
  }

  @Test
  @Tag("slow")
  void aNamedStateIsNotGivenUpInSilence() throws IOException {
    box.mirror("t");
    crashInACommit(1);
    box.source.execute("ALTER TABLE t ADD region varchar(9) DEFAULT 'north'");
    try (Stream<Path> files = Files.walk(box.folder)) {
      Path checkpoint = files.filter(it -> it.endsWith("_metadata")).findAny().orElseThrow();
      box.run("--from-savepoint", checkpoint.getParent().toString())
          .exits(2, "STATE_TOO_OLD", "before the first commit", "--resync");
    }
    assertThat(box.version()).isZero();
    box.catchUp("--resync");
    assertMirrored();
  }

  @Test
  @Tag("slow")
  void aColumnThatIsNarrowedWhilePagesWaitRoundsNothing() {
    box.mirror("t");
    crashInACommit(5);
    String alter =
        box.target.engine() == Engine.MYSQL
            ? "ALTER TABLE t MODIFY amount "
            : "ALTER TABLE t ALTER amount TYPE ";
    box.target.execute(alter + "numeric(9,0)");
    box.run().exits(2, "amount", "would alter values");
    assertThat(box.target.number("SELECT count(*) FROM t")).isZero();
    box.target.execute(alter + "numeric(12,2)");
    box.catchUp();
    assertMirrored();
  }

  @Test
  @Tag("slow")
  void anErasureReachesPagesAndTheRestOfTheLoad() {
    box.mirror("t");
    crashInACommit(5);
    box.baleen("erase", "t", "--key", "id=6", "--yes").exits(0);
    box.baleen("erase", "t", "--key", "id=2400", "--columns", "name", "--yes").exits(0);
    assertThat(pages()).isZero();
    String epoch = "SELECT epoch FROM baleen.pipelines WHERE name = '" + box.name + "'";
    String before = box.target.text(epoch);
    box.catchUp();
    assertThat(box.target.text(epoch)).as("the load has resumed").isEqualTo(before);
    box.source.execute("DELETE FROM t WHERE id = 6; UPDATE t SET name = NULL WHERE id = 2400");
    assertMirrored();
  }

  @Test
  @Tag("slow")
  void aPollThatGainsFindDeletesFindsThoseOfLoadedRows() {
    box.fromTables("poll", "source: t, target: t, cursor: changed");
    box.catchUp();
    assertMirrored();
    box.source.execute("DELETE FROM t WHERE id = 1");
    box.fromTables("poll", "source: t, target: t, cursor: changed, find_deletes_every: 1ms");
    box.run().exits(0, "it now looks for deletes");
    assertMirrored();
    box.source.execute("DELETE FROM t WHERE id = 2");
    assertThat(box.catchUp().err()).doesNotContain("looks for deletes");
    assertMirrored();
  }

  @Test
  @Tag("slow")
  void aScanComparesWithTheLoadedRows() {
    box.fromTables("scan", "source: t, target: t");
    box.catchUp();
    box.source.execute("DELETE FROM t WHERE id = 1; UPDATE t SET amount = 0 WHERE id = 2");
    box.catchUp();
    assertMirrored();
    assertThat(box.count("applied")).isEqualTo(ROWS + 2);
  }
}
