package dev.baleen.job.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.model.Key;
import dev.baleen.model.Row;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** When a backlog's batch is committed early. */
class KeyRepeatsTest {
  private final KeyRepeats repeats = new KeyRepeats();

  private long requests(int changes, int keys) {
    return IntStream.range(0, changes)
        .filter(n -> repeats.areRareAfter(new Key(7, Row.of(Integer.toString(n % keys)))))
        .count();
  }

  @Test
  void aLargeBatchOfDistinctKeysAsksOnce() {
    assertThat(requests(KeyRepeats.CHANGES - 1, Integer.MAX_VALUE)).isZero();
    repeats.beginBatch();
    assertThat(requests(2 * KeyRepeats.CHANGES, Integer.MAX_VALUE)).isOne();
  }

  @Test
  void keysThatRepeatAreLeftToCollapse() {
    assertThat(requests(KeyRepeats.CHANGES, KeyRepeats.CHANGES * 2 / 3)).isZero();
  }
}
