package tokentail.exporter.notify;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.exporter.consume.StateRecords;
import tokentail.exporter.fleet.FleetView;

/**
 * Keeps one receiver up to date. One thread repeats {@link #step}, so a slow receiver delays
 * nothing else.
 */
public final class Courier implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
  private static final long LONGEST_PAUSE_MILLIS = 60_000;
  private static final long LONGEST_ASKED_PAUSE_MILLIS = Duration.ofHours(1).toMillis();

  /** How far back the ends of incidents are looked for. */
  private static final long ENDS_MILLIS = Duration.ofDays(1).toMillis();

  /**
   * Where a courier looks.
   *
   * @param views of the partitions that the exporter holds and has caught up with
   * @param shared whether another exporter may have held them a moment ago
   */
  public record Watch(
      Supplier<Map<Integer, FleetView>> views, boolean shared, String topic, Clock clock) {}

  private final Receiver receiver;
  private final Watch watch;
  private final Poster poster;
  private final StateRecords records;
  private final SentAlerts sent;
  private final Outbox outbox;
  private final MeterRegistry meters;
  private final Counter delivered;
  private final Counter failed;
  private final List<Gauge> gauges;
  private final Map<Integer, Long> heldSinceMillis = new HashMap<>();
  private int failures;
  private long retryAtMillis;
  private volatile int waiting;
  private volatile @Nullable String problem;

  public Courier(
      Receiver receiver, String pageUrl, Watch watch, StateRecords records, MeterRegistry meters) {
    this.receiver = receiver;
    this.watch = watch;
    this.records = records;
    this.meters = meters;
    poster = new Poster(receiver, pageUrl);
    sent = new SentAlerts(records, watch.topic(), receiver);
    outbox = new Outbox(receiver, sent);
    delivered = counter("ok");
    failed = counter("failed");
    gauges =
        List.of(
            Gauge.builder("tokentail.notifications.waiting", () -> waiting)
                .description("Alerts of which a receiver has yet to hear.")
                .tag("receiver", receiver.name())
                .register(meters),
            Gauge.builder("tokentail.notifications.failing", () -> problem == null ? 0 : 1)
                .description("1 while a receiver does not take its messages.")
                .tag("receiver", receiver.name())
                .register(meters));
  }

  private Counter counter(String outcome) {
    return Counter.builder("tokentail.notifications")
        .description("Attempts to send a message.")
        .tags("receiver", receiver.name(), "outcome", outcome)
        .register(meters);
  }

  /** Why messages are not getting through. Any thread may ask. */
  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /**
   * Looks at the fleet once, and sends what is due.
   *
   * @throws KafkaException if what was sent cannot be read or stored. The next step tries again
   */
  public void step() throws InterruptedException {
    long now = watch.clock().wallTime();
    Map<Integer, FleetView> views = new HashMap<>(watch.views().get());
    takeOver(views.keySet(), now);
    views.keySet().retainAll(sent.partitions());
    List<Notification> messages = outbox.next(new Alerts(views, now - ENDS_MILLIS), now);
    waiting = outbox.waiting();
    for (Notification message : messages) {
      if (now < retryAtMillis || !deliver(message)) {
        break;
      }
    }
    sent.save();
    if (waiting == 0) {
      sent.upToDate(now);
    }
  }

  /**
   * The last holder of a partition may have a message in flight, so its records are read only once
   * that must be over.
   */
  private void takeOver(Set<Integer> held, long now) {
    sent.keepOnly(held);
    heldSinceMillis.keySet().retainAll(held);
    long graceMillis = watch.shared() ? Poster.PATIENCE.toMillis() + 2_000 : 0;
    Set<Integer> ready =
        held.stream()
            .filter(
                partition ->
                    now - heldSinceMillis.computeIfAbsent(partition, unused -> now) >= graceMillis
                        && !sent.partitions().contains(partition))
            .collect(Collectors.toSet());
    if (!ready.isEmpty()) {
      sent.load(ready, now - graceMillis);
    }
  }

  private boolean deliver(Notification message) throws InterruptedException {
    Poster.Rejection rejection = poster.post(message);
    long now = watch.clock().wallTime();
    if (rejection != null) {
      failed.increment();
      long pause = Math.min(LONGEST_PAUSE_MILLIS, 1000L << Math.min(10, failures++));
      retryAtMillis =
          now + Math.max(pause, Math.min(LONGEST_ASKED_PAUSE_MILLIS, rejection.retryAfterMillis()));
      String trouble =
          "Messages to the receiver " + receiver + " are waiting, since " + rejection.reason();
      if (!trouble.equals(problem)) {
        LOG.warn("{}", trouble);
      }
      problem = trouble;
      return false;
    }
    delivered.increment();
    failures = 0;
    problem = null;
    outbox.delivered(message, now);
    sent.save();
    return true;
  }

  @Override
  public void close() {
    gauges.forEach(meters::remove);
    records.close();
  }
}
