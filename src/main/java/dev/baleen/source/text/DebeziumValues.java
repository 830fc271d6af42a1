package dev.baleen.source.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.baleen.model.BadValueException;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType;
import dev.baleen.model.ColumnType.Kind;
import dev.baleen.model.Literals;
import dev.baleen.model.Moment;
import dev.baleen.pipeline.TextFormat;
import dev.baleen.pipeline.TextFormat.DecimalHandling;
import dev.baleen.pipeline.TextFormat.EpochUnit;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Undoes Debezium's encodings: decimals as Base64 of their unscaled bytes, and times as counts
 * since 1970. A schema says which is which. Without one, the declared type does, and doubt is an
 * error.
 */
final class DebeziumValues {
  /** What Debezium writes for PostgreSQL's infinite timestamps. */
  private static final Map<Long, String> INFINITIES =
      Map.of(9223372036825200000L, "infinity", -9223372036832400000L, "-infinity");

  /** Read as microseconds, milliseconds of any year up to 2286 fall within months of 1970. */
  private static final long SMALLEST_SURE_MICROS = 10_000_000_000_000L;

  private static final int MAX_SCALE = 16_383;

  private final TextFormat format;
  private final ZoneId zone;

  DebeziumValues(TextFormat format, ZoneId zone) {
    this.format = format;
    this.zone = zone;
  }

  /** The schemas of the row's fields, by name. */
  static Map<String, JsonNode> fieldSchemas(JsonNode schema) {
    Map<String, JsonNode> schemas = new HashMap<>();
    for (JsonNode part : schema.path("fields")) {
      if (Set.of("before", "after").contains(part.path("field").asText())) {
        part.path("fields").forEach(field -> schemas.put(field.path("field").asText(), field));
      }
    }
    return schemas;
  }

  String read(Column column, JsonNode value, @Nullable JsonNode known) throws BadValueException {
    ColumnType type = column.type();
    JsonNode schema = Objects.requireNonNullElse(known, MissingNode.getInstance());
    String logical = schema.path("name").asText("").replaceFirst(".*\\.", "");
    String text = value.isValueNode() ? value.asText() : value.toString();
    if (type.kind() == Kind.JSON) {
      JsonRows.checkJson(text, type); // Debezium carries a document as a string.
    } else if (value.path("value").isTextual() && value.path("scale").isInt()) {
      text = unscaled(value.path("value").asText(), value.path("scale").asInt());
    } else if (!value.isValueNode()) {
      throw new BadValueException("is not a single value; declare the column as json");
    } else if (value.isTextual() && logical.equals("Decimal")) {
      text = unscaled(text, schema.path("parameters").path("scale").asInt());
    } else if (value.isTextual() && type.kind() == Kind.DECIMAL && known == null) {
      text = decimal(type, text);
    } else if (value.isIntegralNumber()
        && Set.of(Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ).contains(type.kind())) {
      text = time(column, value, logical);
    }
    return Literals.parse(type, text, zone);
  }

  private static String unscaled(String base64, int scale) throws BadValueException {
    try {
      if (base64.length() > 2_000 || scale > MAX_SCALE || scale < -MAX_SCALE) {
        throw new BadValueException("is too large for a decimal");
      }
      return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale).toString();
    } catch (IllegalArgumentException e) {
      throw new BadValueException("is not a decimal in Base64");
    }
  }

  private String decimal(ColumnType type, String text) throws BadValueException {
    DecimalHandling mode = format.decimalHandling();
    if (mode == null) {
      boolean base64 = text.length() % 4 == 0 && text.matches("[A-Za-z0-9+/]+={0,2}");
      if (base64 && text.matches("(?i)\\+?(\\d+(e\\+?\\d+)?|infinity)")) {
        throw new BadValueException(
            "is both a number and Base64; set decimal_handling_mode to precise or string, as the"
                + " connector has it");
      }
      mode = base64 ? DecimalHandling.PRECISE : DecimalHandling.STRING;
    }
    if (mode == DecimalHandling.PRECISE && type.precision() == ColumnType.UNLIMITED) {
      throw new BadValueException(
          "has no scale without its schema; declare the column with the source's, such as"
              + " numeric(18,2)");
    }
    return mode == DecimalHandling.PRECISE ? unscaled(text, type.scale()) : text;
  }

  private String time(Column column, JsonNode value, String logical) throws BadValueException {
    Kind kind = column.type().kind();
    long count = value.asLong();
    if (kind != Kind.TIME && INFINITIES.containsKey(count)) {
      return INFINITIES.getOrDefault(count, "");
    }
    try {
      if (!value.canConvertToLong()) {
        throw new ArithmeticException();
      }
      if (logical.equals("Date") || (kind == Kind.DATE && logical.isEmpty())) {
        return Moment.text(LocalDate.ofEpochDay(count));
      }
      Instant instant = Instant.EPOCH.plus(count, unit(column, count, logical));
      if (kind == Kind.TIME) {
        return LocalTime.ofNanoOfDay(Duration.between(Instant.EPOCH, instant).toNanos()).toString();
      }
      // A count is a wall time, written as if it were in UTC. Only the envelope's own are instants.
      String wall =
          DateTimeFormatter.ISO_LOCAL_DATE_TIME
              .format(LocalDateTime.ofInstant(instant, ZoneOffset.UTC))
              .replaceFirst("^\\+", "");
      return kind == Kind.TIMESTAMPTZ ? wall + "Z" : wall;
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadValueException("is out of range for " + column.type() + "; check epoch_unit");
    }
  }

  private ChronoUnit unit(Column column, long count, String logical) throws BadValueException {
    if (logical.contains("Time") || column.name().endsWith("ts_ms")) {
      return logical.startsWith("Micro")
          ? ChronoUnit.MICROS
          : logical.startsWith("Nano") ? ChronoUnit.NANOS : ChronoUnit.MILLIS;
    }
    EpochUnit given = format.epochUnit();
    if (given != null) {
      return ChronoUnit.valueOf(given.name());
    }
    // Debezium's own rule: milliseconds up to a precision of 3.
    boolean millis = column.type().precision() <= 3;
    boolean tiny = count > -SMALLEST_SURE_MICROS && count < SMALLEST_SURE_MICROS;
    boolean doubtful =
        column.type().kind() != Kind.TIME
            && count != 0
            && (millis
                ? count > 26 * SMALLEST_SURE_MICROS
                : tiny || count > 26_000 * SMALLEST_SURE_MICROS);
    if (doubtful) {
      throw new BadValueException(
          "may count milliseconds, microseconds or nanoseconds; set epoch_unit, or declare"
              + " timestamp(3) for milliseconds");
    }
    return millis ? ChronoUnit.MILLIS : ChronoUnit.MICROS;
  }
}
