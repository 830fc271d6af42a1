package dev.baleen.database.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baleen.model.ColumnType;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * The types that {@link CopyBinary} can encode from canonical text. The forms are those that the
 * types' receive functions read, such as {@code numeric_recv}. They check a column's length and
 * precision just as the text's input functions do.
 */
public enum BinaryType {
  BOOLEAN,
  SMALLINT,
  INTEGER,
  BIGINT,
  NUMERIC,
  TEXT,
  DATE,
  TIMESTAMP,
  TIMESTAMPTZ,
  UUID,
  /** Any other type. Only its NULL can be sent. */
  OTHER;

  private static final long INVALID = Long.MIN_VALUE;
  private static final int LONG_DIGITS = 18;
  private static final int MOST_NUMERIC_CHARACTERS = 1_000;
  private static final int DIGITS_PER_GROUP = 4;
  private static final int NEGATIVE = 0x4000;
  private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
  private static final int DATE_LENGTH = "2000-01-01".length();
  private static final int SECONDS_LENGTH = "2000-01-01 00:00:00".length();
  private static final byte[] UTC = {'+', '0', '0'};
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){4}\\p{XDigit}{8}");

  public static BinaryType of(ColumnType type) {
    return switch (type.base()) {
      case "boolean" -> BOOLEAN;
      case "smallint" -> SMALLINT;
      case "integer" -> INTEGER;
      case "bigint" -> BIGINT;
      case "numeric" -> NUMERIC;
      case "text", "character varying", "bpchar" -> TEXT;
      case "date" -> DATE;
      case "timestamp without time zone" -> TIMESTAMP;
      case "timestamp with time zone" -> TIMESTAMPTZ;
      case "uuid" -> UUID;
      default -> OTHER;
    };
  }

  /** Appends the value between two places of the text. Returns false if it has an unusual form. */
  boolean encode(byte[] text, int start, int end, CopyBinary out) {
    return switch (this) {
      case TEXT -> {
        out.put(text, start, end - start);
        yield true;
      }
      case BOOLEAN -> put(end - start == 1 ? truth(text[start]) : INVALID, 1, out);
      case SMALLINT -> put(integer(text, start, end), Short.BYTES, out);
      case INTEGER -> put(integer(text, start, end), Integer.BYTES, out);
      case BIGINT -> put(integer(text, start, end), Long.BYTES, out);
      case NUMERIC -> numeric(text, start, end, out);
      case DATE -> put(end - start == DATE_LENGTH ? day(text, start) : INVALID, Integer.BYTES, out);
      case TIMESTAMP -> put(microsecond(text, start, end), Long.BYTES, out);
      case TIMESTAMPTZ -> {
        int zone = end - UTC.length;
        yield zone > start
            && Arrays.equals(text, zone, end, UTC, 0, UTC.length)
            && put(microsecond(text, start, zone), Long.BYTES, out);
      }
      case UUID -> uuid(new String(text, start, end - start, ISO_8859_1), out);
      case OTHER -> false;
    };
  }

  private static boolean put(long number, int length, CopyBinary out) {
    out.put(number, length);
    return number != INVALID && number >> (Byte.SIZE * length - 1) == number >> (Long.SIZE - 1);
  }

  private static long truth(byte letter) {
    return letter == 't' ? 1 : letter == 'f' ? 0 : INVALID;
  }

  /** The number that 1 to 18 digits spell, or -1 for any other text. */
  private static long digits(byte[] text, int start, int end) {
    long number = 0;
    for (int at = start; at < end; at++) {
      int digit = text[at] - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      number = 10 * number + digit;
    }
    return end <= start || end - start > LONG_DIGITS ? -1 : number;
  }

  private static long integer(byte[] text, int start, int end) {
    boolean negative = end > start && text[start] == '-';
    long size = digits(text, negative ? start + 1 : start, end);
    return size < 0 ? INVALID : negative ? -size : size;
  }

  /** The digits go in groups of four, counted from the decimal point in both directions. */
  private static boolean numeric(byte[] text, int start, int end, CopyBinary out) {
    boolean negative = end > start && text[start] == '-';
    int first = negative ? start + 1 : start;
    int point = first;
    while (point < end && text[point] != '.') {
      point++;
    }
    if (point == first || end - start > MOST_NUMERIC_CHARACTERS) {
      return false;
    }
    int scale = Math.max(0, end - point - 1);
    int before = (point - first + DIGITS_PER_GROUP - 1) / DIGITS_PER_GROUP;
    int after = (scale + DIGITS_PER_GROUP - 1) / DIGITS_PER_GROUP;
    out.put(before + after, Short.BYTES);
    out.put(before - 1, Short.BYTES);
    out.put(negative ? NEGATIVE : 0, Short.BYTES);
    out.put(scale, Short.BYTES);
    for (int group = -before; group < after; group++) {
      int from = point + DIGITS_PER_GROUP * group + (group < 0 ? 0 : 1);
      long value = digits(text, Math.max(from, first), Math.min(from + DIGITS_PER_GROUP, end));
      if (value < 0) {
        return false;
      }
      out.put(padded(value, from + DIGITS_PER_GROUP - end), Short.BYTES);
    }
    return true;
  }

  private static long padded(long number, int zeros) {
    long result = number;
    for (int i = 0; i < zeros; i++) {
      result *= 10;
    }
    return result;
  }

  /** The days since 2000 of a date in the years 1 to 9999. */
  private static long day(byte[] text, int at) {
    int year = (int) digits(text, at, at + 4);
    int month = (int) digits(text, at + 5, at + 7);
    int day = (int) digits(text, at + 8, at + 10);
    if (year < 1 || text[at + 4] != '-' || text[at + 7] != '-') {
      return INVALID;
    }
    try {
      return LocalDate.of(year, month, day).toEpochDay() - EPOCH_DAY;
    } catch (DateTimeException e) {
      return INVALID;
    }
  }

  /** The microseconds since 2000. */
  private static long microsecond(byte[] text, int at, int end) {
    int decimals = end - at - SECONDS_LENGTH - 1;
    if (decimals < -1 || decimals > ColumnType.MICROSECONDS) {
      return INVALID;
    }
    long day = day(text, at);
    long hour = digits(text, at + 11, at + 13);
    long minute = digits(text, at + 14, at + 16);
    long second = digits(text, at + 17, at + 19);
    long fraction = decimals < 0 ? 0 : text[at + 19] == '.' ? digits(text, at + 20, end) : -1;
    boolean usual =
        day != INVALID
            && text[at + 10] == ' '
            && text[at + 13] == ':'
            && text[at + 16] == ':'
            && (hour | minute | second | fraction) >= 0
            && hour < 24
            && minute < 60
            && second < 60;
    return usual
        ? (((day * 24 + hour) * 60 + minute) * 60 + second) * 1_000_000
            + padded(fraction, ColumnType.MICROSECONDS - decimals)
        : INVALID;
  }

  private static boolean uuid(String text, CopyBinary out) {
    if (!UUID_TEXT.matcher(text).matches()) {
      return false;
    }
    java.util.UUID id = java.util.UUID.fromString(text);
    out.put(id.getMostSignificantBits(), Long.BYTES);
    out.put(id.getLeastSignificantBits(), Long.BYTES);
    return true;
  }
}
