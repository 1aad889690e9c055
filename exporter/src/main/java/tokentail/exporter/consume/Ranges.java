package tokentail.exporter.consume;

import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import tokentail.events.kafka.Cluster;

/** Finds and reads fixed ranges of offsets. */
public final class Ranges {
  private Ranges() {}

  /** The topic's partitions, in order. */
  public static List<TopicPartition> partitionsOf(Consumer<?, ?> consumer, String topic) {
    List<TopicPartition> partitions =
        consumer.partitionsFor(topic).stream()
            .map(info -> info.partition())
            .sorted()
            .map(partition -> new TopicPartition(topic, partition))
            .toList();
    if (partitions.isEmpty()) {
      throw new UnknownTopicOrPartitionException("there is no topic " + topic);
    }
    return partitions;
  }

  /** For each partition of {@code ends}, the offset of the first record sent at or after a time. */
  public static Map<TopicPartition, Long> startsAt(
      Consumer<?, ?> consumer, long millis, Map<TopicPartition, Long> ends) {
    Map<TopicPartition, OffsetAndTimestamp> found =
        consumer.offsetsForTimes(
            ends.keySet().stream()
                .collect(Collectors.toMap(Function.identity(), unused -> Math.max(0, millis))));
    Map<TopicPartition, Long> starts = new HashMap<>(ends);
    found.forEach(
        (partition, first) -> {
          if (first != null) {
            starts.merge(partition, first.offset(), Math::min);
          }
        });
    return starts;
  }

  /**
   * Passes on the records from {@code starts} up to {@code ends}. It goes by the consumer's
   * position, since the last offsets often hold transaction markers, which never arrive as records.
   *
   * @throws TimeoutException if Kafka stops answering
   */
  public static void read(
      Consumer<byte[], byte[]> consumer,
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> ends,
      java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> action) {
    read(consumer, starts, ends, Clock.SYSTEM, action);
  }

  static void read(
      Consumer<byte[], byte[]> consumer,
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> ends,
      Clock clock,
      java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> action) {
    Set<TopicPartition> unread = new HashSet<>(ends.keySet());
    unread.removeIf(
        partition -> starts.getOrDefault(partition, 0L) >= ends.getOrDefault(partition, 0L));
    consumer.assign(Set.copyOf(unread));
    consumer.resume(unread);
    unread.forEach(partition -> consumer.seek(partition, starts.getOrDefault(partition, 0L)));
    long lastPositions = -1;
    long deadline = 0;
    while (!unread.isEmpty()) {
      var records = consumer.poll(Duration.ofMillis(100));
      long positions = 0;
      for (TopicPartition partition : List.copyOf(unread)) {
        long end = ends.getOrDefault(partition, 0L);
        for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
          if (record.offset() < end) {
            action.accept(record);
          }
        }
        long position = consumer.position(partition);
        positions += position;
        if (position >= end) {
          unread.remove(partition);
          consumer.pause(List.of(partition));
        }
      }
      if (positions != lastPositions) {
        lastPositions = positions;
        deadline = clock.monotonicTime() + Cluster.TIMEOUT.toNanos();
      } else if (clock.monotonicTime() - deadline > 0) {
        throw new TimeoutException("no records arrive from " + unread);
      }
    }
  }
}
