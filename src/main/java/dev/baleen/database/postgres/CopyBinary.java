package dev.baleen.database.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.sql.SQLException;
import java.util.List;
import org.postgresql.copy.CopyIn;

/**
 * Encodes rows in the binary format of COPY, which spares the server from parsing them. It takes
 * only the usual types, and of those only values in their usual form. A row with any other, such as
 * NaN or a date before Christ, is dropped for the caller to send as text.
 */
public final class CopyBinary extends CopyRows {
  /** The signature, the flags, and the length of an extension that there is not. */
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private final BinaryType[] types;
  private int rowStart;
  private int column;
  private boolean refused;

  /** The types must be exactly those of the table's columns, as the server converts nothing. */
  public CopyBinary(List<BinaryType> types) {
    this.types = types.toArray(BinaryType[]::new);
    put(HEADER, 0, HEADER.length);
  }

  @Override
  public void add(long number) {
    beginValue();
    put(Long.BYTES, Integer.BYTES);
    put(number, Long.BYTES);
  }

  @Override
  public void addNull() {
    beginValue();
    put(-1, Integer.BYTES);
  }

  @Override
  void add(byte[] from, int offset, int length) {
    BinaryType type = beginValue();
    put(0, Integer.BYTES);
    int start = size;
    refused |= !type.encode(from, offset, offset + length, this);
    set(start - Integer.BYTES, size - start, Integer.BYTES);
  }

  private BinaryType beginValue() {
    if (column == 0) {
      rowStart = size;
      put(types.length, Short.BYTES);
    }
    return types[column++];
  }

  @Override
  public boolean endRow() {
    boolean taken = !refused;
    size = taken ? size : rowStart;
    column = 0;
    refused = false;
    return taken;
  }

  @Override
  String options() {
    return " (FORMAT binary)";
  }

  @Override
  public long end(CopyIn copy) throws SQLException {
    put(-1, Short.BYTES);
    return super.end(copy);
  }

  @Override
  boolean isEmpty() {
    return size == HEADER.length;
  }

  /** Appends a number's lowest bytes, the most significant first. */
  void put(long number, int length) {
    reserve(length);
    set(size, number, length);
    size += length;
  }

  void put(byte[] from, int offset, int length) {
    reserve(length);
    System.arraycopy(from, offset, bytes, size, length);
    size += length;
  }

  private void set(int at, long number, int length) {
    long rest = number;
    for (int i = at + length - 1; i >= at; i--, rest >>= Byte.SIZE) {
      bytes[i] = (byte) rest;
    }
  }
}
