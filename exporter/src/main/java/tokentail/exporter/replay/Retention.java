package tokentail.exporter.replay;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.kafka.Cluster;

/** Tells the user when a range reaches back to what Kafka may have deleted. */
final class Retention {
  private static final Logger LOG = LoggerFactory.getLogger(Retention.class);

  private Retention() {}

  static void warnIfPast(
      Cluster cluster,
      Consumer<?, ?> consumer,
      List<TopicPartition> partitions,
      Selection selection,
      boolean foundEvents) {
    Instant asked = selection.from() == null ? selection.to() : selection.from();
    if (asked == null) {
      return;
    }
    String topic = partitions.get(0).topic();
    // Retention counts from ingestion, so old logs that were loaded lately are all there.
    if (foundEvents && !hasDeleted(consumer, partitions)) {
      return;
    }
    long keptSince = Math.max(keptByAge(cluster, topic), keptAfterDeletion(consumer, partitions));
    if (keptSince > 0 && asked.toEpochMilli() < keptSince) {
      LOG.warn(
          "the range is older than the retention of {}, which keeps what was ingested since {}:"
              + " events that were ingested earlier are missing until their logs are loaded again",
          topic,
          Instant.ofEpochMilli(keptSince).truncatedTo(ChronoUnit.SECONDS));
    }
  }

  private static boolean hasDeleted(Consumer<?, ?> consumer, List<TopicPartition> partitions) {
    return consumer.beginningOffsets(partitions).values().stream().anyMatch(offset -> offset > 0);
  }

  /** The time since which {@code retention.ms} keeps records, or 0 if we may not ask. */
  private static long keptByAge(Cluster cluster, String topic) {
    Admin admin = cluster.admin();
    try {
      var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
      Config config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
      ConfigEntry entry = config == null ? null : config.get("retention.ms");
      long millis = entry == null || entry.value() == null ? -1 : Long.parseLong(entry.value());
      return millis < 0 ? 0 : System.currentTimeMillis() - millis;
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      LOG.debug("cannot read the retention of {}", topic, e);
      return 0;
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  /** The time since which no partition has lost a record, as to a size cap; 0 if none ever has. */
  private static long keptAfterDeletion(Consumer<?, ?> consumer, List<TopicPartition> partitions) {
    Map<TopicPartition, Long> trimmed = new HashMap<>(consumer.beginningOffsets(partitions));
    trimmed.values().removeIf(offset -> offset == 0);
    trimmed.replaceAll((partition, offset) -> 0L);
    return consumer.offsetsForTimes(trimmed).values().stream()
        .filter(Objects::nonNull)
        .mapToLong(OffsetAndTimestamp::timestamp)
        .max()
        .orElse(0);
  }
}
