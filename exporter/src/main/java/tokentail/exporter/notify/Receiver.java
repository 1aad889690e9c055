package tokentail.exporter.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.labels.LabelMatch;

/**
 * Where messages go, and which. Its URL and key are secrets, so only its name is ever shown.
 *
 * @param name such as "slack-1"
 * @param filters an alert is sent if it passes any
 */
public record Receiver(
    String name,
    URI url,
    ReceiverFormat format,
    @Nullable String routingKey,
    List<Filter> filters) {
  /** Passes the alerts of a severity and above whose labels match. */
  public record Filter(Severity least, LabelMatch match) {}

  /**
   * Names it in what is stored. It stays the same when the config file changes its place or its
   * filters.
   */
  public String id() {
    return UUID.nameUUIDFromBytes((format + " " + url + " " + routingKey).getBytes(UTF_8))
        .toString();
  }

  boolean wants(Alerts.Candidate candidate) {
    return filters.stream()
        .anyMatch(
            filter ->
                candidate.alert().severity().compareTo(filter.least()) >= 0
                    && filter.match().test(candidate.labels()::getOrEmpty));
  }

  @Override
  public String toString() {
    return name;
  }
}
