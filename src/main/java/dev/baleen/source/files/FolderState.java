package dev.baleen.source.files;

import dev.baleen.model.Mark;
import dev.baleen.model.Wire;
import dev.baleen.source.SoleSplit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** What the reader of files keeps in a checkpoint. */
final class FolderState {
  private static final int FORMAT = 1;

  private final Map<Integer, Map<String, FileProgress>> flows = new HashMap<>();
  private final Map<Integer, FilesSeen> seen = new HashMap<>();
  Mark.Phase phase = Mark.Phase.LOADING;
  String cursor = "";
  @Nullable Instant sourceTime;

  /** The progress of a flow's files, by name. */
  Map<String, FileProgress> files(int flow) {
    return flows.computeIfAbsent(flow, unused -> new HashMap<>());
  }

  /** Counts a file that is new to the flow, and returns all that it has seen. */
  FilesSeen see(int flow, String name) {
    return seen.merge(flow, new FilesSeen(1, name), FilesSeen::plus);
  }

  SoleSplit toSplit() {
    DataOutputSerializer out = new DataOutputSerializer(1 << 10);
    try {
      out.writeInt(FORMAT);
      out.writeBoolean(phase == Mark.Phase.STREAMING);
      Wire.writeText(out, cursor);
      Wire.writeNullable(out, sourceTime, Wire::writeInstant);
      Wire.writeById(
          out, flows, (to, files) -> Wire.writeList(to, files.values(), FileProgress::write));
      Wire.writeById(out, seen, (to, files) -> Wire.writeText(to, files.toToken()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new SoleSplit(out.getCopyOfBuffer());
  }

  static FolderState of(SoleSplit split) {
    FolderState state = new FolderState();
    if (split.state().length == 0) {
      return state;
    }
    DataInputDeserializer in = new DataInputDeserializer(split.state());
    try {
      Wire.checkFormat("the state of the files source", in.readInt(), FORMAT);
      state.phase = in.readBoolean() ? Mark.Phase.STREAMING : Mark.Phase.LOADING;
      state.cursor = Wire.readText(in);
      state.sourceTime = Wire.readNullable(in, Wire::readInstant);
      Wire.readById(in, from -> Wire.readList(from, FileProgress::read))
          .forEach(
              (flow, files) -> files.forEach(file -> state.files(flow).put(file.name(), file)));
      state.seen.putAll(Wire.readById(in, from -> FilesSeen.ofToken(Wire.readText(from))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return state;
  }
}
