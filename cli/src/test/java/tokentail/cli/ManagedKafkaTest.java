package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.broker.Nodes;
import tokentail.events.kafka.Cluster;
import tokentail.events.kafka.KafkaErrors;
import tokentail.events.kafka.TopicCreator;
import tokentail.events.kafka.TopicWatch;
import tokentail.events.kafka.Topics;

/** A broker with the rules of managed services, whose topics someone else may delete. */
@Tag("slow")
public class ManagedKafkaTest {
  private static final int EVENT_HUBS_REQUEST_BYTES = 1_046_528;
  private static final Duration WEEK = Duration.ofDays(7);

  @TempDir static Path folder;
  private static Nodes.Node broker;
  private static Cluster cluster;
  private static Admin admin;

  /** Public because the broker loads it. */
  public static final class Policy implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata request) {
      if (request.topic().startsWith("__")) {
        return; // The broker's own.
      }
      Map<String, String> settings = request.configs();
      if (settings.containsKey("segment.ms") || settings.containsKey("min.cleanable.dirty.ratio")) {
        throw new PolicyViolationException("compaction cannot be tuned");
      }
      if (settings.containsKey("segment.bytes")) {
        throw new InvalidConfigurationException("segment.bytes is read-only");
      }
      if (request.topic().startsWith("small") && settings.containsKey("max.message.bytes")) {
        throw new PolicyViolationException("max.message.bytes is too large");
      }
      if (Long.parseLong(settings.getOrDefault("retention.ms", "0")) > WEEK.toMillis()) {
        throw new InvalidConfigurationException("a week at most");
      }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @BeforeAll
  static void startBroker() throws Exception {
    broker =
        Nodes.single(
            folder.resolve("data"),
            Nodes.freePort(),
            Map.of(
                "create.topic.policy.class.name",
                Policy.class.getName(),
                "socket.request.max.bytes",
                "" + EVENT_HUBS_REQUEST_BYTES));
    cluster = new Cluster(broker.address(), Map.of("max.request.size", "1000000"));
    admin = cluster.admin();
  }

  @AfterAll
  static void stopBroker() {
    admin.close();
    broker.close();
  }

  private static Map<String, String> settingsOf(String topic) throws Exception {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return admin.describeConfigs(List.of(resource)).all().get().get(resource).entries().stream()
        .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
  }

  @Test
  void createsEveryTopicWithWhatIsAllowed() throws Exception {
    Topics topics = new Topics("allowed", "small", 1, WEEK, 100_000_000);
    TopicCreator.ensure(cluster, topics.forIngest());
    TopicCreator.ensure(cluster, topics.forExport());

    assertEquals(
        Map.of(
            "cleanup.policy",
            "delete",
            "retention.ms",
            "604800000",
            "retention.bytes",
            "100000000"),
        settingsOf(topics.events()));
    assertEquals(
        Map.of("cleanup.policy", "compact", "max.message.bytes", "8388608"),
        settingsOf(topics.positions()));
    assertEquals(Map.of("cleanup.policy", "compact"), settingsOf(topics.state()));
  }

  @Test
  void givesUpIfAnEssentialSettingIsRefused() {
    Topics topics = new Topics("long", "long", 1, WEEK.plusDays(1), -1);
    KafkaException error =
        assertThrows(KafkaException.class, () -> TopicCreator.ensure(cluster, topics.forIngest()));

    assertTrue(KafkaErrors.needsOperator(error));
    String message = KafkaErrors.explain(error, cluster);
    assertTrue(message.contains("to create long: a week at most"), message);
  }

  /** The records are like the parts of a large saved state. The broker drops a larger request. */
  @Test
  void keepsRequestsWithinTheUsersLimit() throws Exception {
    Topics topics = new Topics("large", "large", 8, WEEK, -1);
    TopicCreator.ensure(cluster, topics.forExport());
    Random random = new Random(1);
    try (var producer = cluster.producer(Map.of("retries", 1))) {
      List<Future<?>> sent = new ArrayList<>();
      for (int n = 0; n < 32; n++) {
        byte[] part = new byte[256 << 10];
        random.nextBytes(part);
        byte[] text = Base64.getEncoder().encode(part);
        sent.add(producer.send(new ProducerRecord<>(topics.state(), n % 8, new byte[1], text)));
      }
      for (Future<?> acknowledgement : sent) {
        acknowledgement.get();
      }
      double largest =
          producer.metrics().values().stream()
              .filter(metric -> metric.metricName().name().equals("request-size-max"))
              .mapToDouble(metric -> (double) metric.metricValue())
              .filter(Double::isFinite)
              .max()
              .orElseThrow();
      assertTrue(largest <= EVENT_HUBS_REQUEST_BYTES, largest + " bytes");
    }
  }

  @Test
  void namesATopicThatCameBackWithFewerPartitions() throws Exception {
    Topics topics = new Topics("shrunk", "shrunk", 2, WEEK, -1);
    TopicWatch watch = new TopicWatch(cluster, topics, topics.forIngest());
    watch.ensure();
    KafkaException timeout = new org.apache.kafka.common.errors.TimeoutException();
    assertEquals(timeout, watch.diagnose(timeout));

    admin.deleteTopics(List.of(topics.positions())).all().get();
    admin.createTopics(List.of(new NewTopic(topics.positions(), 1, (short) 1))).all().get();
    Await.until(
        "the diagnosis",
        () -> KafkaErrors.explain(watch.diagnose(timeout), cluster),
        message -> message.contains("shrunk.positions, which was deleted and created again"));
  }

  @Test
  void namesEachDeletedTopicAndWhatCreatingItWouldMean() throws Exception {
    NumberedLog log = new NumberedLog(folder.resolve("chat.log")).append(10);
    Path impatient =
        Files.writeString(
            folder.resolve("client.properties"),
            "default.api.timeout.ms=3000\ndelivery.timeout.ms=3000\nmax.block.ms=3000\n");
    Map<String, String> options =
        Map.of(
            "TOKENTAIL_BOOTSTRAP_SERVERS", broker.address(),
            "TOKENTAIL_KAFKA_CONFIG", impatient.toString(),
            "TOKENTAIL_TOPIC", "gone",
            "TOKENTAIL_RETENTION", "7d",
            "TOKENTAIL_PARTITIONS", "1",
            "TOKENTAIL_LISTEN", "127.0.0.1:0");
    try (Tokentail ingest = Tokentail.start(List.of(), options, "ingest", log.path);
        Tokentail export = Tokentail.start(List.of(), options, "export")) {
      Page.await(export, 9, "llm_used_tokens");
      int saidBefore = ingest.err().length();

      admin.deleteTopics(List.of("gone.positions", "gone.exporter.state")).all().get();
      log.append(1000);
      ingest.awaitMessage("topic gone.positions, which was deleted");
      ingest.awaitMessage("every log is then sent again");
      assertTrue(ingest.get("/readyz").body().contains("gone.positions"));
      export.awaitMessage("topic gone.exporter.state, which was deleted");
      export.awaitMessage("counters and learnt speeds then start again");

      admin.deleteTopics(List.of("gone")).all().get();
      ingest.awaitMessage("topic gone, which was deleted");
      export.awaitMessage("topic gone, which was deleted");
      export.awaitMessage("its events are gone");
      assertFalse(ingest.err().substring(saidBefore).contains("cannot reach"), ingest::err);
    }
  }
}
