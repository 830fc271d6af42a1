package dev.baleen.database;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baleen.database.postgres.BinaryType;
import dev.baleen.database.postgres.CopyBinary;
import dev.baleen.database.postgres.CopyText;
import dev.baleen.model.Endpoint;
import dev.baleen.model.Row;
import dev.baleen.model.TableName;
import dev.baleen.testing.Db;
import dev.baleen.testing.Sandbox;
import dev.baleen.testing.Seeds;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The server must make the same of a value in binary as of its text, or refuse both. */
class CopyBinaryIT {
  @RegisterExtension final Sandbox box = new Sandbox();

  private final Random random = Seeds.random("binary COPY");

  private String digits(int least, int most) {
    return random
        .ints(random.nextInt(least, most + 1), 0, 13)
        .mapToObj(n -> n > 9 ? "0" : "" + n)
        .collect(joining());
  }

  private String number(int whole, int decimals) {
    return (random.nextBoolean() ? "-" : "")
        + digits(1, whole)
        + (decimals > 0 && random.nextBoolean() ? "." + digits(1, decimals) : "");
  }

  private String date() {
    return LocalDate.of(1, 1, 1).plusDays(random.nextInt(3_652_059)).toString();
  }

  private String time() {
    return date()
        + DateTimeFormatter.ofPattern(" HH:mm:ss", Locale.ROOT)
            .format(LocalTime.ofSecondOfDay(random.nextInt(86_400)))
        + (random.nextBoolean() ? "." + digits(1, 6) : "");
  }

  /** The usual values must be taken in binary, and the unusual ones left to the text. */
  private void check(String type, Supplier<String> usual, String... unusual) throws SQLException {
    Db db = box.target;
    db.execute(
        "DROP TABLE IF EXISTS b, t; CREATE TABLE b (n bigint, v %1$s); CREATE TABLE t (n bigint, v %1$s)"
            .formatted(type));
    BinaryType encoding;
    try (Database database = Database.open(new Endpoint(db.url(), "postgres", null), "test")) {
      encoding =
          BinaryType.of(database.catalog().columns(new TableName("public", "b")).get(1).type());
    }
    CopyBinary binary = new CopyBinary(List.of(BinaryType.BIGINT, encoding));
    CopyText text = new CopyText();
    for (int n = 0; n < 1_000; n++) {
      Row row = Row.of("" + n, n == 0 ? null : usual.get());
      assertThat(binary.addRow(row)).as(type + " " + row).isTrue();
      text.addRow(row);
      if (n < unusual.length) {
        assertThat(binary.addRow(Row.of("-1", unusual[n]))).as(type + " " + unusual[n]).isFalse();
      }
    }
    binary.copyInto("b", db.connection());
    text.copyInto("t", db.connection());
    assertThat(db.contents("b")).as(type).hasSize(1_000).isEqualTo(db.contents("t"));
  }

  @Test
  void valuesArriveAsTheirTextDoes() throws SQLException {
    check("boolean", () -> random.nextBoolean() ? "t" : "f", "true", "", "2");
    check("smallint", () -> "" + (short) random.nextInt(), "32768", "-32769", "1.0", "", "-", "+1");
    check("integer", () -> "" + random.nextInt(), "2147483648", "-2147483649", " 1");
    check("bigint", () -> number(18, 0), "9223372036854775808", "-9223372036854775808", "1e3");
    check(
        "numeric",
        () -> number(30, 30),
        "NaN",
        "-Infinity",
        "1e5",
        ".5",
        "1.2.3",
        "",
        "-",
        "1".repeat(1_001));
    check("numeric(9,2)", () -> number(6, 4));
    check(
        "date", this::date, "infinity", "0000-01-01", "2026-02-30", "0001-01-01 BC", "10000-01-01");
    check(
        "timestamp",
        this::time,
        "-infinity",
        "2026-01-01 24:00:00",
        "2026-01-01 00:00:00.",
        "2026-01-01 00:00:00+00",
        "2026-01-01 00:00:00.1234567",
        "2026-01-01 00:00:00 BC");
    check("timestamp(2)", this::time);
    check(
        "timestamptz",
        () -> time() + "+00",
        "2026-01-01 00:00:00",
        "2026-01-01 00:00:00+05",
        "+00",
        "2026-01-01 00:00:00+00 BC");
    check("uuid", () -> new UUID(random.nextLong(), random.nextLong()).toString(), "1-2-3-4-5");
    for (String type : List.of("text", "varchar(20)", "char(20)")) {
      check(type, () -> digits(0, 3) + "\t\\N\n\r é😀 ");
    }
  }

  @Test
  @Tag("slow")
  void aValueThatDoesNotFitIsRefused() {
    box.target.execute("CREATE TABLE t (name varchar(2), amount numeric(3,1))");
    for (Row row : List.of(Row.of("abc", "1"), Row.of("a\0", "1"), Row.of("a", "100"))) {
      CopyBinary binary = new CopyBinary(List.of(BinaryType.TEXT, BinaryType.NUMERIC));
      binary.addRow(row);
      assertThatThrownBy(() -> binary.copyInto("t", box.target.connection()))
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(e.getSQLState()).startsWith("22"));
    }
  }
}
