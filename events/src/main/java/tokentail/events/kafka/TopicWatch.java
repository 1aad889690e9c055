package tokentail.events.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/**
 * The topics of one command: makes sure of them at its start, and tells a later deletion from an
 * outage. Kafka's clients report both as a time-out. A running process does not create a deleted
 * topic again, because what follows from that is for an operator to accept.
 */
public final class TopicWatch {
  /** Short, since in a real outage every failed attempt waits this much longer. */
  private static final Duration ASK = Duration.ofSeconds(2);

  /** Its message names the topics, and what it means to create them again. */
  static final class Deleted extends KafkaException {
    Deleted(String message) {
      super(message);
    }
  }

  private final Clients clients;
  private final Topics topics;
  private final List<NewTopic> wanted;
  private volatile Map<String, Integer> partitionsAtStart = Map.of();

  public TopicWatch(Clients clients, Topics topics, List<NewTopic> wanted) {
    this.clients = clients;
    this.topics = topics;
    this.wanted = wanted;
  }

  /** Creates those that are missing, as {@link TopicCreator#ensure} does. */
  public void ensure() {
    partitionsAtStart = TopicCreator.ensure(clients, wanted);
  }

  /** The error to report: this one, unless a deleted topic lies behind it. Any thread may ask. */
  public KafkaException diagnose(KafkaException error) {
    if (partitionsAtStart.isEmpty() || !KafkaErrors.mayHideDeletion(error)) {
      return error;
    }
    try {
      List<String> deletions = deletions();
      return deletions.isEmpty() ? error : new Deleted(String.join(". It also ", deletions));
    } catch (InterruptException e) {
      return e;
    } catch (KafkaException e) {
      return error;
    }
  }

  private List<String> deletions() {
    List<String> deletions = new ArrayList<>();
    Consumer<byte[], byte[]> consumer = clients.consumer(Map.of());
    try {
      for (NewTopic topic : wanted) {
        String name = topic.name();
        int partitions = consumer.partitionsFor(name, ASK).size();
        // Only deletion takes partitions away. Some brokers create a topic as soon as it is missed.
        if (partitions < partitionsAtStart.getOrDefault(name, 0)) {
          deletions.add(
              "has lost the topic "
                  + name
                  + (partitions == 0
                      ? ", which was deleted. A restart creates it again, empty: "
                      : ", which was deleted and created again with fewer partitions. Check its"
                          + " settings against docs/kafka.md, and restart: ")
                  + consequence(name));
        }
      }
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
    return deletions;
  }

  private String consequence(String topic) {
    if (topic.equals(topics.positions())) {
      return "every log is then sent again, which repeats its events in " + topics.events();
    }
    if (topic.equals(topics.state())) {
      return "counters and learnt speeds then start again from the last hour of events";
    }
    return "its events are gone, and logs are sent again only if "
        + topics.positions()
        + " is deleted too";
  }
}
