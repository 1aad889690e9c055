package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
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
  private Map<Integer, Long> ends;
  private double bytesPerRecord;

  /** Unless it {@code follows}, it stops at the ends of this survey. */
  Fetcher(
      Clients source,
      TopicSpec spec,
      Map<Integer, Stored.Cursor> cursors,
      Survey survey,
      boolean follows) {
    this.spec = spec;
    this.follows = follows;
    // These sizes count compressed bytes, and the consumer holds a fetch from each broker.
    consumer =
        source.consumer(
            Map.of(
                "auto.offset.reset",
                "none",
                "fetch.max.bytes",
                2 << 20,
                "max.poll.records",
                16_000));
    consumer.assign(cursors.keySet().stream().map(this::partition).toList());
    cursors.forEach((number, cursor) -> seek(number, cursor.offset()));
    ends = survey.ends();
    aimAt(survey);
  }

  /** A busy partition keeps its goal until it is reached, or it might never reach one. */
  void aimAt(Survey survey) {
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
      ConsumerRecords<byte[], byte[]> fetched = consumer.poll(Duration.ofMillis(100));
      for (TopicPartition partition : fetched.partitions()) {
        take(partition.partition(), fetched.records(partition), out);
      }
      fetched.nextOffsets().forEach((at, next) -> positions.put(at.partition(), next.offset()));
    } catch (OffsetOutOfRangeException e) {
      return skipExpired(admin, e.offsetOutOfRangePartitions(), out);
    }
    goals.entrySet().removeIf(goal -> reached(goal.getKey(), goal.getValue(), out));
    return true;
  }

  private void take(int number, List<ConsumerRecord<byte[], byte[]>> records, Queue<Feed> out) {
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
    if (consumer.position(partition(number)) < goal.offset()) {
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
        Survey.offsets(admin, spec.name(), numbers, OffsetSpec.earliest()).entrySet()) {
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
