package tokentail.ingest.publish;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.kafka.Topics;

/**
 * The logs of which Kafka refuses a record, and what they have given since. That waits in memory,
 * to be offered again. If it grows too large it is let go, and the log is <i>abandoned</i> for the
 * rest of this run. Its stored position has not moved, so the next start reads all of it again.
 */
final class BlockedLogs {
  private static final Logger LOG = LoggerFactory.getLogger(BlockedLogs.class);

  /** For all logs together: some 12,000 events, or an hour of one busy server. */
  static final long MAX_WAITING_BYTES = 4 << 20;

  private static final class Blocked {
    final Share share;
    final String reason;
    boolean abandoned;

    Blocked(Share share, String reason) {
      this.share = share;
      this.reason = reason;
    }
  }

  private final Topics topics;
  private final Counter refusals;

  /** The log that was refused longest ago comes first. */
  private final Map<String, Blocked> logs = new LinkedHashMap<>();

  private long waitingBytes;
  private long abandonedBytes;
  private volatile int count;
  private volatile @Nullable String problem;

  BlockedLogs(Topics topics, MeterRegistry meters) {
    this.topics = topics;
    refusals =
        Counter.builder("tokentail.ingest.kafka.refusals")
            .description("Times that Kafka refused to store an event or the position of a log")
            .register(meters);
    Gauge.builder("tokentail.ingest.blocked.logs", () -> count)
        .description(
            "Logs that are not being published, because Kafka refuses one of their records")
        .register(meters);
  }

  /** Names one blocked log, and the cause. Any thread may ask. */
  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  boolean isEmpty() {
    return logs.isEmpty();
  }

  List<String> liveServers() {
    return logs.values().stream().flatMap(blocked -> blocked.share.liveServers().stream()).toList();
  }

  /** The size of the events that wait, or were let go. */
  long unpublishedBytes() {
    return waitingBytes + abandonedBytes;
  }

  long abandoned() {
    return logs.values().stream().filter(blocked -> blocked.abandoned).count();
  }

  /** The shares that can be offered again. */
  List<Share> waiting() {
    return logs.values().stream()
        .filter(blocked -> !blocked.abandoned)
        .map(blocked -> blocked.share)
        .toList();
  }

  /** Notes that Kafka refused this share, for the first time or again. */
  void refused(Share share, Refusal refusal) {
    refusals.increment();
    Blocked known = logs.remove(share.log);
    if (known != null) {
      logs.put(share.log, known);
      return;
    }
    String reason =
        "%s is blocked: %s. Its largest event for %s has %s bytes, and its position for %s has %s"
            .formatted(
                share.log,
                refusal.explanation(),
                topics.events(),
                share.largestEventBytes(),
                topics.positions(),
                share.largestPositionBytes());
    LOG.error("{}. Its stored position stays where it is, and the other logs go on", reason);
    logs.put(share.log, new Blocked(new Share(share.log), reason));
    keep(share);
    describe();
  }

  /** Queues the share if its log is blocked, and returns whether it is. */
  boolean keep(Share share) {
    Blocked blocked = logs.get(share.log);
    if (blocked == null) {
      return false;
    }
    blocked.share.append(share);
    waitingBytes += share.eventBytes();
    if (blocked.abandoned || waitingBytes > MAX_WAITING_BYTES) {
      abandon(blocked);
    }
    return true;
  }

  private void abandon(Blocked blocked) {
    waitingBytes -= blocked.share.eventBytes();
    abandonedBytes += blocked.share.eventBytes();
    blocked.share.clear();
    if (!blocked.abandoned) {
      blocked.abandoned = true;
      LOG.error(
          "{} has given more than can wait in memory: once Kafka accepts its records, restart tokentail to read it again. What is deleted before then is lost",
          blocked.share.log);
      describe();
    }
  }

  /** Notes that one of the {@link #waiting} shares has been committed. */
  void accepted(Share share) {
    logs.remove(share.log);
    waitingBytes -= share.eventBytes();
    LOG.info("{} is published again, with everything that had waited", share.log);
    describe();
  }

  /** Lets go of the logs whose leases have ended, and returns whether there were any. */
  boolean dropVoid() {
    List<Share> ended = waiting().stream().filter(Share::isVoid).toList();
    for (Share share : ended) {
      logs.remove(share.log);
      waitingBytes -= share.eventBytes();
    }
    describe();
    return !ended.isEmpty();
  }

  void sayWhatIsLeft() {
    for (String log : logs.keySet()) {
      LOG.warn("{} is still blocked: the next start reads it again, if it is still there", log);
    }
  }

  private void describe() {
    count = logs.size();
    problem =
        logs.values().stream()
            .findFirst()
            .map(
                first ->
                    first.reason
                        + (first.abandoned ? ". It stays blocked until tokentail is restarted" : "")
                        + (logs.size() > 1 ? ". Blocked logs in all: " + logs.size() : ""))
            .orElse(null);
  }
}
