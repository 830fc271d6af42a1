package dev.baleen.source.tables;

import dev.baleen.model.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one table's next poll needs to know of the last. The tokens stand for the rows that were
 * read above the floor, at it, and with a NULL cursor.
 *
 * @param floor the one that the last poll used
 * @param comparedAt when its keys were last compared
 * @param loads the {@link Flow#loads} that have been begun
 */
record PollState(
    Window window,
    @Nullable String floor,
    String above,
    String ties,
    String nulls,
    @Nullable String warning,
    Instant comparedAt,
    long loads) {
  PollState compared(Instant time) {
    return new PollState(window, floor, above, ties, nulls, warning, time, loads);
  }

  static void write(DataOutput out, PollState state) throws IOException {
    Wire.writeList(
        out,
        state.window.marks(),
        (to, mark) -> {
          Wire.writeNullable(to, mark.value(), Wire::writeText);
          Wire.writeInstant(to, mark.takenAt());
          Wire.writeList(to, mark.open(), Wire::writeText);
        });
    Wire.writeNullable(out, state.floor, Wire::writeText);
    for (String token : List.of(state.above, state.ties, state.nulls)) {
      Wire.writeText(out, token);
    }
    Wire.writeNullable(out, state.warning, Wire::writeText);
    Wire.writeInstant(out, state.comparedAt);
    Wire.writeNumber(out, state.loads);
  }

  static PollState read(DataInput in) throws IOException {
    return new PollState(
        new Window(
            Wire.readList(
                in,
                from ->
                    new Window.HighMark(
                        Wire.readNullable(from, Wire::readText),
                        Wire.readInstant(from),
                        Set.copyOf(Wire.readList(from, Wire::readText))))),
        Wire.readNullable(in, Wire::readText),
        Wire.readText(in),
        Wire.readText(in),
        Wire.readText(in),
        Wire.readNullable(in, Wire::readText),
        Wire.readInstant(in),
        Wire.readNumber(in));
  }
}
