package dev.baleen.job.operator;

import static dev.baleen.job.operator.Backlog.State.BEHIND;
import static dev.baleen.job.operator.Backlog.State.CAUGHT_UP;
import static dev.baleen.job.operator.Backlog.State.UNDER_WAY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.model.event.SourceProgress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** When checkpoints may be further apart. The source's clock is years away from ours. */
class BacklogTest {
  private static final long RUN = 7;
  private static final long TICK = Duration.ofMillis(100).toNanos();
  private static final Instant SOURCE_START = Instant.parse("2020-01-01T00:00:00Z");

  private final Backlog backlog = new Backlog(RUN, 0);
  private long now;

  private Backlog.State read(int seconds, boolean inTable) {
    for (int tick = 0; tick < 10 * seconds; tick++) {
      now += TICK;
      backlog.busy(inTable, now);
    }
    return backlog.state(now);
  }

  private Backlog.State progress(long run, int lagSeconds) {
    Instant asOf = SOURCE_START.plusNanos(now).minusSeconds(lagSeconds);
    backlog.progress(
        new SourceProgress(SourceProgress.Phase.STREAMING, "", asOf, asOf, false, run, List.of()),
        now);
    return backlog.state(now);
  }

  @Test
  void runIsBehindUntilItHasReadWhatWaitedForIt() {
    assertThat(backlog.state(now)).isEqualTo(UNDER_WAY);
    assertThat(read(1, false)).isEqualTo(BEHIND);
    assertThat(progress(RUN - 1, 0)).isEqualTo(BEHIND);
    assertThat(progress(RUN, 0)).isEqualTo(CAUGHT_UP);
    assertThat(read(60, false)).isEqualTo(CAUGHT_UP);
  }

  @Test
  void quietReaderIsNotKeptWaitingForACheckpoint() {
    read(1, false);
    assertThat(backlog.state(now + 5 * TICK)).isEqualTo(UNDER_WAY);
  }

  @Test
  void loadOfManySmallTablesIsCommittedAsItGoes() {
    assertThat(read(31, true)).isEqualTo(BEHIND);
    IntStream.range(0, 100).forEach(table -> backlog.nextTable(now));
    assertThat(read(1, true)).isEqualTo(UNDER_WAY);
  }

  @Test
  void loadInPagesIsCommittedAsItGoes() {
    read(31, true);
    backlog.page(now);
    assertThat(backlog.state(now)).isEqualTo(UNDER_WAY);
  }

  @Test
  void onlyALongLoadCounts() {
    assertThat(read(29, true)).isEqualTo(UNDER_WAY);
    assertThat(read(2, true)).isEqualTo(BEHIND);
  }

  @Test
  void runFallsBehindWhenItsLagGrows() {
    progress(RUN, 0);
    read(10, false);
    assertThat(progress(RUN, 4)).isEqualTo(CAUGHT_UP);
    read(10, false);
    assertThat(progress(RUN, 6)).isEqualTo(BEHIND);
    read(10, false);
    assertThat(progress(RUN, 1)).isEqualTo(CAUGHT_UP);
  }

  @Test
  void timeInTheFutureIsForgottenAtTheNextPause() {
    read(1, false);
    progress(RUN, -3_600);
    now += 10 * TICK;
    progress(RUN, 0);
    read(1, false);
    assertThat(progress(RUN, 0)).isEqualTo(CAUGHT_UP);
  }
}
