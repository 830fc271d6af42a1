package dev.baleen.source.kafka;

import static java.util.stream.Collectors.joining;

import dev.baleen.model.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * How far a topic has been read.
 *
 * @param id the broker's, which differs for a topic that is made anew under the same name
 * @param next by partition, the first offset that has not been read
 */
record TopicOffsets(String topic, String id, Map<Integer, Long> next) {
  private static final int FORMAT = 1;

  /** Whether the first load has ended, and each topic's offsets. */
  record State(boolean loaded, List<TopicOffsets> topics) {

    byte[] toBytes() {
      DataOutputSerializer out = new DataOutputSerializer(128);
      try {
        out.writeInt(FORMAT);
        out.writeBoolean(loaded);
        Wire.writeList(
            out,
            topics,
            (to, topic) -> {
              Wire.writeText(to, topic.topic());
              Wire.writeText(to, topic.id());
              Wire.writeById(to, topic.next(), Wire::writeNumber);
            });
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return out.getCopyOfBuffer();
    }

    static State of(byte[] bytes) {
      DataInputDeserializer in = new DataInputDeserializer(bytes);
      try {
        Wire.checkFormat("the state of the kafka source", in.readInt(), FORMAT);
        return new State(
            in.readBoolean(),
            Wire.readList(
                in,
                from ->
                    new TopicOffsets(
                        Wire.readText(from),
                        Wire.readText(from),
                        Wire.readById(from, Wire::readNumber))));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    String toText() {
      return Base64.getEncoder().encodeToString(toBytes());
    }

    static State parse(String text) {
      return of(Base64.getDecoder().decode(text));
    }
  }

  @Override
  public String toString() {
    return topic
        + " "
        + new TreeMap<>(next)
            .entrySet().stream()
                .map(offset -> offset.getKey() + ":" + offset.getValue())
                .collect(joining(","));
  }
}
