package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A topic of log lines on the shared broker, and the commands that read it. */
final class ShippedTopic {
  final TestBroker broker = TestBroker.shared();
  final String name = broker.newTopic();
  final String events = broker.newTopic();
  private final Path config;

  ShippedTopic(Path folder, int partitions) throws Exception {
    config = Files.writeString(folder.resolve("config.yaml"), "sources:\n- kafka-topic: " + name);
    try (Admin admin = broker.cluster().admin()) {
      admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all().get();
    }
  }

  /** The JSON in which Fluent Bit ships a pod's line, or with {@code P} a piece of one. */
  static String envelope(String node, String pod, String flag, String text) {
    ObjectNode json = new ObjectMapper().createObjectNode().put("log", text).put("_p", flag);
    json.putObject("kubernetes").put("host", node).put("pod_name", pod);
    return json.toString();
  }

  void send(int partition, String key, String... values) {
    send(Map.of(), partition, key, Stream.of(values).map(value -> value.getBytes(UTF_8)));
  }

  void send(Map<String, ?> settings, int partition, String key, Stream<byte[]> values) {
    try (Producer<byte[], byte[]> shipper = broker.cluster().producer(settings)) {
      values.forEach(
          value -> {
            var unused =
                shipper.send(
                    new ProducerRecord<>(
                        name, partition, key == null ? null : key.getBytes(UTF_8), value));
          });
    }
  }

  Tokentail ingest(String host, Object... more) {
    return start(
        "ingest",
        Stream.concat(Stream.of("--config", config, "--host-name", host), Stream.of(more)));
  }

  Tokentail.Result ingestOnce() {
    try (Tokentail once = ingest("a", "--once")) {
      return once.awaitExit();
    }
  }

  Tokentail export() {
    return start("export", Stream.of("--listen", "127.0.0.1:0", "--idle-after", "5s"));
  }

  Committed committed() {
    return new Committed(broker.bootstrapServers(), events);
  }

  private Tokentail start(String command, Stream<Object> more) {
    return Tokentail.start(
        Stream.concat(
                Stream.of(
                    command,
                    "--bootstrap-servers",
                    broker.bootstrapServers(),
                    "--topic",
                    events,
                    "--partitions",
                    5),
                more)
            .toArray());
  }
}
