package tokentail.exporter.consume;

import io.micrometer.core.instrument.Clock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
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

  private final StateRecords topic;
  private final Topics topics;

  /** By partition, the keys that its next snapshot makes obsolete. */
  private final Map<Integer, Set<String>> obsolete = new ConcurrentHashMap<>();

  StateStore(Clients cluster, Topics topics, Clock clock) {
    topic = new StateTopic(cluster, topics, clock);
    this.topics = topics;
  }

  /** The latest whole snapshot of each of these partitions that has one. */
  Map<Integer, Snapshot> load(Collection<Integer> partitions) {
    Map<String, byte[]> records = topic.read(partitions.stream().map(this::prefix).toList());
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

  /** Returns once Kafka has the snapshots. One thread at a time may call it. */
  void save(List<Snapshot> snapshots) {
    String id = UUID.randomUUID().toString();
    Map<Integer, List<String>> replaced = new HashMap<>();
    Map<String, byte[]> parts = new LinkedHashMap<>();
    for (Snapshot snapshot : snapshots) {
      Set<String> keys = obsoleteKeys(snapshot.partition());
      replaced.put(snapshot.partition(), List.copyOf(keys));
      for (SnapshotPart part : SnapshotPart.split(snapshot, id)) {
        String key = prefix(snapshot.partition()) + id + "/" + part.part();
        keys.add(key);
        parts.put(key, part.toJson());
      }
    }
    topic.write(parts);
    topic.delete(replaced.values().stream().flatMap(List::stream).toList());
    replaced.forEach((partition, keys) -> keys.forEach(obsoleteKeys(partition)::remove));
  }

  private Set<String> obsoleteKeys(int partition) {
    return obsolete.computeIfAbsent(partition, unused -> ConcurrentHashMap.newKeySet());
  }

  private String prefix(int partition) {
    return topics.events() + "/" + partition + "/";
  }

  @Override
  public void close() {
    topic.close();
  }
}
