package tokentail.exporter.notify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.exporter.consume.StateRecords;

/**
 * What one receiver has been told, for the partitions that this exporter holds. It is stored under
 * the keys {@code TOPIC/notified/RECEIVER/PARTITION/ALERT}, so that a restart or a rebalance
 * neither repeats a message nor forgets to end one.
 */
final class SentAlerts {
  private static final Logger LOG = LoggerFactory.getLogger(SentAlerts.class);
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();
  private static final int REPEATS = 3;
  private static final String SINCE = "since";

  /** Longer than an ended incident can pass for a recent one, whatever the zone of its stamps. */
  private static final long KEPT_MILLIS = Duration.ofDays(2).toMillis();

  /**
   * Even while a receiver is up to date, an incident that ended this long ago can still be news to
   * it.
   */
  private static final long NEWS_MILLIS = Duration.ofMinutes(10).toMillis();

  /**
   * A stored value. The one that has no alert gives the time from which ended incidents are news.
   */
  record Sent(int v, @Nullable Alert alert, String thread, boolean resolved, long atMillis) {}

  private final StateRecords records;
  private final String prefix;
  private final Map<String, Sent> sent = new LinkedHashMap<>();
  private final Map<Integer, Long> sinceMillis = new HashMap<>();
  private final Map<String, byte[]> unsaved = new HashMap<>();

  SentAlerts(StateRecords records, String topic, Receiver receiver) {
    this.records = records;
    prefix = topic + "/notified/" + receiver.id() + "/";
  }

  Set<Integer> partitions() {
    return sinceMillis.keySet();
  }

  long sinceMillis(int partition) {
    return sinceMillis.getOrDefault(partition, Long.MAX_VALUE);
  }

  void keepOnly(Set<Integer> partitions) {
    sinceMillis.keySet().retainAll(partitions);
    sent.values().removeIf(one -> !partitions.contains(requireNonNull(one.alert()).partition()));
  }

  /** To a new receiver, nothing that ended before {@code newSinceMillis} is news. */
  void load(Set<Integer> partitions, long newSinceMillis) {
    Map<String, byte[]> stored =
        records.read(partitions.stream().map(partition -> key(partition, "")).toList());
    for (int partition : partitions) {
      Sent since = parse(stored.remove(key(partition, SINCE)));
      setSince(partition, since == null ? newSinceMillis : since.atMillis());
    }
    stored.values().stream()
        .map(SentAlerts::parse)
        .filter(Objects::nonNull)
        .forEach(
            one -> Optional.ofNullable(one.alert()).ifPresent(alert -> sent.put(alert.id(), one)));
  }

  private static @Nullable Sent parse(byte @Nullable [] value) {
    try {
      return value == null ? null : JSON.readValue(value, Sent.class);
    } catch (IOException e) {
      LOG.warn("ignored a damaged record of a sent notification, which may be sent again");
      return null;
    }
  }

  @Nullable Sent get(String id) {
    return sent.get(id);
  }

  /** For each trouble of which there are several recent alerts, the latest. */
  Map<String, Sent> repeated(long sinceMillis) {
    Map<String, List<Sent>> recent =
        sent.values().stream()
            .filter(one -> one.atMillis() >= sinceMillis)
            .collect(Collectors.groupingBy(one -> requireNonNull(one.alert()).trouble()));
    recent.values().removeIf(alerts -> alerts.size() < REPEATS);
    return recent.entrySet().stream()
        .collect(
            Collectors.toMap(
                Map.Entry::getKey,
                trouble ->
                    Collections.max(trouble.getValue(), Comparator.comparingLong(Sent::atMillis))));
  }

  List<Sent> firing() {
    return sent.values().stream().filter(one -> !one.resolved()).toList();
  }

  void note(Notification message, long nowMillis) {
    for (Alert alert : message.alerts()) {
      Sent one = new Sent(1, alert, message.thread(), !message.firing(), nowMillis);
      sent.put(alert.id(), one);
      put(key(alert.partition(), alert.id()), one);
    }
  }

  /** Says that the receiver has heard all that it should. */
  void upToDate(long nowMillis) {
    for (int partition : List.copyOf(partitions())) {
      if (nowMillis - sinceMillis(partition) > 2 * NEWS_MILLIS) {
        setSince(partition, nowMillis - NEWS_MILLIS);
      }
    }
    List<Alert> old =
        sent.values().stream()
            .filter(one -> one.resolved() && nowMillis - one.atMillis() > KEPT_MILLIS)
            .map(one -> requireNonNull(one.alert()))
            .toList();
    records.delete(old.stream().map(alert -> key(alert.partition(), alert.id())).toList());
    old.forEach(alert -> sent.remove(alert.id()));
  }

  private void setSince(int partition, long millis) {
    sinceMillis.put(partition, millis);
    put(key(partition, SINCE), new Sent(1, null, "", true, millis));
  }

  private void put(String key, Sent value) {
    unsaved.put(key, JSON.valueToTree(value).toString().getBytes(UTF_8));
  }

  /** If this throws, the next call tries again. */
  void save() {
    records.write(unsaved);
    unsaved.clear();
  }

  private String key(int partition, String id) {
    return prefix + partition + "/" + id;
  }
}
