package tokentail.events.kafka;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the topics that are missing, and checks the others. */
public final class TopicCreator {
  private static final Logger LOG = LoggerFactory.getLogger(TopicCreator.class);

  /** Exact classes, because a missing ACL is a kind of {@link InvalidConfigurationException}. */
  private static final Set<Class<?>> REFUSALS =
      Set.of(
          PolicyViolationException.class,
          InvalidConfigurationException.class,
          InvalidRequestException.class);

  private TopicCreator() {}

  /**
   * Makes one attempt, and returns how many partitions each topic has. New topics get three
   * replicas, or one on each broker of a smaller cluster.
   *
   * @throws KafkaException for {@link KafkaErrors} to explain
   */
  public static Map<String, Integer> ensure(Clients cluster, List<NewTopic> wanted) {
    Consumer<byte[], byte[]> consumer = cluster.consumer(Map.of());
    try {
      Map<String, Integer> counts = count(consumer, wanted);
      Admin admin = cluster.admin();
      try {
        List<NewTopic> existing = new ArrayList<>();
        for (NewTopic topic : wanted) {
          if (counts.getOrDefault(topic.name(), 0) == 0) {
            create(
                admin, topic, (short) Math.min(3, await(admin.describeCluster().nodes()).size()));
          } else {
            existing.add(topic);
          }
        }
        CleanupPolicies.mend(admin, cluster.bootstrapServers(), existing);
      } finally {
        admin.close(Duration.ZERO);
      }
      // Brokers hear of a new topic a moment after the controller has made it.
      for (int tries = 0; tries < 100 && counts.containsValue(0); tries++) {
        LockSupport.parkNanos(Duration.ofMillis(30).toNanos());
        counts = count(consumer, wanted);
      }
      return counts;
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private static Map<String, Integer> count(Consumer<?, ?> consumer, List<NewTopic> topics) {
    return topics.stream()
        .collect(toMap(NewTopic::name, topic -> consumer.partitionsFor(topic.name()).size()));
  }

  /** Managed services each refuse other settings, in their own words, so we ask for ever less. */
  private static void create(Admin admin, NewTopic topic, short replicas) {
    List<NewTopic> offers =
        Stream.of(
                offer(topic, Optional.of(replicas), name -> true),
                offer(topic, Optional.of(replicas), name -> isEssential(name) || isSizeLimit(name)),
                offer(topic, Optional.of(replicas), TopicCreator::isEssential),
                offer(topic, Optional.empty(), TopicCreator::isEssential))
            .distinct()
            .toList();
    String refusal = null;
    for (NewTopic offer : offers) {
      try {
        await(admin.createTopics(List.of(offer)).all());
        if (refusal != null) {
          LOG.info(
              "Created {} with only {}{}, since Kafka refused more ({})",
              topic.name(),
              offer.configs(),
              offer.replicationFactor() < 0 ? " and the cluster's default replicas" : "",
              refusal);
        }
        return;
      } catch (TopicExistsException e) {
        return; // Another process of the fleet was quicker.
      } catch (KafkaException e) {
        if (!REFUSALS.contains(e.getClass())) {
          throw e;
        }
        refusal = String.valueOf(e.getMessage());
      }
    }
    throw new PolicyViolationException("to create " + topic.name() + ": " + refusal);
  }

  /** Without these, a topic would lose what it is meant to keep, or keep more than was asked. */
  private static boolean isEssential(String setting) {
    return setting.equals("cleanup.policy") || setting.startsWith("retention.");
  }

  private static boolean isSizeLimit(String setting) {
    return setting.equals("max.message.bytes");
  }

  private static NewTopic offer(NewTopic topic, Optional<Short> replicas, Predicate<String> keep) {
    Map<String, String> settings = new TreeMap<>(requireNonNullElse(topic.configs(), Map.of()));
    settings.keySet().removeIf(keep.negate());
    return new NewTopic(topic.name(), Optional.of(topic.numPartitions()), replicas)
        .configs(settings);
  }

  /** The answer, or the error that Kafka gave. */
  public static <T> T await(Future<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
    }
  }
}
