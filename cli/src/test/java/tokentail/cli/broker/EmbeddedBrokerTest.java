package tokentail.cli.broker;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.TestBroker;
import tokentail.events.Failure;
import tokentail.events.kafka.TopicCreator;
import tokentail.events.kafka.Topics;

@Tag("slow")
class EmbeddedBrokerTest {
  @TempDir Path folder;

  @Test
  void createsTheEventsTopicWithItsSizeCap() throws Exception {
    TestBroker broker = TestBroker.shared();
    Topics topics = new Topics(broker.newTopic(), "group", 1, Duration.ofDays(1), 64 << 20);
    TopicCreator.ensure(broker.cluster(), topics.forIngest());
    TopicCreator.ensure(broker.cluster(), topics.forIngest());
    try (Admin admin = broker.cluster().admin()) {
      var topic = new ConfigResource(ConfigResource.Type.TOPIC, topics.events());
      var config =
          Await.until(
              "the topic",
              () -> admin.describeConfigs(List.of(topic)).all().get().get(topic),
              found -> true);
      assertEquals("67108864", config.get("retention.bytes").value());
      assertEquals("4194304", config.get("segment.bytes").value());
    }
  }

  @Test
  void namesAPortInUse() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Failure failure =
          assertThrows(Failure.class, () -> EmbeddedBroker.open(folder, taken.getLocalPort()));
      assertTrue(failure.getMessage().contains("--broker-port"), failure.getMessage());
    }
  }

  @Test
  void refusesTheDataDirOfALaterRelease() throws Exception {
    Files.writeString(folder.resolve("format"), "2\n");
    Failure failure = assertThrows(Failure.class, () -> EmbeddedBroker.open(folder, 0));
    assertTrue(failure.getMessage().contains("later tokentail"), failure.getMessage());
  }

  @Test
  void mendsPoliciesUnderWhichPositionsExpireOrEventsAreCompacted() throws Exception {
    TestBroker broker = TestBroker.shared();
    Topics topics = new Topics(broker.newTopic(), "group", 1, Duration.ofDays(1), -1);
    try (Admin admin = broker.cluster().admin()) {
      admin
          .createTopics(
              List.of(
                  new NewTopic(topics.positions(), 1, (short) 1),
                  new NewTopic(topics.events(), 1, (short) 1)
                      .configs(Map.of("cleanup.policy", "compact"))))
          .all()
          .get();
      Await.until(
          "the topics",
          () ->
              admin
                  .listTopics()
                  .names()
                  .get()
                  .containsAll(List.of(topics.events(), topics.positions())));

      TopicCreator.ensure(broker.cluster(), topics.forIngest());

      Map.of(topics.positions(), "compact", topics.events(), "delete")
          .forEach(
              (name, policy) -> {
                var topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
                Await.until(
                    name + " to be mended",
                    () ->
                        admin
                            .describeConfigs(List.of(topic))
                            .all()
                            .get()
                            .get(topic)
                            .get("cleanup.policy")
                            .value(),
                    policy::equals);
              });
    }
  }
}
