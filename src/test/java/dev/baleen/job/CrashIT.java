package dev.baleen.job;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.testing.Db;
import dev.baleen.testing.Sandbox;
import dev.baleen.testing.Seeds;
import dev.baleen.testing.Writers;
import java.io.StringReader;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Guarantees 2, 3 and 7, with the job killed at its worst moments. */
class CrashIT {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text);";

  @RegisterExtension final Sandbox box = new Sandbox();

  private long rows() {
    return box.target.number("SELECT count(*) FROM t");
  }

  private void assertEachEventOnce(long events) {
    box.assertMirrored("t");
    assertThat(box.count("read")).isEqualTo(events);
    assertThat(box.count("applied")).isEqualTo(events);
    assertThat(box.history().stream().mapToLong(version -> version.get("read").asLong()).sum())
        .isEqualTo(events);
    assertThat(box.staged()).isZero();
  }

  @Test
  void crashDuringTheFirstLoadResumesInsideItsChunks() {
    box.source.execute(
        TABLE
            + "INSERT INTO t SELECT g, md5(g::text) FROM generate_series(1, 300000) g; ANALYZE t");
    box.parallelism = 2;
    box.mirror("t");
    LocalJob job = box.start();
    box.until(job, () -> box.version() > 0);
    job.close();
    assertThat(rows()).isBetween(1L, 299_999L);

    box.parallelism = 3;
    LocalJob second = box.start();
    long version = box.version();
    box.until(second, () -> box.version() > version + 1 || rows() == 300_000);
    box.source.cut("source");
    box.target.cut("stage");
    box.drain(second);
    second.stop();

    assertEachEventOnce(300_000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void largeCopyCutByACrashOrAStopIsOneVersion(boolean crash) throws Exception {
    box.source.execute(TABLE);
    box.interval = "20ms";
    box.mirror("t");
    LocalJob job = box.follow();
    String copy = IntStream.rangeClosed(1, 300_000).mapToObj(id -> id + "\tv\n").collect(joining());
    box.source
        .connection()
        .unwrap(org.postgresql.PGConnection.class)
        .getCopyAPI()
        .copyIn("COPY t FROM STDIN", new StringReader(copy));
    box.source.execute("INSERT INTO t VALUES (0, 'after')");

    box.until(job, () -> box.target.number("SELECT waiting FROM baleen.pipelines") > 0);
    if (!crash) {
      assertThat(job.stop()).isPresent();
    }
    job.close();
    assertThat(rows()).isZero();
    assertThat(box.staged()).isPositive();

    box.parallelism = 2;
    box.catchUp();
    assertEachEventOnce(300_001);
    assertThat(box.history())
        .extracting(version -> version.get("inserted").asLong())
        .containsExactly(1L, 300_000L);
    assertThat(
            box.target.number(
                "SELECT sum(pg_relation_size(oid)) FROM pg_class WHERE relname LIKE 'stage%'"))
        .isLessThan(3 << 20);
  }

  @Test
  void crashBetweenStagingAndCommitCommitsOnRestore() {
    box.source.execute(TABLE);
    box.mirror("t");
    LocalJob job = box.follow();
    try (Db blocker = box.target.session()) {
      blocker.execute("BEGIN; LOCK TABLE t IN SHARE MODE");
      box.source.execute("INSERT INTO t SELECT g, 'a' FROM generate_series(1, 100) g");
      box.until(job, this::commitIsBlocked);
      job.close();
      box.target.cut("commit");
    }
    assertThat(rows()).isZero();
    assertThat(box.staged()).isEqualTo(100);

    box.catchUp();
    assertEachEventOnce(100);
    assertThat(box.history()).hasSize(1);
  }

  private boolean commitIsBlocked() {
    return box.target.number(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND"
                + " application_name = 'baleen commit' AND wait_event = 'relation'")
        > 0;
  }

  @Test
  void crashJustAfterACommitDoesNotCommitTwice() {
    box.source.execute(TABLE);
    box.mirror("t");
    box.catchUp();
    box.interval = "1d";
    LocalJob job = box.start();
    box.source.execute("INSERT INTO t SELECT g, 'a' FROM generate_series(1, 100) g");
    // The restored checkpoint is the very one that was committed, unless a later one slips in.
    box.until(job, () -> job.checkpoint().join() && box.staged() + rows() > 0);
    box.until(job, () -> rows() == 100);
    box.source.execute("UPDATE t SET v = 'b' WHERE id <= 10");
    job.close();

    box.interval = "100ms";
    box.catchUp();
    assertEachEventOnce(110);
    assertThat(box.history())
        .extracting(version -> version.get("read").asLong())
        .containsExactly(10L, 100L);
  }

  @Test
  void blockedTargetStopsTheSourceInsteadOfFillingTheStage() {
    box.source.execute(TABLE);
    box.mirror("t");
    LocalJob job = box.follow();
    try (Db blocker = box.target.session()) {
      blocker.execute("BEGIN; LOCK TABLE t IN SHARE MODE");
      box.source.execute("INSERT INTO t VALUES (0, '')");
      box.until(job, this::commitIsBlocked);
      for (int i = 0; i < 100; i++) {
        box.source.execute(
            "INSERT INTO t SELECT "
                + i
                + " * 1000 + g, repeat('x', 1000) FROM generate_series(1, 1000) g");
      }
      box.until(
          job,
          () ->
              box.target.number(
                      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND"
                          + " application_name = 'baleen stage' AND wait_event_type = 'Lock'")
                  > 0);
      assertThat(box.staged()).isLessThan(95_000);
    }
    box.drain(job);
    assertEachEventOnce(100_001);
  }

  @Test
  void transfersStayWholeThroughCrashesFailoversAndRescaling() throws Exception {
    Random random = Seeds.random("transfers");
    box.source.execute(
        """
        CREATE TABLE a (id int PRIMARY KEY, balance int, turn int); INSERT INTO a SELECT g, 0, 0 FROM generate_series(0, 49) g;
        CREATE TABLE b (LIKE a INCLUDING ALL); INSERT INTO b SELECT * FROM a
        """);
    box.mirror("a", "b");
    LocalJob job = box.follow();
    AtomicLong turns = new AtomicLong();
    long transfers;
    Function<Random, String> transfer =
        dice ->
            "UPDATE a SET balance = balance - %1$s, turn = turn + 1 WHERE id = %2$s; UPDATE b SET balance = balance + %1$s, turn = turn + 1 WHERE id = %3$s; SELECT pg_sleep(0.002)"
                .formatted(1 + dice.nextInt(99), dice.nextInt(50), dice.nextInt(50));
    Writers writers = new Writers(box.source, 2, random, transfer);
    try (writers) {
      for (int fault = 0; fault < 10; fault++) {
        long version = box.version();
        box.until(
            job,
            () -> {
              String[] totals =
                  box.target
                      .text("SELECT sum(balance), sum(turn) FROM (TABLE a UNION ALL TABLE b) t")
                      .split("\\|", -1);
              assertThat(totals[0]).isEqualTo("0");
              assertThat(Long.parseLong(totals[1]))
                  .isGreaterThanOrEqualTo(turns.getAndSet(Long.parseLong(totals[1])));
              return box.version() > version + 3;
            });
        switch (fault % 5) {
          case 0 -> box.target.cut("commit");
          case 1 -> box.source.cut("log");
          case 2 -> box.target.cut("stage");
          default -> {
            if (fault % 5 == 3) {
              job.stop();
            }
            job.close();
            box.parallelism = 1 + random.nextInt(3);
            job = box.start();
          }
        }
      }
    }
    transfers = writers.transactions();
    box.drain(job);

    box.assertMirrored("a", "b");
    assertThat(box.count("read")).isEqualTo(100 + 2 * transfers);
    assertThat(box.target.number("SELECT count(*) FROM baleen.versions WHERE applied % 2 = 1"))
        .isZero();
  }
}
