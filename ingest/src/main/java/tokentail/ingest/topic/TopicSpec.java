package tokentail.ingest.topic;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Failure;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;
import tokentail.ingest.source.Lease;
import tokentail.ingest.source.SourceConfig;

/**
 * A topic to read, and what the user says about its servers.
 *
 * @param cluster where it is, or null for the cluster of the events
 */
public record TopicSpec(String name, @Nullable Clients cluster, SourceConfig config) {
  /** How messages and statuses name the topic. */
  String path() {
    return Lease.TOPIC_PREFIX + name;
  }

  /** The {@code file} of a partition's events. */
  String file(int partition) {
    return path() + "/" + partition;
  }

  /** Reading what tokentail itself writes could feed it for ever. */
  void refuseIfAmong(Topics own) {
    if (List.of(own.events(), own.positions(), own.state()).contains(name)) {
      throw new Failure(
          "kafka-topic "
              + name
              + " is tokentail's own topic: name the one that your shipper writes to");
    }
  }
}
