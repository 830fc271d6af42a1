package dev.baleen.source.files;

import dev.baleen.model.BaleenException;
import dev.baleen.model.Encoding;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.TextFormat;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The records of a file that are not blank, whatever its compression, its Unicode form and its line
 * ends. A record is a line, or in a CSV table as many lines as its quotes span.
 */
final class Lines implements AutoCloseable {
  static final int MAX_LENGTH = 16 << 20;
  static final String UNKNOWN_ENCODING =
      "The line is not valid UTF-8, nor in the encoding that is set. Save the file as UTF-8, or set"
          + " encoding in the source, such as windows-1252.";

  /** Stands in for bytes that are not text. No decoder gives half of a surrogate pair by itself. */
  private static final char UNDECODABLE = (char) 0xDC00;

  private final String name;
  private final char[] buffer = new char[1 << 16];
  private Reader reader = Reader.nullReader();
  private int at;
  private int end;
  private long line;
  private boolean afterReturn;
  private boolean insideLongLine;
  private boolean cutOff;
  private @Nullable Character delimiter;

  Lines(FileSet.Entry file, TextFormat format) {
    name = file.name();
    try {
      reader = open(Files.newInputStream(file.path()), format.encoding());
    } catch (EOFException e) {
      cutOff = true;
    } catch (IOException e) {
      throw FileSet.unreadable(name, e);
    }
  }

  /** A byte order mark outranks the encoding that is set. */
  private Reader open(InputStream file, @Nullable String given) throws IOException {
    try {
      InputStream in = new BufferedInputStream(file);
      String magic = HexFormat.of().formatHex(peek(in));
      if (magic.startsWith("1f8b")) {
        in = new BufferedInputStream(gunzip(in));
      } else if (magic.equals("504b0304") || magic.equals("d0cf11e0")) {
        throw new BaleenException(
            ErrorCode.BAD_FILE,
            name,
            "This is a workbook or a zip archive, not text. Save it as CSV, or unpack it.");
      }
      Encoding encoding = Encoding.detect(peek(in));
      in.skipNBytes(encoding.markLength());
      Charset charset =
          given == null || encoding.markLength() > 0 ? encoding.charset() : Charset.forName(given);
      return new InputStreamReader(
          in,
          charset
              .newDecoder()
              .onMalformedInput(CodingErrorAction.REPLACE)
              .onUnmappableCharacter(CodingErrorAction.REPLACE)
              .replaceWith(String.valueOf(UNDECODABLE)));
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /** The JDK's stream takes a damaged later member for the end of the file. */
  @SuppressWarnings("deprecation") // Flink's distribution has a release without the builder.
  private static InputStream gunzip(InputStream in) throws IOException {
    return new GzipCompressorInputStream(in, true);
  }

  private static byte[] peek(InputStream in) throws IOException {
    in.mark(4);
    byte[] start = in.readNBytes(4);
    in.reset();
    return start;
  }

  /** Passes over the titles and the header. From here on, quotes can hold line ends. */
  void startTable(CsvLayout layout) {
    for (TextRecord title = next(); title != null && title.line() < layout.line(); ) {
      title = next();
    }
    delimiter = layout.delimiter();
  }

  /** Whether a compressed file has ended too early. It may still be on its way. */
  boolean isCutOff() {
    return cutOff;
  }

  /** The next records, up to a number of them and a bound on their size. */
  List<TextRecord> first(int limit) {
    List<TextRecord> records = new ArrayList<>();
    long characters = 0;
    for (TextRecord record = next(); record != null; record = next()) {
      records.add(record);
      characters += record.text().length();
      if (records.size() == limit || characters > MAX_LENGTH) {
        break;
      }
    }
    return records;
  }

  @Nullable TextRecord next() {
    try {
      TextRecord record = record();
      while (record != null && record.flaw() == null && record.text().isBlank()) {
        record = record();
      }
      return record;
    } catch (IOException e) {
      throw FileSet.unreadable(name, e);
    }
  }

  /** A line end inside quotes becomes a line feed, however the file was saved. */
  private @Nullable TextRecord record() throws IOException {
    TextRecord first = read();
    if (first == null
        || delimiter == null
        || first.text().indexOf('"') < 0
        || !CsvFields.staysOpen(first.text(), delimiter, false)) {
      return first;
    }
    StringBuilder text = new StringBuilder(first.text());
    for (TextRecord more = read(); more != null && text.length() <= MAX_LENGTH; more = read()) {
      text.append('\n').append(more.text());
      if (!CsvFields.staysOpen(more.text(), delimiter, true)) {
        return record(first.line(), text, more.ended());
      }
    }
    if (text.length() > MAX_LENGTH) {
      throw new BaleenException(
          ErrorCode.BAD_FILE,
          name + ":" + first.line(),
          "A quote opens here, and is not closed within the limit of "
              + Texts.count(MAX_LENGTH)
              + " characters. Close it.");
    }
    return cutOff
        ? null
        : new TextRecord(first.line(), text.toString(), false, TextRecord.OPEN_QUOTE);
  }

  private @Nullable TextRecord read() throws IOException {
    StringBuilder text = new StringBuilder();
    while (at < end || fill()) {
      if (afterReturn && buffer[at] == '\n') {
        at++;
      }
      afterReturn = false;
      int start = at;
      while (at < end && buffer[at] != '\n' && buffer[at] != '\r') {
        at++;
      }
      if (!insideLongLine) {
        text.append(buffer, start, at - start);
      }
      if (text.length() > MAX_LENGTH) {
        insideLongLine = true;
        return new TextRecord(
            ++line,
            text.substring(0, 1_000),
            true,
            "The line is longer than the limit of " + Texts.count(MAX_LENGTH) + " characters.");
      }
      if (at < end) {
        afterReturn = buffer[at++] == '\r';
        if (!insideLongLine) {
          return record(++line, text, true);
        }
        insideLongLine = false;
      }
    }
    return text.isEmpty() || cutOff ? null : record(++line, text, false);
  }

  private boolean fill() throws IOException {
    at = 0;
    end = 0;
    try {
      end = cutOff ? 0 : Math.max(0, reader.read(buffer));
    } catch (EOFException e) {
      cutOff = true;
    }
    return end > 0;
  }

  /**
   * Files that were joined end to end keep their byte order marks, and DOS ends one with Ctrl-Z.
   */
  private static TextRecord record(long line, StringBuilder builder, boolean ended) {
    String text = builder.substring(!builder.isEmpty() && builder.charAt(0) == '\uFEFF' ? 1 : 0);
    return new TextRecord(
        line,
        text.equals("\u001A") ? "" : text,
        ended,
        isUndecodable(text) ? UNKNOWN_ENCODING : null);
  }

  static boolean isUndecodable(String text) {
    return text.indexOf(UNDECODABLE) >= 0
        && text.codePoints().anyMatch(point -> point == UNDECODABLE);
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (IOException e) {
      throw FileSet.unreadable(name, e);
    }
  }
}
