package tokentail.ingest.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;
import tokentail.ingest.source.Lease;
import tokentail.ingest.source.PositionChange;
import tokentail.ingest.source.StoredFormat;
import tokentail.ingest.source.StoredPositions;

/**
 * One host's records on the positions topic, keyed {@code HOST<tab>KIND<tab>NAME}. They all lie in
 * one partition, so that an agent need not read the whole fleet's. That is the partition where they
 * are found, and only for a new host the one that its name hashes to, so adding partitions is safe.
 */
final class PositionStore {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  private final Clients clients;
  private final Time time;
  private final String topic;
  private final String prefix;
  private final Map<String, byte[]> values = new HashMap<>();
  private final Map<Integer, Long> readUpTo = new HashMap<>();
  private int partition = -1;
  private Predicate<String> wanted = name -> true;

  PositionStore(Clients clients, Topics topics, String host, Time time) {
    this.time = time;
    this.clients = clients;
    topic = topics.positions();
    prefix = host + "\t";
  }

  /** Later reads skip the positions of other names. */
  void keepOnly(Predicate<String> names) {
    wanted = names;
  }

  int partition() {
    return partition;
  }

  /** Reads as far as the first transaction that is still open. */
  void readCommitted() {
    read(false);
  }

  /**
   * Reads to the true end. If another host of this partition has a transaction open, Kafka hides
   * every later record until that ends, our own last commit included, so this waits for it.
   */
  void readAll() {
    read(true);
  }

  private void read(boolean waitForOpen) {
    Consumer<byte[], byte[]> consumer = consumer("read_committed");
    try {
      if (partition < 0) {
        choosePartition(consumer);
      }
      List<TopicPartition> ours = List.of(new TopicPartition(topic, partition));
      readTo(consumer, waitForOpen ? trueEnds(ours) : consumer.endOffsets(ours));
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private void choosePartition(Consumer<byte[], byte[]> consumer) {
    int count = consumer.partitionsFor(topic).size();
    if (count == 0) {
      throw new TimeoutException(topic + " is not there yet");
    }
    int home = Math.floorMod(prefix.hashCode(), count);
    readTo(consumer, consumer.endOffsets(List.of(new TopicPartition(topic, home))));
    if (partition < 0 && count > 1) {
      readTo(
          consumer,
          trueEnds(IntStream.range(0, count).mapToObj(n -> new TopicPartition(topic, n)).toList()));
    }
    partition = partition < 0 ? home : partition;
  }

  private Map<TopicPartition, Long> trueEnds(List<TopicPartition> partitions) {
    Consumer<byte[], byte[]> consumer = consumer("read_uncommitted");
    try {
      return consumer.endOffsets(partitions);
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private Consumer<byte[], byte[]> consumer(String isolation) {
    return clients.consumer(
        Map.of(
            "isolation.level",
            isolation,
            "fetch.max.wait.ms",
            10,
            "fetch.max.bytes",
            1 << 20,
            "retry.backoff.ms",
            20));
  }

  private void readTo(Consumer<byte[], byte[]> consumer, Map<TopicPartition, Long> ends) {
    for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
      TopicPartition part = end.getKey();
      consumer.assign(List.of(part));
      consumer.seek(part, readUpTo(part));
      long movedAt = time.nanos();
      while (readUpTo(part) < end.getValue()) {
        if (pollOnce(consumer, part)) {
          movedAt = time.nanos();
        } else if (time.hasPassed(PATIENCE, movedAt)) {
          throw new TimeoutException("cannot read " + topic + " to its end");
        }
      }
    }
  }

  /** Returns whether the consumer got any further. */
  private boolean pollOnce(Consumer<byte[], byte[]> consumer, TopicPartition part) {
    long before = readUpTo(part);
    consumer.poll(POLL).forEach(this::take);
    readUpTo.put(part.partition(), consumer.position(part));
    return readUpTo(part) != before;
  }

  private long readUpTo(TopicPartition part) {
    return readUpTo.getOrDefault(part.partition(), 0L);
  }

  private void take(ConsumerRecord<byte[], byte[]> record) {
    String key = record.key() == null ? "" : new String(record.key(), UTF_8);
    if (!key.startsWith(prefix)) {
      return;
    }
    partition = partition < 0 ? record.partition() : partition;
    if (record.value() == null) {
      values.remove(key);
    } else if (!isPosition(key)
        || wanted.test(key.substring(key.indexOf('\t', prefix.length()) + 1))) {
      values.put(key, record.value());
    }
  }

  Optional<Claim> claim(Role role) {
    return value(Claim.FORMAT, role.key);
  }

  Optional<AgentProgress> progress(Role role) {
    return value(AgentProgress.FORMAT, role.key);
  }

  private <T> Optional<T> value(StoredFormat<T> format, String name) {
    String key = key(format, name);
    return Optional.ofNullable(values.get(key))
        .map(json -> StoredJson.read(json, format, key, topic));
  }

  /** Hands over the positions. The source keeps them up to date, so later reads skip them. */
  StoredPositions takePositions() {
    Map<String, byte[]> positions = new HashMap<>(values);
    positions.keySet().removeIf(key -> !isPosition(key));
    values.keySet().removeIf(this::isPosition);
    keepOnly(name -> false);
    return new StoredPositions() {
      @Override
      public <T> SortedMap<String, T> take(StoredFormat<T> format) {
        String start = key(format, "");
        SortedMap<String, T> byLog = new TreeMap<>();
        positions.forEach(
            (key, json) -> {
              if (key.startsWith(start)) {
                byLog.put(key.substring(start.length()), StoredJson.read(json, format, key, topic));
              }
            });
        positions.keySet().removeIf(key -> key.startsWith(start));
        return byLog;
      }
    };
  }

  private boolean isPosition(String key) {
    return !key.startsWith(key(Claim.FORMAT, "")) && !key.startsWith(key(AgentProgress.FORMAT, ""));
  }

  ProducerRecord<byte[], byte[]> record(Role role, Claim claim) {
    return record(Claim.FORMAT, role.key, claim);
  }

  ProducerRecord<byte[], byte[]> record(Role role, AgentProgress progress) {
    return record(AgentProgress.FORMAT, role.key, progress);
  }

  <T> ProducerRecord<byte[], byte[]> record(PositionChange<T> change) {
    Lease lease = change.lease();
    return lease == null
        ? record(change.format(), change.name(), change.value())
        : record(
            lease.partition(),
            lease.owner() + "\t",
            change.format(),
            change.name(),
            change.value());
  }

  private <T> ProducerRecord<byte[], byte[]> record(
      StoredFormat<T> format, String name, @Nullable T value) {
    return record(partition, prefix, format, name, value);
  }

  private <T> ProducerRecord<byte[], byte[]> record(
      int where, String whose, StoredFormat<T> format, String name, @Nullable T value) {
    return new ProducerRecord<>(
        topic,
        where,
        key(whose, format, name).getBytes(UTF_8),
        value == null ? null : StoredJson.write(value, format));
  }

  private String key(StoredFormat<?> format, String name) {
    return key(prefix, format, name);
  }

  private static String key(String whose, StoredFormat<?> format, String name) {
    return whose + format.kind() + "\t" + name;
  }
}
