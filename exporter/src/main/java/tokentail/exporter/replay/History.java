package tokentail.exporter.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.Event;
import tokentail.events.Failure;
import tokentail.events.kafka.Cluster;
import tokentail.exporter.consume.Ranges;
import tokentail.exporter.consume.RecordDecoder;

/**
 * One pass over the selected events, up to the offsets seen at its start. It joins no group, and
 * reads one partition after another, so that the order is the same every time.
 */
final class History {
  private static final Logger LOG = LoggerFactory.getLogger(History.class);

  /**
   * An event is sent after it happened, but a log read in the wrong zone can claim a time up to 26
   * hours ahead. There is no bound the other way: old logs can be loaded at any time.
   */
  private static final long STAMPED_AHEAD_MILLIS = Duration.ofDays(2).toMillis();

  private final Cluster cluster;
  private final String topic;
  private final Selection selection;
  private final Progress progress;
  private final RecordDecoder decoder = new RecordDecoder(() -> this.malformed++, () -> {});
  private long malformed;
  private long offsetsTotal;
  private long recordsRead;
  private long inRange;
  private long earliestMillis = Long.MAX_VALUE;
  private long latestMillis = Long.MIN_VALUE;

  History(Cluster cluster, String topic, Selection selection, Progress progress) {
    this.cluster = cluster;
    this.topic = topic;
    this.selection = selection;
    this.progress = progress;
  }

  /** Passes on each event with its record, from {@code warmUpMillis} before the range on. */
  void read(long warmUpMillis, BiConsumer<Event, byte[]> action) {
    long fromMillis = selection.fromMillis() - warmUpMillis;
    Consumer<byte[], byte[]> consumer =
        cluster.consumer(Map.of("fetch.max.wait.ms", 10, "max.partition.fetch.bytes", 2 << 20));
    try {
      List<TopicPartition> partitions = Ranges.partitionsOf(consumer, topic);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      Map<TopicPartition, Long> starts =
          Ranges.startsAt(consumer, fromMillis - STAMPED_AHEAD_MILLIS, ends);
      ends.forEach((partition, end) -> offsetsTotal += end - starts.getOrDefault(partition, end));
      for (TopicPartition partition : partitions) {
        Map<TopicPartition, Long> end = Map.of(partition, ends.getOrDefault(partition, 0L));
        Ranges.read(consumer, starts, end, record -> offer(record, fromMillis, action));
      }
      progress.report("reading events", 1);
      Retention.warnIfPast(cluster, consumer, partitions, selection, inRange > 0);
    } catch (UnknownTopicOrPartitionException e) {
      throw new Failure(
          "Kafka at "
              + cluster.bootstrapServers()
              + " has no topic "
              + topic
              + ": check --topic and --data-dir or --bootstrap-servers, or load logs with `tokentail ingest --once PATH`",
          e);
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
    summarise();
  }

  private void offer(
      ConsumerRecord<byte[], byte[]> record, long fromMillis, BiConsumer<Event, byte[]> action) {
    if (++recordsRead % 4096 == 0) {
      progress.report("reading events", (double) recordsRead / offsetsTotal);
    }
    // The key is the host, which spares the decoding of other hosts' events.
    if (record.key() != null
        && !selection.hosts().isEmpty()
        && !selection.wantsHost(new String(record.key(), UTF_8))) {
      return;
    }
    Event event = decoder.decode(record);
    if (event == null || !selection.matches(event)) {
      return;
    }
    long time = event.timeMillis();
    earliestMillis = Math.min(earliestMillis, time);
    latestMillis = Math.max(latestMillis, time);
    if (time >= fromMillis && time < selection.toMillis()) {
      inRange += time >= selection.fromMillis() ? 1 : 0;
      action.accept(event, record.value());
    }
  }

  private void summarise() {
    if (malformed > 0) {
      LOG.warn("malformed records skipped: {}", malformed);
    }
    if (inRange > 0) {
      return;
    }
    if (earliestMillis > latestMillis) {
      LOG.warn("no events in {} match: widen --from, --to, --host, --server or --type", topic);
    } else {
      LOG.warn(
          "no events in this range, though there are some from {} to {}: change --from or --to",
          Instant.ofEpochMilli(earliestMillis),
          Instant.ofEpochMilli(latestMillis));
    }
  }

  /** How many of the events were within the range itself. */
  long eventsInRange() {
    return inRange;
  }
}
