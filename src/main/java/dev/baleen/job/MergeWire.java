package dev.baleen.job;

import dev.baleen.merge.Current;
import dev.baleen.merge.Newest;
import dev.baleen.merge.Node;
import dev.baleen.merge.Patched;
import dev.baleen.merge.Sighting;
import dev.baleen.merge.Stamp;
import dev.baleen.merge.Truncations;
import dev.baleen.model.Digest;
import dev.baleen.model.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The bytes of the merge's state. */
final class MergeWire {
  private MergeWire() {}

  static void writeNewest(DataOutput out, Newest newest) throws IOException {
    writeStamp(out, new Stamp(newest.sequence(), newest.position()));
    Wire.writeNullable(out, newest.content(), MergeWire::writeDigest);
  }

  static Newest readNewest(DataInput in) throws IOException {
    return new Newest(
        Wire.readSequence(in), Wire.readPosition(in), Wire.readNullable(in, MergeWire::readDigest));
  }

  private static void writeDigest(DataOutput out, Digest digest) throws IOException {
    out.writeLong(digest.high());
    out.writeLong(digest.low());
  }

  private static Digest readDigest(DataInput in) throws IOException {
    return new Digest(in.readLong(), in.readLong());
  }

  private static void writeStamp(DataOutput out, Stamp stamp) throws IOException {
    Wire.writeSequence(out, stamp.sequence());
    Wire.writePosition(out, stamp.position());
  }

  private static Stamp readStamp(DataInput in) throws IOException {
    return new Stamp(Wire.readSequence(in), Wire.readPosition(in));
  }

  /** Most columns share a stamp, so each stamp is written once, with its columns. */
  static void writePatched(DataOutput out, Patched patched) throws IOException {
    writeNewest(out, patched.newest());
    Wire.writeNullable(out, patched.deleted(), MergeWire::writeStamp);
    Wire.writeRow(out, patched.row());
    Map<Stamp, List<Long>> columns = new HashMap<>();
    patched
        .written()
        .forEach(
            (column, stamp) ->
                columns.computeIfAbsent(stamp, unused -> new ArrayList<>()).add((long) column));
    Wire.writeList(
        out,
        columns.entrySet(),
        (to, group) -> {
          writeStamp(to, group.getKey());
          Wire.writeList(to, group.getValue(), Wire::writeNumber);
        });
  }

  static Patched readPatched(DataInput in) throws IOException {
    Map<Integer, Stamp> written = new HashMap<>();
    Patched patched =
        new Patched(
            readNewest(in), Wire.readNullable(in, MergeWire::readStamp), Wire.readRow(in), written);
    for (long left = Wire.readNumber(in); left > 0; left--) {
      Stamp stamp = readStamp(in);
      Wire.readList(in, Wire::readNumber).forEach(column -> written.put(column.intValue(), stamp));
    }
    return patched;
  }

  static void writeCurrent(DataOutput out, Current current) throws IOException {
    writeStamp(out, current.stamp());
    out.writeLong(current.transaction());
    Wire.writeInstant(out, current.at());
    Wire.writeNullable(out, current.before(), MergeWire::writeOpen);
    Wire.writeNullable(out, current.after(), MergeWire::writeOpen);
  }

  static Current readCurrent(DataInput in) throws IOException {
    return new Current(
        readStamp(in),
        in.readLong(),
        Wire.readInstant(in),
        Wire.readNullable(in, MergeWire::readOpen),
        Wire.readNullable(in, MergeWire::readOpen));
  }

  private static void writeOpen(DataOutput out, Current.Open open) throws IOException {
    Wire.writeRow(out, open.row());
    Wire.writeInstant(out, open.from());
  }

  private static Current.Open readOpen(DataInput in) throws IOException {
    return new Current.Open(Wire.readRow(in), Wire.readInstant(in));
  }

  static void writeNode(DataOutput out, Node node) throws IOException {
    Wire.writeList(out, node.entries(), MergeWire::writeEntry);
    Wire.writeList(out, node.slots(), MergeWire::writeSlot);
    Wire.writeList(out, node.children(), DataOutput::writeInt);
    Wire.writeNumber(out, node.nextId());
  }

  static Node readNode(DataInput in) throws IOException {
    return new Node(
        Wire.readList(in, MergeWire::readEntry),
        Wire.readList(in, MergeWire::readSlot),
        Wire.readList(in, DataInput::readInt),
        (int) Wire.readNumber(in));
  }

  private static void writeEntry(DataOutput out, Node.Entry entry) throws IOException {
    writeSlot(out, entry.slot());
    Wire.writePosition(out, entry.position());
    Wire.writeNullable(out, entry.row(), Wire::writeRow);
    Wire.writeRow(out, entry.validity());
  }

  private static Node.Entry readEntry(DataInput in) throws IOException {
    return new Node.Entry(
        readSlot(in),
        Wire.readPosition(in),
        Wire.readNullable(in, Wire::readRow),
        Wire.readRow(in));
  }

  private static void writeSlot(DataOutput out, Node.Slot slot) throws IOException {
    out.writeBoolean(slot.boundary());
    Wire.writeSequence(out, slot.sequence());
    out.writeByte(slot.rank());
  }

  private static Node.Slot readSlot(DataInput in) throws IOException {
    return new Node.Slot(in.readBoolean(), Wire.readSequence(in), in.readByte());
  }

  static void writeTruncation(DataOutput out, Truncations.Entry entry) throws IOException {
    out.writeInt(entry.target());
    Wire.writeSequence(out, entry.sequence());
    Wire.writeRow(out, entry.values());
  }

  static Truncations.Entry readTruncation(DataInput in) throws IOException {
    return new Truncations.Entry(in.readInt(), Wire.readSequence(in), Wire.readRow(in));
  }

  static void writeSighting(DataOutput out, Sighting sighting) throws IOException {
    Wire.writeNumber(out, sighting.pass());
    Wire.writeNumber(out, sighting.line());
    Wire.writeNumber(out, sighting.born());
  }

  static Sighting readSighting(DataInput in) throws IOException {
    return new Sighting(Wire.readNumber(in), Wire.readNumber(in), Wire.readNumber(in));
  }
}
