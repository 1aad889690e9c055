package tokentail.exporter.consume;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.Event;
import tokentail.events.Heartbeat;
import tokentail.events.Observation;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.TopicWatch;
import tokentail.events.kafka.Topics;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.detect.Peers;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.fleet.Limits;

/** The partitions that this exporter holds: loads them, feeds them, saves them and lets them go. */
final class Shards implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Shards.class);
  private static final Duration LOOK_BACK = Duration.ofHours(1);
  private static final Duration PARTING_SAVE = Duration.ofSeconds(3);

  private final Map<Integer, Shard> shards = new ConcurrentSkipListMap<>();
  private final Topics topics;
  private final ExportSettings settings;
  private final boolean alone;
  private final Limits limits;
  private final Peers peers = new Peers();
  private final Clock clock;
  private final Clients cluster;
  private final AgentClocks agentClocks = new AgentClocks();
  private final StateStore store;
  private final StateSaver saver;

  /**
   * Of the save that is under way: the partitions that are still to come, and the others' states.
   */
  private final Queue<Integer> unsaved = new ArrayDeque<>();

  private final List<Snapshot> snapshots = new ArrayList<>();

  private final RecordDecoder decoder;
  private final Counter events;
  private final Counter backfill;
  private volatile Objectives objectives;

  Shards(
      Clients cluster,
      Topics topics,
      TopicWatch watch,
      ExportSettings settings,
      MeterRegistry meters,
      boolean alone,
      Clock clock) {
    this.clock = clock;
    this.cluster = cluster;
    this.topics = topics;
    this.settings = settings;
    objectives = settings.objectives();
    this.alone = alone;
    limits = new Limits(settings);
    store = new StateStore(cluster, topics, clock);
    saver = new StateSaver(store, cluster, watch, meters);
    decoder =
        new RecordDecoder(
            skipped(meters, "malformed")::increment, skipped(meters, "unknown_type")::increment);
    backfill = skipped(meters, "backfill");
    events =
        Counter.builder("tokentail.exporter.events")
            .description("Events consumed, heartbeats included and skipped records not.")
            .register(meters);
    for (Limits.Limit limit : Limits.Limit.values()) {
      FunctionCounter.builder(
              "tokentail.exporter.limit.exceeded", limits, all -> (double) all.timesExceeded(limit))
          .description("Times that an event went past a limit.")
          .tag("limit", limit.toString())
          .register(meters);
    }
    Gauge.builder("tokentail.exporter.partitions", shards::size)
        .description("Partitions that this exporter holds.")
        .register(meters);
    Gauge.builder(
            "tokentail.exporter.servers",
            () -> shards.values().stream().mapToInt(Shard::serverCount).sum())
        .description("Servers and result files that this exporter holds.")
        .register(meters);
  }

  private static Counter skipped(MeterRegistry meters, String reason) {
    return Counter.builder("tokentail.exporter.skipped.records")
        .description("Records on the topic that feed no series.")
        .tag("reason", reason)
        .register(meters);
  }

  /** Takes the partitions up from their saved states, and moves the consumer to match. */
  void load(Consumer<byte[], byte[]> consumer, Collection<TopicPartition> partitions) {
    Map<Integer, Snapshot> saved =
        store.load(partitions.stream().map(TopicPartition::partition).toList());
    int count = Ranges.partitionsOf(consumer, topics.events()).size();
    Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
    Map<TopicPartition, Long> starts =
        Ranges.startsAt(
            consumer,
            clock.wallTime() - cluster.aheadOfBrokersMillis() - LOOK_BACK.toMillis(),
            ends);
    Map<TopicPartition, Shard> loaded = new HashMap<>();
    List<Shard> fresh = new ArrayList<>();
    ends.forEach(
        (partition, end) -> {
          Shard shard =
              new Shard(partition.partition(), count, end, settings, limits, peers, clock);
          loaded.put(partition, shard);
          if (!restore(shard, saved.get(partition.partition()))) {
            shard.advanceTo(starts.getOrDefault(partition, end));
            fresh.add(shard);
          }
        });
    try {
      // A partition with no state starts an hour back. If we died before the first save, the next
      // owner's "hour back" would be later than ours, and its counters lower. So save the start
      // now.
      if (!fresh.isEmpty() && !alone) {
        saver.saveNow(fresh.stream().map(Shard::snapshot).toList());
      }
    } catch (RuntimeException e) {
      loaded.values().forEach(Shard::close);
      throw e;
    }
    loaded.forEach(
        (partition, shard) -> {
          consumer.seek(partition, shard.offset());
          shards.put(partition.partition(), shard);
        });
  }

  private boolean restore(Shard shard, @Nullable Snapshot snapshot) {
    if (snapshot == null) {
      return false;
    }
    try {
      shard.restore(snapshot, alone);
      return true;
    } catch (IOException e) {
      LOG.warn(
          "cannot read the saved state of partition {}; starting it an hour back",
          snapshot.partition());
      return false;
    }
  }

  /** Applies what one poll gave for a partition, after which the consumer is at {@code next}. */
  void apply(int partition, List<ConsumerRecord<byte[], byte[]>> records, long next) {
    Shard shard = Objects.requireNonNull(shards.get(partition));
    shard.judgeBy(objectives);
    long now = clock.wallTime();
    long ahead = cluster.aheadOfBrokersMillis();
    List<Shard.Sent> live = new ArrayList<>(records.size());
    for (ConsumerRecord<byte[], byte[]> record : records) {
      Event event = decoder.decode(record);
      if (event instanceof Observation seen && seen.backfill()) {
        backfill.increment();
      } else if (event != null) {
        if (event instanceof Heartbeat beat) {
          agentClocks.heard(beat, now);
        }
        live.add(new Shard.Sent(event, record.timestamp() < 0 ? -1 : record.timestamp() + ahead));
      }
    }
    if (!live.isEmpty()) {
      shard.apply(live);
    }
    events.increment(live.size());
    shard.advanceTo(next);
  }

  /** The offset that each partition's state reflects. */
  Map<TopicPartition, Long> offsets() {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    shards.forEach(
        (partition, shard) ->
            offsets.put(new TopicPartition(topics.events(), partition), shard.offset()));
    return offsets;
  }

  boolean allShown() {
    return shards.values().stream().allMatch(Shard::isShown);
  }

  Map<Integer, FleetView> views() {
    Map<Integer, FleetView> views = new TreeMap<>();
    shards.forEach(
        (partition, shard) -> {
          if (shard.isShown()) {
            views.put(partition, shard.view());
          }
        });
    return views;
  }

  void judgeBy(Objectives now) {
    objectives = now;
  }

  void sweep(int partitionCount) {
    shards.values().forEach(shard -> shard.sweep(partitionCount));
  }

  /** Begins a save, unless one is under way. {@link #continueSave} does the work. */
  void beginSave() {
    if (unsaved.isEmpty() && !saver.isBusy()) {
      unsaved.addAll(shards.keySet());
    }
  }

  /**
   * Takes the snapshot of one partition, and after the last has them all written in the background.
   * A snapshot holds up the events, so events are read between one and the next.
   */
  void continueSave() {
    Integer partition = unsaved.poll();
    if (partition != null) {
      snapshots.add(Objects.requireNonNull(shards.get(partition)).snapshot());
    }
    if (unsaved.isEmpty() && !snapshots.isEmpty()) {
      saver.submit(List.copyOf(snapshots));
      snapshots.clear();
    }
  }

  boolean isSaving() {
    return !unsaved.isEmpty();
  }

  /** Stops showing the partitions. If they are not saved, the next owner has more to re-read. */
  void release(Collection<TopicPartition> partitions, boolean save) {
    List<Shard> released =
        partitions.stream()
            .map(partition -> shards.remove(partition.partition()))
            .filter(Objects::nonNull)
            .toList();
    released.forEach(Shard::close);
    // Written later, these could replace what the next owner has saved.
    unsaved.removeIf(partition -> !shards.containsKey(partition));
    snapshots.removeIf(snapshot -> !shards.containsKey(snapshot.partition()));
    if (save && !released.isEmpty()) {
      saver.submit(released.stream().map(Shard::snapshot).toList());
      saver.await(PARTING_SAVE);
    }
  }

  @Override
  public void close() {
    saver.close();
  }
}
