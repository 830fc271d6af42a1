package dev.baleen.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.baleen.model.error.Texts;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values of a row as canonical UTF-8 text, in one byte array that passes unchanged from
 * decoding to staging. A value can also be NULL, or an unchanged TOAST value: a large one that the
 * log left out because the update did not change it.
 *
 * <p>The array holds the number of values, and then a header and the bytes of each. The number and
 * the headers are variable-length integers. A header is 0 for NULL, 1 for an unchanged TOAST value,
 * and otherwise the length plus 2. Keys are stored in this form, so it is part of the state format.
 */
public final class Row {
  private static final int NULL = 0;
  private static final int UNCHANGED_TOAST = 1;
  private static final int PRESENT = 2;

  public static final Row EMPTY = of();

  private final byte[] bytes;

  /** For each value, where its bytes start and then its header. */
  private final int[] index;

  private Row(byte[] bytes, int[] index) {
    this.bytes = bytes;
    this.index = index;
  }

  public static Row of(@Nullable String... values) {
    Builder row = new Builder(values.length);
    for (String value : values) {
      row.add(value);
    }
    return row.build();
  }

  /** Makes a row of an array that {@link #bytes} returned, without copying it. */
  public static Row wrap(byte[] bytes) {
    int width = numberAt(bytes, 0);
    int[] index = new int[2 * width];
    int at = numberBytes(width);
    for (int i = 0; i < index.length; i += 2) {
      int header = numberAt(bytes, at);
      at += numberBytes(header);
      index[i] = at;
      index[i + 1] = header;
      at += Math.max(0, header - PRESENT);
    }
    Objects.checkFromIndexSize(0, at, bytes.length);
    return new Row(bytes, index);
  }

  private static int numberAt(byte[] bytes, int start) {
    int number = 0;
    for (int at = start, shift = 0; ; at++, shift += 7) {
      number |= (bytes[at] & 0x7F) << shift;
      if (bytes[at] >= 0) {
        return number;
      }
    }
  }

  private static int numberBytes(int number) {
    return number < 0x80 ? 1 : 1 + numberBytes(number >>> 7);
  }

  /** The row's own array, not a copy. */
  public byte[] bytes() {
    return bytes;
  }

  public int width() {
    return index.length / 2;
  }

  public boolean isNull(int column) {
    return header(column) == NULL;
  }

  public boolean isUnchangedToast(int column) {
    return header(column) == UNCHANGED_TOAST;
  }

  public boolean isPresent(int column) {
    return header(column) >= PRESENT;
  }

  public boolean hasNull() {
    return IntStream.range(0, width()).anyMatch(this::isNull);
  }

  public boolean hasUnchangedToast() {
    for (int column = 0; column < width(); column++) {
      if (isUnchangedToast(column)) {
        return true;
      }
    }
    return false;
  }

  public int offset(int column) {
    return index[2 * column];
  }

  public int length(int column) {
    return Math.max(0, header(column) - PRESENT);
  }

  private int header(int column) {
    return index[2 * column + 1];
  }

  /** The value, or null if it is NULL or an unchanged TOAST value. */
  public @Nullable String text(int column) {
    return isPresent(column) ? new String(bytes, offset(column), length(column), UTF_8) : null;
  }

  public boolean sameValue(int column, Row other) {
    return header(column) == other.header(column)
        && Arrays.equals(
            bytes,
            offset(column),
            offset(column) + length(column),
            other.bytes,
            other.offset(column),
            other.offset(column) + length(column));
  }

  /** This row with its unchanged TOAST values taken from another row. */
  public Row withToastFrom(Row other) {
    Builder row = new Builder(width());
    for (int column = 0; column < width(); column++) {
      row.add(isUnchangedToast(column) ? other : this, column);
    }
    return row.build();
  }

  public Row project(List<Integer> columns) {
    return project(columns.stream().mapToInt(Integer::intValue).toArray());
  }

  public Row project(int[] columns) {
    boolean leading = true;
    int size = 0;
    for (int i = 0; i < columns.length; i++) {
      leading &= columns[i] == i;
      size += length(columns[i]) + 2;
    }
    if (leading && columns.length == width()) {
      return this;
    }
    if (leading && columns.length > 0 && width() <= Byte.MAX_VALUE) {
      // Both widths take one byte, so the values stay where they are.
      int last = columns.length - 1;
      byte[] start = Arrays.copyOf(bytes, offset(last) + length(last));
      start[0] = (byte) columns.length;
      return new Row(start, Arrays.copyOf(index, 2 * columns.length));
    }
    Builder row = new Builder(columns.length, size);
    for (int column : columns) {
      row.add(this, column);
    }
    return row.build();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row && Arrays.equals(bytes, row.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return IntStream.range(0, width())
        .mapToObj(column -> isUnchangedToast(column) ? "unchanged" : Texts.show(text(column)))
        .collect(joining(", ", "(", ")"));
  }

  /** Builds a row from left to right. It must be given exactly as many values as its width. */
  public static final class Builder {
    private final int[] index;
    private byte[] bytes;
    private int size;
    private int filled;

    public Builder(int width) {
      this(width, 16 * width);
    }

    public Builder(int width, int expectedBytes) {
      index = new int[2 * width];
      bytes = new byte[expectedBytes + 8];
      writeNumber(width);
    }

    public void add(@Nullable String value) {
      if (value == null) {
        begin(NULL);
      } else {
        byte[] encoded = value.getBytes(UTF_8);
        add(encoded, 0, encoded.length);
      }
    }

    public void add(Row from, int column) {
      if (from.isPresent(column)) {
        add(from.bytes, from.offset(column), from.length(column));
      } else {
        begin(from.header(column));
      }
    }

    public void add(byte[] from, int offset, int length) {
      begin(length + PRESENT);
      System.arraycopy(from, offset, bytes, size, length);
      size += length;
    }

    public void addNull() {
      begin(NULL);
    }

    public void addUnchangedToast() {
      begin(UNCHANGED_TOAST);
    }

    public Row build() {
      if (filled != index.length) {
        throw new IllegalStateException("A row lacks values");
      }
      return new Row(Arrays.copyOf(bytes, size), index);
    }

    private void begin(int header) {
      int needed = size + header + 5;
      if (needed > bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * bytes.length));
      }
      writeNumber(header);
      index[filled++] = size;
      index[filled++] = header;
    }

    private void writeNumber(int number) {
      int rest = number;
      for (; rest >= 0x80; rest >>>= 7) {
        bytes[size++] = (byte) (rest | 0x80);
      }
      bytes[size++] = (byte) rest;
    }
  }
}
