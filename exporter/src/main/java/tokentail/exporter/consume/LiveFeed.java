package tokentail.exporter.consume;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.TopicWatch;
import tokentail.events.kafka.Topics;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.fleet.FleetView;

/** Follows this exporter's share of the topic. One thread polls; any may look. */
public final class LiveFeed implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LiveFeed.class);
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration CHORES_EVERY = Duration.ofSeconds(5);
  private static final Duration SAVE_EVERY = Duration.ofSeconds(30);
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);

  private final Clients cluster;
  private final Topics topics;
  private final boolean alone;
  private final TopicWatch watch;
  private final Shards shards;
  private final Clock clock;

  /** Assigned, and paused until their states are loaded. */
  private final Set<TopicPartition> unloaded = new HashSet<>();

  private @Nullable Consumer<byte[], byte[]> consumer;
  private boolean assigned;
  private boolean heardKafka;
  private long nextChoresNanos;
  private long nextSaveNanos;
  private volatile boolean reachable;
  private volatile boolean caughtUp;
  private volatile long lag;

  public LiveFeed(
      Clients cluster,
      Topics topics,
      ExportSettings settings,
      MeterRegistry meters,
      boolean alone,
      Clock clock) {
    this.clock = clock;
    this.nextChoresNanos = clock.monotonicTime();
    this.nextSaveNanos = clock.monotonicTime();
    this.cluster = cluster;
    this.topics = topics;
    this.alone = alone;
    this.watch = new TopicWatch(cluster, topics, topics.forExport());
    this.shards = new Shards(cluster, topics, watch, settings, meters, alone, clock);
    Gauge.builder("tokentail.exporter.lag.records", () -> lag)
        .description("Offsets between this exporter and the end of its partitions.")
        .register(meters);
    Gauge.builder("tokentail.exporter.ready", () -> isReady() ? 1 : 0)
        .description("1 if Kafka answers and every partition held has caught up.")
        .register(meters);
  }

  public boolean isReady() {
    return reachable && caughtUp;
  }

  /** By partition, of those that have caught up. */
  public Map<Integer, FleetView> views() {
    return shards.views();
  }

  public void judgeBy(Objectives objectives) {
    shards.judgeBy(objectives);
  }

  /**
   * Takes one step, connecting first if need be.
   *
   * @throws KafkaException if Kafka fails; the next call carries on from the same place
   */
  public void pollOnce() {
    try {
      if (consumer == null) {
        consumer = connect();
        reachable = true;
      }
      step(consumer);
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException e) {
      reachable = false;
      throw watch.diagnose(e);
    }
  }

  private Consumer<byte[], byte[]> connect() {
    watch.ensure();
    Consumer<byte[], byte[]> connected =
        cluster.consumer(
            Map.of(
                "group.id",
                topics.group(),
                // Partitions that do not move stay on the page through a rebalance.
                "partition.assignment.strategy",
                CooperativeStickyAssignor.class.getName(),
                // Added partitions must be noticed before their hosts count as silent.
                "metadata.max.age.ms",
                15_000));
    if (!alone) {
      connected.subscribe(List.of(topics.events()), new Rebalances(connected));
    }
    return connected;
  }

  private void step(Consumer<byte[], byte[]> consumer) {
    if (alone && !assigned) {
      assignAll(consumer, Ranges.partitionsOf(consumer, topics.events()));
    }
    if (!unloaded.isEmpty()) {
      shards.load(consumer, unloaded);
      consumer.resume(unloaded);
      unloaded.clear();
    }
    ConsumerRecords<byte[], byte[]> records =
        consumer.poll(caughtUp && !shards.isSaving() ? POLL : POLL.dividedBy(10));
    // Nothing may fail between the poll and here, or these records would be skipped.
    records
        .nextOffsets()
        .forEach(
            (partition, next) ->
                shards.apply(partition.partition(), records.records(partition), next.offset()));
    long behind = 0;
    for (TopicPartition partition : shards.offsets().keySet()) {
      // Transaction markers and expired records move the position without a record.
      shards.apply(partition.partition(), List.of(), consumer.position(partition));
      behind += consumer.currentLag(partition).orElse(0);
    }
    lag = behind;
    caughtUp = assigned && unloaded.isEmpty() && shards.allShown();
    if (!records.isEmpty()) {
      heardKafka = true;
      reachable = true;
    }
    if (clock.monotonicTime() - nextChoresNanos >= 0) {
      nextChoresNanos = clock.monotonicTime() + CHORES_EVERY.toNanos();
      chores(consumer);
    }
    shards.continueSave();
  }

  private void chores(Consumer<byte[], byte[]> consumer) {
    List<TopicPartition> all = Ranges.partitionsOf(consumer, topics.events());
    shards.sweep(all.size());
    if (alone) {
      assignAll(consumer, all);
    }
    if (!heardKafka) {
      // A poll returns nothing both when the topic is quiet and when the broker is dead, so ask.
      Set<TopicPartition> own = consumer.assignment();
      consumer.endOffsets(own.isEmpty() ? all : own, PROBE_TIMEOUT);
      reachable = true;
    }
    heardKafka = false;
    commitOffsets(consumer);
    if (clock.monotonicTime() - nextSaveNanos >= 0) {
      nextSaveNanos = clock.monotonicTime() + SAVE_EVERY.toNanos();
      shards.beginSave();
    }
  }

  private void assignAll(Consumer<byte[], byte[]> consumer, List<TopicPartition> all) {
    Set<TopicPartition> added = new HashSet<>(all);
    added.removeAll(consumer.assignment());
    if (!added.isEmpty()) {
      consumer.assign(all);
      onAssigned(consumer, added);
    }
  }

  private void onAssigned(Consumer<byte[], byte[]> consumer, Collection<TopicPartition> added) {
    assigned = true;
    caughtUp &= added.isEmpty();
    unloaded.addAll(added);
    consumer.pause(added);
  }

  /** For tools that show a group's lag. We resume from saved states and never read these. */
  private void commitOffsets(Consumer<byte[], byte[]> consumer) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    shards.offsets().forEach((partition, at) -> offsets.put(partition, new OffsetAndMetadata(at)));
    if (!offsets.isEmpty()) {
      consumer.commitAsync(offsets, (unused, error) -> LOG.trace("committed offsets", error));
    }
  }

  /** Saves the state and leaves the group, in a few seconds at most. */
  @Override
  public void close() {
    caughtUp = false;
    shards.release(shards.offsets().keySet(), reachable);
    shards.close();
    if (consumer != null) {
      try {
        consumer.close(CloseOptions.timeout(Duration.ofSeconds(reachable && !alone ? 1 : 0)));
      } catch (KafkaException e) {
        LOG.debug("the group will notice our absence by itself", e);
      }
    }
  }

  private final class Rebalances implements ConsumerRebalanceListener {
    private final Consumer<byte[], byte[]> member;

    Rebalances(Consumer<byte[], byte[]> member) {
      this.member = member;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      onAssigned(member, partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      unloaded.removeAll(Set.copyOf(partitions));
      shards.release(partitions, true);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
      assigned = false;
      caughtUp = false;
      unloaded.removeAll(Set.copyOf(partitions));
      shards.release(partitions, false);
    }
  }
}
