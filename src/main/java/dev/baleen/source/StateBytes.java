package dev.baleen.source;

import dev.baleen.model.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** A reader's state as bytes that start with the number of their format. */
public final class StateBytes {
  private StateBytes() {}

  public static <T> byte[] write(int format, T state, Wire.Writer<T> writer) {
    DataOutputSerializer out = new DataOutputSerializer(1 << 10);
    try {
      out.writeInt(format);
      writer.write(out, state);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.getCopyOfBuffer();
  }

  /** Nothing for a reader that has not run yet. A newer format is refused. */
  public static <T> Optional<T> read(String what, int format, byte[] bytes, Wire.Reader<T> reader) {
    if (bytes.length == 0) {
      return Optional.empty();
    }
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    try {
      Wire.checkFormat(what, in.readInt(), format);
      return Optional.of(reader.read(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
