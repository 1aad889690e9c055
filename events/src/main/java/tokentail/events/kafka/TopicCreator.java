package tokentail.events.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Creates the topics that are missing. Existing ones need no right but Describe. */
public final class TopicCreator {
  private TopicCreator() {}

  /**
   * Makes one attempt. New topics get three replicas, or one on each broker of a smaller cluster.
   *
   * @throws KafkaException for {@link KafkaErrors} to explain
   */
  public static void ensure(Cluster cluster, List<NewTopic> wanted) {
    ensure((Clients) cluster, wanted);
  }

  /** The same, with any clients. */
  public static void ensure(Clients cluster, List<NewTopic> wanted) {
    // A consumer can tell, and spares most starts the loading of the admin client.
    Consumer<byte[], byte[]> consumer = cluster.consumer(Map.of());
    try {
      Predicate<NewTopic> isMissing = topic -> consumer.partitionsFor(topic.name()).isEmpty();
      List<NewTopic> missing = wanted.stream().filter(isMissing).toList();
      if (missing.isEmpty()) {
        return;
      }
      Admin admin = cluster.admin();
      try {
        create(admin, missing);
      } finally {
        admin.close(Duration.ZERO);
      }
      // Brokers hear of a new topic a moment after the controller has made it.
      for (int tries = 0; tries < 100 && missing.stream().anyMatch(isMissing); tries++) {
        LockSupport.parkNanos(Duration.ofMillis(30).toNanos());
      }
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private static void create(Admin admin, List<NewTopic> topics) {
    short replicas = (short) Math.min(3, await(admin.describeCluster().nodes()).size());
    List<NewTopic> replicated =
        topics.stream()
            .map(
                topic ->
                    new NewTopic(topic.name(), topic.numPartitions(), replicas)
                        .configs(topic.configs()))
            .toList();
    for (KafkaFuture<Void> created : admin.createTopics(replicated).values().values()) {
      try {
        await(created);
      } catch (TopicExistsException e) {
        // Another process of the fleet was quicker.
      }
    }
  }

  private static <T> T await(KafkaFuture<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
    }
  }
}
