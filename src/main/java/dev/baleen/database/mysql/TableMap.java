package dev.baleen.database.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baleen.model.ColumnType;
import dev.baleen.model.TableName;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** How the rows of one table are laid out in the events that follow. It has no names. */
public final class TableMap {
  static final int TINY = 1;
  static final int SHORT = 2;
  static final int LONG = 3;
  static final int FLOAT = 4;
  static final int DOUBLE = 5;
  static final int LONGLONG = 8;
  static final int INT24 = 9;
  static final int DATE = 10;
  static final int YEAR = 13;
  static final int VARCHAR = 15;
  static final int BIT = 16;
  static final int TIMESTAMP = 17;
  static final int DATETIME = 18;
  static final int TIME = 19;
  static final int JSON = 245;
  static final int DECIMAL = 246;
  static final int ENUM = 247;
  static final int SET = 248;
  static final int BLOB = 252;
  static final int STRING = 254;

  private final TableName name;
  final int[] types;

  /** A length, a count of digits, or for a decimal its precision times 256 plus its scale. */
  final int[] sizes;

  public TableMap(BinlogEvent event) {
    ByteBuffer in = event.body();
    in.position(in.position() + 8);
    name = new TableName(text(in), text(in));
    types = new int[packed(in)];
    sizes = new int[types.length];
    Arrays.setAll(types, i -> in.get() & 0xFF);
    packed(in);
    for (int i = 0; i < types.length; i++) {
      describe(i, in);
    }
  }

  private void describe(int column, ByteBuffer in) {
    // 140 and 141 are MariaDB's compressed columns, 242 a vector and 255 a geometry.
    switch (types[column]) {
      case FLOAT, DOUBLE, TIMESTAMP, DATETIME, TIME, JSON, BLOB, 140, 242, 255 ->
          sizes[column] = in.get() & 0xFF;
      case VARCHAR, 141, 253 -> sizes[column] = in.getShort() & 0xFFFF;
      case DECIMAL -> sizes[column] = (in.get() & 0xFF) << 8 | (in.get() & 0xFF);
      case BIT -> sizes[column] = Integer.signum(in.get()) + (in.get() & 0xFF);
      case STRING -> {
        int real = in.get() & 0xFF;
        types[column] = real | 0x30;
        sizes[column] = (~real & 0x30) << 4 | (in.get() & 0xFF);
      }
      default -> {}
    }
  }

  private static String text(ByteBuffer in) {
    byte[] text = new byte[in.get() & 0xFF];
    in.get(text).get();
    return new String(text, UTF_8);
  }

  static int packed(ByteBuffer in) {
    int first = in.get() & 0xFF;
    return first < 251 ? first : (int) little(in, first == 252 ? 2 : first == 253 ? 3 : 8);
  }

  static long little(ByteBuffer in, int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value |= (in.get() & 0xFFL) << (8 * i);
    }
    return value;
  }

  static long big(ByteBuffer in, int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value = value << 8 | (in.get() & 0xFF);
    }
    return value;
  }

  public TableName name() {
    return name;
  }

  public int width() {
    return types.length;
  }

  /** Reads the length of a value, if it has one, and returns how many bytes follow. */
  int length(int column, ByteBuffer in) {
    int size = sizes[column];
    return switch (types[column]) {
      case TINY, YEAR -> 1;
      case SHORT -> 2;
      case INT24, DATE, 11 -> 3;
      case LONG, FLOAT, 7 -> 4;
      case LONGLONG, DOUBLE, 12 -> 8;
      case TIME -> 3 + (size + 1) / 2;
      case TIMESTAMP -> 4 + (size + 1) / 2;
      case DATETIME -> 5 + (size + 1) / 2;
      case BIT, ENUM, SET -> size;
      case DECIMAL -> BinlogValues.decimalBytes(size >> 8, size & 0xFF);
      case VARCHAR, STRING, 141, 253 -> (int) little(in, size < 256 ? 1 : 2);
      case JSON, BLOB, 140, 242, 255 -> (int) little(in, size);
      default ->
          throw new IllegalStateException(
              "The log of " + name + " has the unknown type " + types[column]);
    };
  }

  /**
   * Whether the column's values can be read as those of this type, which may have been widened
   * since.
   */
  public boolean holds(int column, ColumnType type) {
    String name = MySqlTypes.vendor(type).name();
    return name.matches(
        switch (types[column]) {
          case TINY, SHORT, INT24, LONG, LONGLONG -> ".*int";
          case FLOAT -> "float";
          case DOUBLE -> "double";
          case DECIMAL -> "decimal";
          case DATE -> "date";
          case YEAR -> "year";
          case TIME -> "time";
          case TIMESTAMP -> "timestamp";
          case DATETIME -> "datetime";
          case BIT -> "bit";
          case ENUM -> "enum";
          case SET -> "set";
          case JSON -> "json";
          case VARCHAR, STRING, BLOB -> ".*(char|text|binary|blob)";
          default -> "";
        });
  }
}
