package dev.baleen.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.model.Change;
import dev.baleen.model.Change.Operation;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType;
import dev.baleen.model.ColumnType.Kind;
import dev.baleen.model.Key;
import dev.baleen.model.Position;
import dev.baleen.model.Row;
import dev.baleen.model.Sequence;
import dev.baleen.model.TableName;
import dev.baleen.model.Target;
import dev.baleen.testing.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Scd1Test {
  private static final ColumnType TEXT = ColumnType.of(Kind.TEXT, "text", -1);
  private static final Target TARGET =
      new Target(
          new TableName("public", "t"),
          List.of(Column.of("id", TEXT), Column.of("city", TEXT), Column.of("noise", TEXT)),
          List.of(0),
          List.of(2),
          true,
          false);

  private final Scd1 rule = new Scd1(TARGET);

  private static Change event(
      int key, long sequence, long line, Operation operation, String city, String noise) {
    return new Change(
        1,
        new Key(1, Row.of("k" + key)),
        operation,
        Sequence.of(Kind.INTEGER, Long.toString(sequence)),
        Position.inFile("feed", line),
        Row.of("k" + key, city, noise),
        null);
  }

  private static Change logged(
      Position position, Operation operation, String city, Position floor) {
    return new Change(
        1,
        new Key(1, Row.of("k")),
        operation,
        Sequence.NONE,
        position,
        Row.of("k", city, ""),
        floor);
  }

  private Newest after(Change change) {
    return rule.merge(null, change).newest();
  }

  @Test
  void lateUpsertDoesNotReviveDeletedKey() {
    Newest deleted = after(event(1, 7, 1, Operation.DELETE, null, null));

    assertThat(rule.merge(deleted, event(1, 5, 2, Operation.UPSERT, "Oslo", "")))
        .isEqualTo(new Scd1.Outcome(Verdict.STALE, deleted, null));
  }

  @Test
  void noiseRaisesTheSequenceAndWritesNothing() {
    Scd1.Outcome noisy =
        rule.merge(
            after(event(1, 1, 1, Operation.UPSERT, "Oslo", "a")),
            event(1, 5, 2, Operation.UPSERT, "Oslo", "b"));

    assertThat(noisy.verdict()).isEqualTo(Verdict.UNCHANGED);
    assertThat(rule.merge(noisy.newest(), event(1, 3, 3, Operation.UPSERT, "Rome", "")).verdict())
        .isEqualTo(Verdict.STALE);
  }

  @Test
  void laterPositionWinsATieWhicheverComesFirst() {
    Change early = event(1, 1, 1, Operation.UPSERT, "Oslo", "");
    Change late = event(1, 1, 2, Operation.UPSERT, "Rome", "");

    assertThat(rule.merge(after(early), late))
        .isEqualTo(new Scd1.Outcome(Verdict.APPLIED, after(late), early.position()));
    assertThat(rule.merge(after(late), early))
        .isEqualTo(new Scd1.Outcome(Verdict.STALE, after(late), late.position()));
  }

  @Test
  void loadedRowReplacesALoadedRowButNeverALoggedOne() {
    Change loaded = logged(Position.LOAD, Operation.UPSERT, "Rome", null);

    assertThat(
            rule.merge(after(logged(Position.LOAD, Operation.UPSERT, "Oslo", null)), loaded)
                .verdict())
        .isEqualTo(Verdict.APPLIED);
    assertThat(
            rule.merge(after(logged(Position.inLog(1, 1), Operation.UPSERT, "Oslo", null)), loaded)
                .verdict())
        .isEqualTo(Verdict.STALE);
  }

  @Test
  void sameRowAfterATruncateIsWrittenAgain() {
    Newest before = after(logged(Position.inLog(1, 1), Operation.UPSERT, "Oslo", null));

    assertThat(
            rule.merge(
                    before,
                    logged(Position.inLog(3, 1), Operation.UPSERT, "Oslo", Position.inLog(2, 0)))
                .verdict())
        .isEqualTo(Verdict.APPLIED);
  }

  @Test
  void shuffledAndRepeatedFeedsGiveTheSortThenReadTable() {
    Random random = Seeds.random("SCD1 against the model");
    for (int round = 0; round < 2_000; round++) {
      List<Change> feed = new ArrayList<>();
      for (int line = random.nextInt(40); line > 0; line--) {
        feed.add(
            event(
                random.nextInt(4),
                random.nextInt(16) - 8,
                line,
                random.nextInt(4) == 0 ? Operation.DELETE : Operation.UPSERT,
                Arrays.asList("Oslo", "Rome", "", null).get(random.nextInt(4)),
                "n" + random.nextInt(3)));
      }
      List<Change> arrivals = new ArrayList<>(feed);
      feed.stream().filter(unused -> random.nextBoolean()).forEach(arrivals::add);
      Collections.shuffle(arrivals, random);

      assertThat(merged(arrivals)).as("%s", arrivals).isEqualTo(sortedThenRead(feed));
    }
  }

  private Map<Key, Row> merged(List<Change> arrivals) {
    Map<Key, Newest> state = new HashMap<>();
    Map<Key, Row> table = new HashMap<>();
    for (Change change : arrivals) {
      Scd1.Outcome outcome = rule.merge(state.get(change.key()), change);
      state.put(change.key(), outcome.newest());
      if (outcome.verdict() == Verdict.APPLIED) {
        write(table, change);
      }
    }
    return table;
  }

  private static Map<Key, Row> sortedThenRead(List<Change> feed) {
    Map<Key, Row> table = new HashMap<>();
    feed.stream()
        .sorted(Comparator.comparing(Change::sequence).thenComparing(Change::position))
        .forEachOrdered(change -> write(table, change));
    return table;
  }

  private static void write(Map<Key, Row> table, Change change) {
    table.compute(
        change.key(),
        (key, old) -> change.operation().deletes() ? null : change.row().project(new int[] {0, 1}));
  }
}
