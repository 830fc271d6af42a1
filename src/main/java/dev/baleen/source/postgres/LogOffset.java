package dev.baleen.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.baleen.database.postgres.PostgresTable.Partition;
import dev.baleen.model.Origin;
import dev.baleen.model.Position;
import dev.baleen.model.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.connectors.base.source.meta.offset.Offset;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The log reader's state, which Flink CDC stores as the offset of the stream split.
 *
 * <p>It names whole transactions, never a change's own log position: those are neither unique nor
 * in the order of their commits.
 *
 * @param position every transaction that commits before it has been emitted
 * @param openCommit the commit position of a transaction that is partly emitted, or 0
 * @param openMessages how many of that transaction's changes are emitted
 * @param loadEnd the first load ends when the log has passed it; 0 until the log is first read
 * @param began when the first load began, by the source's clock
 * @param stamp see {@link SourceWatch#stamp}
 * @param floors for each flow, the position of its last TRUNCATE
 * @param partitions for each flow, the partitions whose rows the target holds
 */
record LogOffset(
    long position,
    long openCommit,
    long openMessages,
    long loadEnd,
    @Nullable Instant sourceTime,
    Instant began,
    String stamp,
    Map<Integer, Position> floors,
    Map<Integer, List<Partition>> partitions) {

  private static final int FORMAT = 1;
  private static final String KEY = "baleen";

  static LogOffset at(
      long position, Instant began, String stamp, Map<Integer, List<Partition>> partitions) {
    return new LogOffset(position, 0, 0, 0, null, began, stamp, Map.of(), partitions);
  }

  Origin.Transaction load() {
    return new Origin.Transaction(0, began);
  }

  static LogOffset of(Offset offset) {
    return parse(requireNonNull(offset.getOffset().get(KEY)));
  }

  /** Flink CDC compares offsets by their {@code lsn}. */
  Offset toOffset() {
    return PostgresOffset.of(Map.of("lsn", Long.toString(position), KEY, toText()));
  }

  String toText() {
    DataOutputSerializer out = new DataOutputSerializer(128);
    try {
      for (long number : new long[] {FORMAT, position, openCommit, openMessages, loadEnd}) {
        Wire.writeNumber(out, number);
      }
      Wire.writeNullable(out, sourceTime, Wire::writeInstant);
      Wire.writeInstant(out, began);
      Wire.writeText(out, stamp);
      Wire.writeById(out, floors, Wire::writePosition);
      Wire.writeById(
          out, partitions, (to, known) -> Wire.writeList(to, known, LogOffset::writePartition));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Base64.getEncoder().encodeToString(out.getCopyOfBuffer());
  }

  static LogOffset parse(String text) {
    DataInputDeserializer in = new DataInputDeserializer(Base64.getDecoder().decode(text));
    try {
      Wire.checkFormat("the state of the postgres source", (int) Wire.readNumber(in), FORMAT);
      return new LogOffset(
          Wire.readNumber(in),
          Wire.readNumber(in),
          Wire.readNumber(in),
          Wire.readNumber(in),
          Wire.readNullable(in, Wire::readInstant),
          Wire.readInstant(in),
          Wire.readText(in),
          Wire.readById(in, Wire::readPosition),
          Wire.readById(in, from -> Wire.readList(from, LogOffset::readPartition)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void writePartition(DataOutput out, Partition partition) throws IOException {
    Wire.writeNumber(out, partition.id());
    Wire.writeNumber(out, partition.attachment());
  }

  private static Partition readPartition(DataInput in) throws IOException {
    return new Partition(Wire.readNumber(in), Wire.readNumber(in));
  }
}
