package dev.baleen.database.postgres;

import dev.baleen.model.Row;

/** Encodes rows into a growing buffer in the text format of COPY, and decodes that format. */
public final class CopyText extends CopyRows {
  /** Decodes one line, which includes its line end. The line's bytes are overwritten. */
  public static Row decode(byte[] line, int width) {
    Row.Builder row = new Row.Builder(width, line.length);
    int at = 0;
    for (int column = 0; column < width; column++, at++) {
      if (line[at] == '\\' && line[at + 1] == 'N') {
        row.addNull();
        at += 2;
        continue;
      }
      int start = at;
      int end = at;
      for (; line[at] != '\t' && line[at] != '\n'; at++) {
        line[end++] = line[at] == '\\' ? unescape(line[++at]) : line[at];
      }
      row.add(line, start, end - start);
    }
    return row.build();
  }

  private static byte unescape(byte letter) {
    return switch (letter) {
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'v' -> 0x0B;
      default -> letter;
    };
  }

  @Override
  public void add(long number) {
    add(Long.toString(number));
  }

  @Override
  public void addNull() {
    reserve(3);
    bytes[size++] = '\\';
    bytes[size++] = 'N';
    bytes[size++] = '\t';
  }

  @Override
  void add(byte[] from, int offset, int length) {
    reserve(2 * length + 1);
    byte[] out = bytes;
    int at = size;
    for (int i = offset; i < offset + length; i++) {
      byte next = from[i];
      if (next == '\\' || next == '\t' || next == '\n' || next == '\r') {
        out[at++] = '\\';
        next = (byte) (next == '\t' ? 't' : next == '\n' ? 'n' : next == '\r' ? 'r' : '\\');
      }
      out[at++] = next;
    }
    out[at++] = '\t';
    size = at;
  }

  @Override
  public boolean endRow() {
    bytes[size - 1] = '\n';
    return true;
  }

  @Override
  String options() {
    return "";
  }
}
