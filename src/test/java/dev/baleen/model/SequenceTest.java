package dev.baleen.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.model.ColumnType.Kind;
import dev.baleen.testing.Seeds;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SequenceTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = ':',
      quoteCharacter = '"',
      value = {
        "DECIMAL:-Infinity,-100,-99.5,-1.01,-1,-0.001,0,0.001,0.1,1,1.01,9,10,123456789012345678901234567890,Infinity,NaN",
        "FLOAT:-Infinity,-1e+300,-1,-5e-324,0,5e-324,1,1e+300,Infinity,NaN",
        "DATE:-infinity,0044-03-15 BC,0001-12-31"
            + " BC,0001-01-01,1970-01-01,9999-12-31,5874897-12-31,infinity",
        "TIMESTAMPTZ:\"1969-12-31 23:59:59.9+00,1970-01-01 00:00:00+00,1970-01-01"
            + " 00:00:00.000001+00,1970-01-01 00:00:00.1+00\"",
        "TIME:\"00:00:00,09:00:00,23:59:59.999999,24:00:00\"",
        "TEXT:10,9,Z,a,aa,é,\uFFFD,😀",
        "BOOLEAN:f,t"
      })
  void valuesSortByTheirType(Kind kind, String rising) {
    List<Sequence> sequences =
        Pattern.compile(",").splitAsStream(rising).map(value -> Sequence.of(kind, value)).toList();

    assertThat(sequences).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void pairsSortLeftToRightLikeTheirValues() {
    Random random = Seeds.random("sequence order");
    for (int i = 0; i < 20_000; i++) {
      BigDecimal[] n =
          Stream.generate(() -> BigDecimal.valueOf(random.nextInt(240) - 120, random.nextInt(3)))
              .limit(4)
              .toArray(BigDecimal[]::new);
      int expected = n[0].compareTo(n[2]) != 0 ? n[0].compareTo(n[2]) : n[1].compareTo(n[3]);

      assertThat(Integer.signum(pair(n[0], n[1]).compareTo(pair(n[2], n[3]))))
          .as(Arrays.toString(n))
          .isEqualTo(expected);
    }
  }

  private static Sequence pair(BigDecimal first, BigDecimal second) {
    return Sequence.of(Kind.DECIMAL, first.toPlainString())
        .then(Kind.DECIMAL, second.toPlainString());
  }

  @Test
  void shorterTextSortsFirstWhateverFollowsIt() {
    assertThat(Sequence.of(Kind.TEXT, "a").then(Kind.TEXT, "z"))
        .isLessThan(Sequence.of(Kind.TEXT, "aa").then(Kind.TEXT, "a"));
  }
}
