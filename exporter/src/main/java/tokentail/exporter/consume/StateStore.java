package tokentail.exporter.consume;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;

/**
 * Snapshots on the compacted state topic, under keys {@code TOPIC/PARTITION/ID/PART}.
 *
 * <p>No key is ever written twice, and a writer deletes older snapshots only once its own is whole.
 * So if an exporter dies in mid-write, the snapshot before is still there. And if an exporter that
 * has lost a partition goes on saving it, no harm is done: its snapshot carries its own offset, and
 * the events after that offset lead to the same state. That spares us transactions and fencing.
 */
final class StateStore implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StateStore.class);

  private final Clients cluster;
  private final Topics topics;
  private final Clock clock;

  /** By partition, the keys that its next snapshot makes obsolete. */
  private final Map<Integer, Set<String>> obsolete = new ConcurrentHashMap<>();

  private volatile @Nullable Producer<byte[], byte[]> producer;

  StateStore(Clients cluster, Topics topics, Clock clock) {
    this.clock = clock;
    this.cluster = cluster;
    this.topics = topics;
  }

  /** The latest whole snapshot of each of these partitions that has one. */
  Map<Integer, Snapshot> load(Collection<Integer> partitions) {
    Map<String, byte[]> records = read(partitions.stream().map(this::prefix).toList());
    Map<Integer, Snapshot> snapshots = new HashMap<>();
    for (int partition : partitions) {
      List<SnapshotPart> parts = new ArrayList<>();
      records.forEach(
          (key, value) -> {
            if (key.startsWith(prefix(partition))) {
              SnapshotPart part = readPart(partition, key, value);
              if (part != null) {
                parts.add(part);
              }
            }
          });
      Snapshot latest = latestWhole(partition, parts);
      if (latest != null) {
        snapshots.put(partition, latest);
      }
    }
    return snapshots;
  }

  /** A later release's record is never made obsolete: that release may be running beside us. */
  private @Nullable SnapshotPart readPart(int partition, String key, byte[] value) {
    try {
      if (SnapshotPart.isFromLaterRelease(value)) {
        LOG.warn(
            "ignored a state in {} that a later tokentail saved, so counters may start again: upgrade this one",
            topics.state());
        return null;
      }
      obsoleteKeys(partition).add(key);
      return SnapshotPart.fromJson(value);
    } catch (IOException e) {
      obsoleteKeys(partition).add(key);
      LOG.warn("ignored a record in {} that is not a saved state", topics.state());
      return null;
    }
  }

  private @Nullable Snapshot latestWhole(int partition, List<SnapshotPart> parts) {
    List<List<SnapshotPart>> whole =
        parts.stream().collect(Collectors.groupingBy(SnapshotPart::id)).values().stream()
            .filter(group -> group.size() == group.get(0).parts())
            .sorted(Comparator.comparingLong(group -> -group.get(0).savedAtMillis()))
            .toList();
    for (List<SnapshotPart> group : whole) {
      try {
        return SnapshotPart.join(partition, group);
      } catch (IOException e) {
        LOG.warn("ignored a damaged state of partition {} in {}", partition, topics.state());
      }
    }
    return null;
  }

  /**
   * Reads until the topic's end stands still. If another exporter saved B and deleted A while we
   * read, one pass could see A's deletion in one partition and miss B in another.
   */
  private Map<String, byte[]> read(List<String> prefixes) {
    Map<String, byte[]> records = new HashMap<>();
    Consumer<byte[], byte[]> consumer = cluster.consumer(Map.of("fetch.max.wait.ms", 10));
    try {
      List<TopicPartition> all = Ranges.partitionsOf(consumer, topics.state());
      Map<TopicPartition, Long> reached = consumer.beginningOffsets(all);
      Map<TopicPartition, Long> ends = consumer.endOffsets(all);
      while (!ends.equals(reached)) {
        Ranges.read(consumer, reached, ends, clock, record -> keep(record, prefixes, records));
        reached = ends;
        ends = consumer.endOffsets(all);
      }
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
    return records;
  }

  private static void keep(
      ConsumerRecord<byte[], byte[]> record, List<String> prefixes, Map<String, byte[]> records) {
    String key = record.key() == null ? "" : new String(record.key(), UTF_8);
    if (record.value() == null) {
      records.remove(key);
    } else if (prefixes.stream().anyMatch(key::startsWith)) {
      records.put(key, record.value());
    }
  }

  /** Returns once Kafka has the snapshots. One thread at a time may call it. */
  void save(List<Snapshot> snapshots) {
    String id = UUID.randomUUID().toString();
    Map<Integer, List<String>> replaced = new HashMap<>();
    List<Future<?>> sent = new ArrayList<>();
    for (Snapshot snapshot : snapshots) {
      Set<String> keys = obsoleteKeys(snapshot.partition());
      replaced.put(snapshot.partition(), List.copyOf(keys));
      for (SnapshotPart part : SnapshotPart.split(snapshot, id)) {
        String key = prefix(snapshot.partition()) + id + "/" + part.part();
        keys.add(key);
        sent.add(send(key, part.toJson()));
      }
    }
    await(sent);
    await(
        replaced.values().stream()
            .flatMap(List::stream)
            .<Future<?>>map(key -> send(key, null))
            .toList());
    replaced.forEach((partition, keys) -> keys.forEach(obsoleteKeys(partition)::remove));
  }

  private Future<?> send(String key, byte @Nullable [] value) {
    Producer<byte[], byte[]> open = producer;
    if (open == null) {
      open = cluster.producer(Map.of());
      producer = open;
    }
    Future<?> sent = open.send(new ProducerRecord<>(topics.state(), key.getBytes(UTF_8), value));
    if (sent.isDone()) {
      // It may have failed for want of the topic, and then each further one would wait in vain.
      await(List.of(sent));
    }
    return sent;
  }

  private void await(List<Future<?>> sent) {
    try {
      for (Future<?> acknowledgement : sent) {
        acknowledgement.get();
      }
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      close(); // Some errors leave a producer useless for good.
      throw new KafkaException(e.getCause());
    }
  }

  private Set<String> obsoleteKeys(int partition) {
    return obsolete.computeIfAbsent(partition, unused -> ConcurrentHashMap.newKeySet());
  }

  private String prefix(int partition) {
    return topics.events() + "/" + partition + "/";
  }

  @Override
  public void close() {
    Producer<byte[], byte[]> open = producer;
    producer = null;
    if (open != null) {
      open.close(Duration.ZERO);
    }
  }
}
