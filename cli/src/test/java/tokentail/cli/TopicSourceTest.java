package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Agents that read numbered lines from a topic of a real broker. */
@Tag("slow")
class TopicSourceTest {
  private static final int PARTITIONS = 4;

  private final TestBroker broker = TestBroker.shared();
  private final String events = broker.newTopic();
  private final String lines = broker.newTopic();
  private final Producer<byte[], byte[]> shipper = broker.cluster().producer(Map.of());
  private final Committed committed = new Committed(broker.bootstrapServers(), events);
  private final List<NumberedLog> logs =
      IntStream.range(0, PARTITIONS)
          .mapToObj(n -> new NumberedLog(Path.of("s" + n + ".log")))
          .toList();
  private Path config;

  @BeforeEach
  void configure(@TempDir Path folder) throws Exception {
    config = Files.writeString(folder.resolve("config.yaml"), "sources:\n- kafka-topic: " + lines);
    try (Admin admin = broker.cluster().admin()) {
      admin.createTopics(List.of(new NewTopic(lines, PARTITIONS, (short) 1))).all().get();
    }
    // A short session, so that the test does not wait long for a frozen agent to be given up.
    Files.writeString(
        folder.resolve("kafka.properties"), "session.timeout.ms=6000\ntransaction.timeout.ms=4000");
  }

  @AfterEach
  void close() {
    shipper.close();
    committed.close();
  }

  @Test
  void givesEachLineOnceThoughTheAgentIsKilledAndCountsWhatExpired() throws Exception {
    send(
        0,
        "[2026-03-02 10:00:00] server_args=ServerArgs(model_path='qwen', served_model_name='qwen')");
    try (Tokentail agent = start("a")) {
      ship(5_000);
      Await.until("a first commit", () -> !committed.catchUp().tally("s0").seen.isEmpty());
      ship(5_000);
      agent.kill();
    }
    send(0, "[2026-03-02 10:00:01] INFO:     127.0.0.1:1 - \"POST /generate HTTP/1.1\" 200 OK");
    try (Tokentail agent = start("a")) {
      ship(100);
      logs.forEach(committed::assertHolds);
      agent.stop();
    }
    JsonNode request = committed.ofType("http_request").get(0);
    assertEquals("qwen", request.path("model").asText(), "the parser's state outlives the kill");
    assertEquals("kafka:" + lines + "/0", request.path("file").asText());
    assertEquals(1 + 2 * 5_000 / 2, request.path("offset").asLong());
    assertTrue(
        committed.ofType("lifecycle").get(0).path("stale").asBoolean(), "history must not page");

    long expired = shipper.send(new ProducerRecord<>(lines, 1, null, new byte[1])).get().offset();
    try (Admin admin = broker.cluster().admin()) {
      admin
          .deleteRecords(
              Map.of(new TopicPartition(lines, 1), RecordsToDelete.beforeOffset(expired + 1)))
          .all()
          .get();
    }
    ship(100);
    try (Tokentail once = start("b", "--once")) {
      Tokentail.Result result = once.awaitExit();
      assertEquals(0, result.status(), result.err());
      assertTrue(result.err().contains("/1: up to 1 records expired"), result.err());
    }
    logs.forEach(committed::assertHolds);
  }

  @Test
  void twoAgentsSplitThePartitionsAndOneThatFrozeRepeatsNothing() throws Exception {
    try (Tokentail first = start("a");
        Tokentail second = start("b")) {
      for (Tokentail agent : List.of(first, second)) {
        Await.until("a split", () -> ship(20) && agent.err().contains("reading 2 of its 4"));
      }
      Await.until(
          "word of the partitions that are another's",
          () -> committed.ofType("heartbeat").toString().contains("moved"));
      ship(5_000);
      signal(first, "-STOP");
      try {
        int before = second.err().length();
        Await.until(
            "a takeover", () -> ship(20) && second.err().indexOf("reading 4 of its 4", before) > 0);
        logs.forEach(committed::assertHolds);
      } finally {
        signal(first, "-CONT");
      }
      int before = first.err().length();
      Await.until(
          "a return", () -> ship(20) && first.err().indexOf("reading 2 of its 4", before) > 0);
      ship(20);
      logs.forEach(committed::assertHolds);
    }
  }

  private static void signal(Tokentail agent, String signal) throws Exception {
    String command = "kill " + signal + " " + agent.process().pid();
    assertEquals(0, new ProcessBuilder("sh", "-c", command).start().waitFor());
  }

  private Tokentail start(String host, String... more) {
    List<Object> args =
        new ArrayList<>(
            List.of(
                "ingest",
                "--config",
                config,
                "--kafka-config",
                config.resolveSibling("kafka.properties"),
                "--bootstrap-servers",
                broker.bootstrapServers(),
                "--topic",
                events,
                "--partitions",
                1,
                "--host-name",
                host));
    args.addAll(List.of(more));
    return Tokentail.start(args.toArray());
  }

  /** Gives each server so many more lines, two to a record. */
  private boolean ship(int count) {
    for (int n = 0; n < count / 2 * PARTITIONS; n++) {
      send(n % PARTITIONS, logs.get(n % PARTITIONS).next(2));
    }
    shipper.flush();
    return true;
  }

  private void send(int server, String text) {
    byte[] key = logs.get(server).server().getBytes(UTF_8);
    var unused = shipper.send(new ProducerRecord<>(lines, server, key, text.getBytes(UTF_8)));
  }
}
