package tokentail.events.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * The names of our topics and the shape in which missing ones are created.
 *
 * @param retentionBytes the size cap of an events partition, or -1 for none
 */
public record Topics(
    String events, String group, int partitions, Duration retention, long retentionBytes) {
  /** Small segments, because only closed ones are compacted and every start reads the rest. */
  private static final Map<String, String> COMPACTED =
      Map.of(
          "cleanup.policy",
          "compact",
          "segment.bytes",
          "16777216",
          "max.message.bytes",
          "8388608",
          "segment.ms",
          "600000",
          "min.cleanable.dirty.ratio",
          "0.2");

  public String positions() {
    return positionsOf(events);
  }

  public static String positionsOf(String events) {
    return events + ".positions";
  }

  public String state() {
    return group + ".state";
  }

  /** The topics that an agent writes. */
  public List<NewTopic> forIngest() {
    return List.of(eventsTopic(), topic(positions(), COMPACTED));
  }

  /** The topics that an exporter reads and writes. */
  public List<NewTopic> forExport() {
    return List.of(eventsTopic(), topic(state(), COMPACTED));
  }

  private NewTopic eventsTopic() {
    String millis = Long.toString(retention.toMillis());
    if (retentionBytes < 0) {
      return topic(events, Map.of("cleanup.policy", "delete", "retention.ms", millis));
    }
    // Kafka deletes whole segments, so they must be small beside the cap.
    long segmentBytes = Math.min(1 << 30, Math.max(1 << 20, retentionBytes / 16));
    return topic(
        events,
        Map.of(
            "cleanup.policy",
            "delete",
            "retention.ms",
            millis,
            "retention.bytes",
            Long.toString(retentionBytes),
            "segment.bytes",
            Long.toString(segmentBytes)));
  }

  private NewTopic topic(String name, Map<String, String> configs) {
    return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(configs);
  }
}
