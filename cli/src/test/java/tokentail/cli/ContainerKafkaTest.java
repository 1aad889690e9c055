package tokentail.cli;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

@Tag("slow")
class ContainerKafkaTest extends KafkaSuite {
  private static KafkaContainer kafka;

  @BeforeAll
  static void startContainer() {
    boolean configured =
        System.getenv("DOCKER_HOST") != null || Files.exists(Path.of("/var/run/docker.sock"));
    assumeTrue(
        configured && DockerClientFactory.instance().isDockerAvailable(),
        "there is no Docker engine");
    kafka = new KafkaContainer("apache/kafka:4.1.0");
    kafka.start();
  }

  @AfterAll
  static void stopContainer() {
    if (kafka != null) {
      kafka.stop();
    }
  }

  @Override
  TestBroker broker() {
    return new TestBroker(kafka.getBootstrapServers());
  }
}
