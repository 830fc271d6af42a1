package dev.baleen.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** One real broker in this process, on loopback. */
public final class Kafka {
  public static final String SERVERS = start();
  public static final Admin ADMIN = Admin.create(Map.of("bootstrap.servers", SERVERS));

  private static final AtomicInteger TOPICS = new AtomicInteger();

  private Kafka() {}

  private static String start() {
    try {
      String folder =
          Files.createTempDirectory(Path.of("target"), "kafka").toAbsolutePath().toString();
      String broker = "127.0.0.1:" + Cluster.freePort();
      String controller = "127.0.0.1:" + Cluster.freePort();
      Properties settings = new Properties();
      settings.load(
          new StringReader(
              """
              process.roles=broker,controller
              node.id=1
              controller.quorum.voters=1@%2$s
              listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
              controller.listener.names=CONTROLLER
              log.dirs=%3$s
              log.cleaner.enable=false
              offsets.topic.replication.factor=1
              transaction.state.log.replication.factor=1
              transaction.state.log.min.isr=1
              transaction.state.log.num.partitions=1
              """
                  .formatted(broker, controller, folder)));
      new Formatter()
          .setPrintStream(new java.io.PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(1)
          .setClusterId(Uuid.randomUuid().toString())
          .setDirectories(List.of(folder))
          .setMetadataLogDirectory(folder)
          .setControllerListenerName("CONTROLLER")
          .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
          .run();
      new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM).startup();
      return broker;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public static String newTopic(int partitions) throws Exception {
    return create("topic-" + TOPICS.incrementAndGet(), partitions);
  }

  public static String create(String topic, int partitions) throws Exception {
    ADMIN.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
    return topic;
  }

  public static KafkaProducer<String, String> producer(Map<String, Object> more) {
    Map<String, Object> settings = new HashMap<>(more);
    settings.put("bootstrap.servers", SERVERS);
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  /** A null value is a tombstone. */
  public static void send(String topic, int partition, String... values) throws Exception {
    try (KafkaProducer<String, String> producer = producer(Map.of("compression.type", "zstd"))) {
      for (String value : values) {
        producer.send(new ProducerRecord<>(topic, partition, "key", value)).get();
      }
    }
  }
}
