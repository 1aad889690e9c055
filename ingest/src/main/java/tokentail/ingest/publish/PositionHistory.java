package tokentail.ingest.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import tokentail.events.kafka.Clients;
import tokentail.ingest.source.StoredFormat;

/**
 * The records of a positions topic in the order of their writing, as far as compaction left them.
 */
final class PositionHistory {
  /** One record. Its key is {@code owner}, {@code kind} and {@code name}, joined by tabs. */
  @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
  record Entry(
      String owner, String kind, String name, byte @Nullable [] value, int partition, long offset) {
    String key() {
      return owner + "\t" + kind + "\t" + name;
    }

    boolean isProgress() {
      return kind.equals(AgentProgress.FORMAT.kind()) && value != null;
    }

    <T> T read(StoredFormat<T> format) {
      return StoredJson.read(requireNonNull(value), format, key(), "the positions topic");
    }
  }

  private PositionHistory() {}

  /** Gives every committed record, one partition after another. */
  static void read(Clients clients, String topic, java.util.function.Consumer<Entry> each) {
    Consumer<byte[], byte[]> consumer = clients.consumer(Map.of("fetch.max.wait.ms", 10));
    try {
      List<TopicPartition> all =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      for (var end : consumer.endOffsets(all).entrySet()) {
        consumer.assign(List.of(end.getKey()));
        consumer.seekToBeginning(List.of(end.getKey()));
        while (consumer.position(end.getKey()) < end.getValue()) {
          for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(50))) {
            String[] key =
                new String(requireNonNullElse(record.key(), new byte[0]), UTF_8).split("\t", 3);
            if (key.length == 3) {
              each.accept(
                  new Entry(
                      key[0], key[1], key[2], record.value(), record.partition(), record.offset()));
            }
          }
        }
      }
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
