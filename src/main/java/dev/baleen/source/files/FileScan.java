package dev.baleen.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baleen.model.BadValueException;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Change;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Event;
import dev.baleen.model.Position;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Decoder;
import dev.baleen.source.JsonRows;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * One pass over one file. The records that an earlier pass has read are only compared with their
 * checksum, so a file may grow but its past may not change.
 */
final class FileScan implements AutoCloseable {
  private static final int RECORDS_PER_STEP = 500;

  private final FileSet.Entry file;
  private final Decoder decoder;
  private final JsonRows rows;
  private final boolean waitsForWriter;
  private final FileProgress earlier;
  private final Lines lines;
  private final CRC32C checksum = new CRC32C();
  private long records;
  private long line;
  private boolean ended;
  private boolean unfinishedLine;

  /** A scan that does not wait for the writer takes an unfinished last line for a bad event. */
  FileScan(
      FileSet.Entry file,
      FileProgress earlier,
      Decoder decoder,
      ZoneId zone,
      boolean waitsForWriter) {
    this.file = file;
    this.earlier = earlier;
    this.decoder = decoder;
    this.waitsForWriter = waitsForWriter;
    rows = new JsonRows(decoder.flow().inputs(), zone);
    lines = new Lines(file);
  }

  /** Reads a few records. */
  void step(Consumer<Event> output) {
    for (int i = 0; i < RECORDS_PER_STEP && !ended; i++) {
      TextRecord record = lines.next();
      if (record != null && (records < earlier.records() || emit(record, output))) {
        checksum.update(record.text().getBytes(UTF_8));
        checksum.update('\n');
        records++;
        line = record.line();
      } else {
        ended = true;
        unfinishedLine = record != null;
      }
      if (records == earlier.records()
          ? checksum.getValue() != earlier.checksum()
          : ended && records < earlier.records()) {
        throw new BaleenException(
            ErrorCode.FILE_CHANGED,
            file.name(),
            "The first %s events of this file have been applied, and have changed since. Put them back, give the new file a name of its own, or run with --resync."
                .formatted(Texts.count(earlier.records())));
      }
    }
  }

  /** Returns false for a last line that its writer has yet to finish. */
  private boolean emit(TextRecord record, Consumer<Event> output) {
    Position position = Position.inFile(file.name(), record.line());
    try {
      if (record.flaw() != null) {
        throw new BadValueException(record.flaw());
      }
      output.accept(
          decoder.decode(
              Change.Operation.UPSERT, rows.read(record.text()), position, null, record::text));
    } catch (BadValueException e) {
      if (waitsForWriter && !record.ended() && !JsonRows.isWhole(record.text())) {
        return false;
      }
      output.accept(decoder.reject(position, e.reason(), record.text()));
    }
    return true;
  }

  boolean hasEnded() {
    return ended;
  }

  boolean endsInUnfinishedLine() {
    return unfinishedLine;
  }

  FileProgress progress() {
    if (records < earlier.records()) {
      return earlier;
    }
    FileProgress read = new FileProgress(file.name(), records, checksum.getValue(), -1, 0);
    return ended && !unfinishedLine ? read.finished(file) : read;
  }

  /** The last record that is new in this pass, if there is one. */
  Optional<Position> newest() {
    return records > earlier.records()
        ? Optional.of(Position.inFile(file.name(), line))
        : Optional.empty();
  }

  FileSet.Entry file() {
    return file;
  }

  int flow() {
    return decoder.flow().id();
  }

  @Override
  public void close() {
    lines.close();
  }
}
