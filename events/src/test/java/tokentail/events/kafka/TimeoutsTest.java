package tokentail.events.kafka;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's real clients judge the settings when they are made, and need no broker for that. */
class TimeoutsTest {
  private static Cluster cluster(String settings) {
    Map<String, String> user = new HashMap<>();
    for (String setting : settings.split(",", -1)) {
      user.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    return new Cluster("127.0.0.1:" + listener.getLocalPort(), user);
  }

  private static ServerSocket listener;

  @BeforeAll
  static void listen() throws IOException {
    listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    new Thread(TimeoutsTest::hangUp, "hang-up").start();
  }

  /** A producer whose peer stays silent takes a whole request time-out to close. */
  private static void hangUp() {
    try {
      while (true) {
        listener.accept().close();
      }
    } catch (IOException e) {
      // The listener was closed.
    }
  }

  @AfterAll
  static void stopListening() throws IOException {
    listener.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "request.timeout.ms=60000",
        "request.timeout.ms=60000 ",
        "request.timeout.ms=2147483647",
        "request.timeout.ms=30000,delivery.timeout.ms=30000",
        "request.timeout.ms=60000,linger.ms=20000",
        "delivery.timeout.ms=3000",
        "delivery.timeout.ms=3000,linger.ms=1000",
        "default.api.timeout.ms=2000",
        "linger.ms=30000",
        "session.timeout.ms=900",
        "heartbeat.interval.ms=20000",
        "group.protocol=consumer"
      })
  void everyClientStartsWith(String settings) {
    Cluster cluster = cluster(settings);

    assertDoesNotThrow(() -> cluster.admin().close(Duration.ZERO));
    assertDoesNotThrow(() -> cluster.producer(Map.of()).close(Duration.ZERO));
    assertDoesNotThrow(
        () -> cluster.consumer(Map.of("group.id", "g")).close(CloseOptions.timeout(Duration.ZERO)));
  }

  @Test
  void anAttemptOutlastsTheUsersRequest() {
    Timeouts timeouts = new Timeouts(Map.of("request.timeout.ms", "60000"));

    assertEquals(65_000, timeouts.consumer().get("default.api.timeout.ms"));
    assertEquals(65_100, timeouts.producer().get("max.block.ms"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"request.timeout.ms=1m", "request.timeout.ms=9000,delivery.timeout.ms=1000"})
  void aMistakeOfTheUsersIsNamed(String settings) {
    Cluster cluster = cluster(settings);
    KafkaException error = assertThrows(KafkaException.class, () -> cluster.producer(Map.of()));

    assertTrue(KafkaErrors.needsOperator(error));
    assertTrue(KafkaErrors.explain(error, cluster).contains("request.timeout.ms"));
  }
}
