package dev.baleen.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baleen.model.BadValueException;
import dev.baleen.model.Event;
import dev.baleen.model.Position;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Decoder;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.TextFormat;
import dev.baleen.source.text.EventParser;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.ZoneId;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Turns a topic's messages into one flow's events. The message's key is not used. */
final class Messages {
  private static final int MAX_BYTES = 16 << 20;

  private final Decoder decoder;
  private final EventParser parser;
  private final boolean debezium;

  Messages(Flow flow, TextFormat format, ZoneId zone) {
    decoder = new Decoder(flow);
    parser = EventParser.ofJson(format, decoder, zone);
    debezium = format.syntax() == TextFormat.Syntax.DEBEZIUM_JSON;
  }

  List<Event> read(ConsumerRecord<byte[], byte[]> message) {
    Position position = Position.inTopic(message.topic(), message.partition(), message.offset());
    byte[] value = message.value();
    if (value == null) {
      // Debezium sends the delete itself first. Elsewhere a tombstone is the delete, but has no
      // sequence.
      return debezium
          ? List.of()
          : List.of(
              decoder.reject(
                  position,
                  "The message is a tombstone, which has no sequence to order it by. Send deletes"
                      + " as events.",
                  message.key() == null ? "" : new String(message.key(), UTF_8)));
    }
    try {
      return parser.parse(text(value), position);
    } catch (BadValueException e) {
      return List.of(
          decoder.reject(
              position,
              e.reason(),
              new String(value, 0, Math.min(value.length, MAX_BYTES), UTF_8)));
    }
  }

  private static String text(byte[] value) throws BadValueException {
    if (value.length > MAX_BYTES) {
      throw new BadValueException(
          "The message is larger than the limit of " + Texts.count(MAX_BYTES) + " bytes.");
    }
    if (value.length > 0 && value[0] == 0) {
      throw new BadValueException(
          "The message starts with a schema registry's header. Only plain JSON can be read.");
    }
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(value)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new BadValueException("The message is not valid UTF-8.");
    }
  }
}
