package dev.baleen.source.files;

import dev.baleen.model.Encoding;
import dev.baleen.model.Texts;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** The lines of a file that are not blank, whatever its Unicode form and its line ends. */
final class Lines implements AutoCloseable {
  static final int MAX_LENGTH = 16 << 20;

  /** Stands in for bytes that are not text. No decoder gives half of a surrogate pair by itself. */
  private static final char UNDECODABLE = (char) 0xDC00;

  private final String name;
  private final Reader reader;
  private final Charset charset;
  private final char[] buffer = new char[1 << 16];
  private int at;
  private int end;
  private long line;
  private boolean afterReturn;
  private boolean insideLongLine;

  Lines(FileSet.Entry file) {
    name = file.name();
    try {
      InputStream in = new BufferedInputStream(Files.newInputStream(file.path()));
      in.mark(4);
      Encoding encoding = Encoding.detect(in.readNBytes(4));
      in.reset();
      in.skipNBytes(encoding.markLength());
      charset = encoding.charset();
      reader =
          new InputStreamReader(
              in,
              charset
                  .newDecoder()
                  .onMalformedInput(CodingErrorAction.REPLACE)
                  .replaceWith(String.valueOf(UNDECODABLE)));
    } catch (IOException e) {
      throw FileSet.unreadable(name, e);
    }
  }

  @Nullable TextRecord next() {
    try {
      TextRecord record = read();
      while (record != null && record.flaw() == null && record.text().isBlank()) {
        record = read();
      }
      return record;
    } catch (IOException e) {
      throw FileSet.unreadable(name, e);
    }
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
          return record(text, true);
        }
        insideLongLine = false;
      }
    }
    return text.isEmpty() ? null : record(text, false);
  }

  private boolean fill() throws IOException {
    at = 0;
    end = Math.max(0, reader.read(buffer));
    return end > 0;
  }

  private TextRecord record(StringBuilder builder, boolean ended) {
    // Files that were joined end to end keep their byte order marks.
    String text = builder.substring(!builder.isEmpty() && builder.charAt(0) == '\uFEFF' ? 1 : 0);
    boolean undecodable =
        text.indexOf(UNDECODABLE) >= 0 && text.codePoints().anyMatch(point -> point == UNDECODABLE);
    return new TextRecord(
        ++line,
        text,
        ended,
        undecodable
            ? "The line is not valid " + charset + ". Save the file with the encoding UTF-8."
            : null);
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
