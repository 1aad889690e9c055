package tokentail.exporter.consume;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;

/** The exporters' compacted topic. Its methods throw {@link KafkaException}. */
public final class StateTopic implements StateRecords {
  private final Clients cluster;
  private final Topics topics;
  private final Clock clock;
  private volatile @Nullable Producer<byte[], byte[]> producer;

  public StateTopic(Clients cluster, Topics topics, Clock clock) {
    this.cluster = cluster;
    this.topics = topics;
    this.clock = clock;
  }

  /**
   * Reads until the topic's end stands still. If another exporter saved B and deleted A while we
   * read, one pass could see A's deletion in one partition and miss B in another.
   */
  @Override
  public Map<String, byte[]> read(List<String> prefixes) {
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

  @Override
  public void write(Map<String, byte[]> records) {
    await(
        records.entrySet().stream()
            .<Future<?>>map(record -> send(record.getKey(), record.getValue()))
            .toList());
  }

  @Override
  public void delete(Collection<String> keys) {
    await(keys.stream().<Future<?>>map(key -> send(key, null)).toList());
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

  @Override
  public void close() {
    Producer<byte[], byte[]> open = producer;
    producer = null;
    if (open != null) {
      open.close(Duration.ZERO);
    }
  }
}
