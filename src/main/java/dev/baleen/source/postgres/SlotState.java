package dev.baleen.source.postgres;

import dev.baleen.database.postgres.PostgresTable.Partition;
import dev.baleen.model.Wire;
import dev.baleen.source.StateBytes;
import dev.baleen.source.log.LogOffset;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * PostgreSQL's part of a {@link LogOffset}.
 *
 * @param stamp see {@link SourceWatch#stamp}
 * @param partitions for each flow, the partitions whose rows the target holds
 */
record SlotState(String stamp, Map<Integer, List<Partition>> partitions) {
  private static final int FORMAT = 1;

  byte[] toBytes() {
    return StateBytes.write(
        FORMAT,
        this,
        (out, state) -> {
          Wire.writeText(out, stamp);
          Wire.writeById(
              out, partitions, (to, known) -> Wire.writeList(to, known, SlotState::writePartition));
        });
  }

  static SlotState of(LogOffset offset) {
    return StateBytes.read(
            "the state of the postgres source",
            FORMAT,
            offset.vendorBytes(),
            in ->
                new SlotState(
                    Wire.readText(in),
                    Wire.readById(in, from -> Wire.readList(from, SlotState::readPartition))))
        .orElseThrow();
  }

  private static void writePartition(DataOutput out, Partition partition) throws IOException {
    Wire.writeNumber(out, partition.id());
    Wire.writeNumber(out, partition.attachment());
  }

  private static Partition readPartition(DataInput in) throws IOException {
    return new Partition(Wire.readNumber(in), Wire.readNumber(in));
  }
}
