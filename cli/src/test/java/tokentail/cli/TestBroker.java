package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import tokentail.cli.broker.EmbeddedBroker;
import tokentail.cli.broker.Nodes;
import tokentail.events.kafka.Cluster;

/** A broker that tests share. They keep apart by topic. */
public final class TestBroker {
  private static final AtomicInteger TOPICS = new AtomicInteger();
  private static TestBroker shared;

  private final String bootstrapServers;

  public TestBroker(String bootstrapServers) {
    this.bootstrapServers = bootstrapServers;
  }

  /** The embedded broker of this JVM, started on first use. */
  public static synchronized TestBroker shared() {
    if (shared == null) {
      try {
        Path folder = Files.createTempDirectory("tokentail-broker");
        EmbeddedBroker broker = EmbeddedBroker.open(folder, Nodes.freePort());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> discard(broker, folder)));
        shared = new TestBroker(broker.address());
      } catch (IOException | InterruptedException e) {
        throw new AssertionError(e);
      }
    }
    return shared;
  }

  private static void discard(EmbeddedBroker broker, Path folder) {
    try {
      broker.close();
      Utils.delete(folder.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String bootstrapServers() {
    return bootstrapServers;
  }

  public Cluster cluster() {
    return new Cluster(bootstrapServers, Map.of());
  }

  /** A name that no other test uses. The topic itself is not created. */
  public String newTopic() {
    return "test" + TOPICS.incrementAndGet() + ".events";
  }

  /** Returns once the broker has the record. */
  public void send(String topic, String key, String value) {
    try (Producer<byte[], byte[]> producer = cluster().producer(Map.of("linger.ms", 0))) {
      producer.send(new ProducerRecord<>(topic, key.getBytes(UTF_8), value.getBytes(UTF_8))).get();
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError(e);
    }
  }
}
