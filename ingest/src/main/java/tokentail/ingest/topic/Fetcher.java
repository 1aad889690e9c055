package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.kafka.Clients;

/** Fetches the records of one term, and says how far in time that has come. */
final class Fetcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);

  private record Goal(long offset, long atMillis) {}

  private final TopicSpec spec;
  private final boolean follows;
  private final Consumer<byte[], byte[]> consumer;
  private final Map<Integer, Goal> goals = new HashMap<>();
  private final Map<Integer, Long> positions = new HashMap<>();
  private final AtomicLong polledBytes = new AtomicLong();

  /** For each partition that has not got to its cursor yet, the earlier records to read again. */
  private final Map<Integer, NavigableSet<Long>> held = new HashMap<>();

  private Map<Integer, Long> ends;
  private double bytesPerRecord;

  /** Unless it {@code follows}, it stops at the ends of this survey. */
  Fetcher(Clients source, TopicSpec spec, Feed.Term term, TopicShape survey, boolean follows) {
    this.spec = spec;
    this.follows = follows;
    Map<String, Object> settings = new HashMap<>(ExpansionLimit.settings(polledBytes));
    settings.put("auto.offset.reset", "none");
    settings.put("max.poll.records", 16_000);
    // This counts compressed bytes, and the consumer holds a fetch from each broker.
    settings.put("fetch.max.bytes", 2 << 20);
    consumer = source.consumer(settings);
    LargeRecords.guard(consumer);
    consumer.assign(term.cursors().keySet().stream().map(this::partition).toList());
    term.cursors()
        .forEach(
            (number, cursor) -> {
              positions.put(number, cursor.offset());
              held.put(number, term.heldOffsets(number));
              seekAfterHeld(number, 0);
            });
    ends = survey.ends();
    aimAt(survey);
  }

  /**
   * A partition's goal is its end at some earlier moment. We keep that goal until we reach it. If
   * each new end replaced it, a partition that is always being written to would never count as
   * read.
   */
  void aimAt(TopicShape survey) {
    ends = survey.ends();
    ends.forEach(
        (number, end) -> {
          if (positions.containsKey(number)) {
            goals.putIfAbsent(number, new Goal(end, survey.atMillis()));
          }
        });
  }

  /** Returns false if a partition has become shorter than our place in it. */
  boolean fetch(Admin admin, Queue<Feed> out) throws InterruptedException {
    if (positions.isEmpty()) {
      Thread.sleep(100);
      return true;
    }
    try {
      polledBytes.set(0);
      ConsumerRecords<byte[], byte[]> fetched = consumer.poll(Duration.ofMillis(100));
      fetched
          .nextOffsets()
          .forEach(
              (partition, next) -> {
                int number = partition.partition();
                if (held.containsKey(number)) {
                  recall(number, fetched.records(partition), out);
                  seekAfterHeld(number, next.offset());
                } else {
                  take(number, fetched.records(partition), out);
                  positions.put(number, next.offset());
                }
              });
    } catch (OffsetOutOfRangeException e) {
      return skipExpired(admin, e.offsetOutOfRangePartitions(), out);
    }
    goals.entrySet().removeIf(goal -> reached(goal.getKey(), goal.getValue(), out));
    return true;
  }

  private void recall(int number, List<ConsumerRecord<byte[], byte[]>> records, Queue<Feed> out) {
    Set<Long> wanted = requireNonNull(held.get(number));
    records.stream()
        .filter(each -> wanted.contains(each.offset()))
        .map(Feed.Recalled::new)
        .forEach(out::add);
  }

  /** Moves to the first held record from this offset on, or else to the cursor. */
  private void seekAfterHeld(int number, long offset) {
    Long next = requireNonNull(held.get(number)).ceiling(offset);
    if (next == null) {
      held.remove(number);
    }
    consumer.seek(partition(number), next != null ? next : requireNonNull(positions.get(number)));
  }

  private void take(int number, List<ConsumerRecord<byte[], byte[]>> records, Queue<Feed> out) {
    if (records.isEmpty()) {
      return;
    }
    long end = follows ? Long.MAX_VALUE : ends.getOrDefault(number, 0L);
    out.add(
        new Feed.Records(number, records.stream().filter(each -> each.offset() < end).toList()));
    bytesPerRecord =
        records.stream()
            .mapToInt(each -> Math.max(0, each.serializedValueSize()))
            .average()
            .orElse(0);
  }

  private boolean reached(int number, Goal goal, Queue<Feed> out) {
    if (held.containsKey(number) || consumer.position(partition(number)) < goal.offset()) {
      return false;
    }
    positions.merge(number, goal.offset(), Math::max);
    out.add(new Feed.Reached(number, goal.offset(), goal.atMillis()));
    if (!follows) {
      consumer.pause(List.of(partition(number)));
    }
    return true;
  }

  private boolean skipExpired(Admin admin, Map<TopicPartition, Long> wanted, Queue<Feed> out)
      throws InterruptedException {
    List<Integer> numbers = wanted.keySet().stream().map(TopicPartition::partition).toList();
    for (var first :
        TopicShape.offsets(admin, spec.name(), numbers, OffsetSpec.earliest()).entrySet()) {
      if (held.containsKey(first.getKey())) {
        seekAfterHeld(
            first.getKey(),
            Math.max(first.getValue(), consumer.position(partition(first.getKey())) + 1));
        continue;
      }
      long lost = first.getValue() - requireNonNull(wanted.get(partition(first.getKey())));
      if (lost <= 0) {
        return false;
      }
      LOG.warn(
          "{}: up to {} records expired before they were read: raise the topic's retention, or add agents",
          spec.file(first.getKey()),
          lost);
      seek(first.getKey(), first.getValue());
      out.add(new Feed.Expired(first.getKey(), first.getValue()));
    }
    return true;
  }

  /** An estimate, since Kafka tells only the number of records. */
  long lagBytes() {
    long records = 0;
    for (Map.Entry<Integer, Long> position : positions.entrySet()) {
      records += Math.max(0, ends.getOrDefault(position.getKey(), 0L) - position.getValue());
    }
    return Math.round((double) records * bytesPerRecord);
  }

  private void seek(int number, long offset) {
    consumer.seek(partition(number), offset);
    positions.put(number, offset);
  }

  private TopicPartition partition(int number) {
    return new TopicPartition(spec.name(), number);
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
