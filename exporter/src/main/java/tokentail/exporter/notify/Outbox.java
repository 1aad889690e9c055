package tokentail.exporter.notify;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.cause.IncidentGroup;
import tokentail.exporter.detect.IncidentKind;

/** Decides what one receiver should be told next. It does no I/O. */
final class Outbox {
  /** The first alert waits so long for others with the same cause. */
  private static final long GATHER_MILLIS = 3_000;

  /**
   * After a round of messages, the next of that status waits so long, so that a failing fleet makes
   * few.
   */
  private static final long ROUND_MILLIS = 15_000;

  /** More messages than these in one round become one. */
  private static final int MOST_IN_A_ROUND = 3;

  /** Keeps a webhook's body under a megabyte or so. */
  private static final int MOST_IN_A_MESSAGE = 1000;

  /**
   * A trouble that comes three times within this is a loop. Its further incidents are not sent, and
   * it ends only after a calm.
   */
  private static final long LOOP_MILLIS = Duration.ofMinutes(30).toMillis();

  private static final long CALM_MILLIS = Duration.ofMinutes(10).toMillis();

  private final Receiver receiver;
  private final SentAlerts sent;

  /** The open alerts that have not been sent, and when each was first seen. */
  private final Map<String, Long> seenAtMillis = new HashMap<>();

  /** Those whose wait is over. They stay until the receiver takes them, even if they end. */
  private final Map<String, Alert> due = new LinkedHashMap<>();

  private long firingFromMillis;
  private long resolvedFromMillis;
  private int waiting;

  Outbox(Receiver receiver, SentAlerts sent) {
    this.receiver = receiver;
    this.sent = sent;
  }

  /** How many alerts the receiver has yet to hear of, or of whose end. */
  int waiting() {
    return waiting;
  }

  List<Notification> next(Alerts alerts, long now) {
    boolean hadNone = due.isEmpty();
    findDue(alerts, now);
    Map<String, SentAlerts.Sent> loops = sent.repeated(now - LOOP_MILLIS);
    loops.values().removeIf(SentAlerts.Sent::resolved);
    for (Alert alert : List.copyOf(due.values())) {
      SentAlerts.Sent loop = loops.get(alert.trouble());
      if (loop != null) {
        sent.note(new Notification(true, loop.thread(), List.of(alert), null), now);
        due.remove(alert.id());
      }
    }
    loops
        .values()
        .removeIf(
            loop ->
                now - loop.atMillis() > CALM_MILLIS
                    && !alerts.open.containsKey(requireNonNull(loop.alert()).id()));
    if (hadNone && !due.isEmpty()) {
      firingFromMillis = Math.max(firingFromMillis, now + GATHER_MILLIS);
    }
    Map<String, List<Alert>> over = over(alerts, loops.keySet());
    waiting = due.size() + over.values().stream().mapToInt(List::size).sum();
    List<Notification> messages = new ArrayList<>();
    if (!due.isEmpty() && now >= firingFromMillis) {
      messages.addAll(firing(alerts));
    }
    if (now >= resolvedFromMillis) {
      List<Notification> ends =
          over.entrySet().stream()
              .map(thread -> new Notification(false, thread.getKey(), thread.getValue(), null))
              .toList();
      messages.addAll(receiver.format() == ReceiverFormat.PAGERDUTY ? ends : few(ends));
    }
    return messages;
  }

  void delivered(Notification message, long now) {
    sent.note(message, now);
    message.alerts().forEach(alert -> due.remove(alert.id()));
    if (message.firing()) {
      firingFromMillis = now + ROUND_MILLIS;
    } else {
      resolvedFromMillis = now + ROUND_MILLIS;
    }
  }

  private void findDue(Alerts alerts, long now) {
    due.values().removeIf(alert -> !sent.partitions().contains(alert.partition()));
    seenAtMillis.keySet().removeIf(id -> !isUntold(alerts.open.get(id)));
    for (Alerts.Candidate open : alerts.open.values()) {
      if (isUntold(open)
          && now - seenAtMillis.computeIfAbsent(open.alert().id(), id -> now)
              >= open.rule().waitMillis()) {
        due.put(open.alert().id(), open.alert());
      }
    }
    // What a log showed only while its history was being read was never news.
    due.values()
        .removeIf(
            alert ->
                !alerts.open.containsKey(alert.id())
                    && !alerts.ended.containsKey(alert.id())
                    && !alerts.outOfSight.contains(alert.subject())
                    && now < firingFromMillis);
    alerts.ended.values().stream()
        .filter(ended -> isMissedNews(ended, now))
        .forEach(ended -> due.put(ended.alert().id(), ended.alert()));
  }

  private boolean isUntold(Alerts.@Nullable Candidate candidate) {
    if (candidate == null || candidate.held() || !receiver.wants(candidate)) {
      return false;
    }
    SentAlerts.Sent before = sent.get(candidate.alert().id());
    return before == null || (before.resolved() && candidate.endMillis() == null);
  }

  /**
   * Whether it began and ended while nobody looked. Its onset lies before its verdict, so it must
   * have lasted twice its wait.
   */
  private boolean isMissedNews(Alerts.Candidate ended, long now) {
    long end = requireNonNull(ended.endMillis());
    return isUntold(ended)
        && end >= sent.sinceMillis(ended.alert().partition())
        && end <= now
        && end - ended.startMillis() >= 2 * ended.rule().waitMillis();
  }

  private List<Notification> firing(Alerts alerts) {
    Map<String, Alert> left = new LinkedHashMap<>(due);
    List<Notification> messages = new ArrayList<>();
    for (IncidentGroup group : alerts.groups()) {
      if (group.incidents().stream().anyMatch(left::containsKey)) {
        // A member that is still waiting goes along, since the others have shown that the trouble
        // is real.
        group.incidents().stream()
            .filter(seenAtMillis::containsKey)
            .forEach(id -> left.put(id, requireNonNull(alerts.open.get(id)).alert()));
        List<Alert> members =
            group.incidents().stream().map(left::remove).filter(Objects::nonNull).toList();
        messages.add(new Notification(true, members.get(0).id(), members, group.summary()));
      }
    }
    left.values()
        .forEach(alert -> messages.add(new Notification(true, alert.id(), List.of(alert), null)));
    return few(messages);
  }

  private static List<Notification> few(List<Notification> messages) {
    List<Alert> all = messages.stream().flatMap(message -> message.alerts().stream()).toList();
    if (messages.size() <= MOST_IN_A_ROUND && all.size() <= MOST_IN_A_MESSAGE) {
      return messages;
    }
    return IntStream.iterate(0, from -> from < all.size(), from -> from + MOST_IN_A_MESSAGE)
        .mapToObj(
            from ->
                new Notification(
                    messages.get(0).firing(),
                    all.get(from).id(),
                    all.subList(from, Math.min(all.size(), from + MOST_IN_A_MESSAGE)),
                    null))
        .toList();
  }

  /**
   * The alerts whose ends are to be told, by thread. PagerDuty has one incident for a thread, which
   * ends with its last alert.
   */
  private Map<String, List<Alert>> over(Alerts alerts, Set<String> looping) {
    Set<String> troubled =
        alerts.open.values().stream()
            .filter(receiver::wants)
            .map(open -> open.alert().subject())
            .collect(Collectors.toSet());
    Map<String, List<Alert>> over = new LinkedHashMap<>();
    Set<String> goingOn = new HashSet<>();
    for (SentAlerts.Sent one : sent.firing()) {
      Alert alert = requireNonNull(one.alert());
      Alerts.Candidate ended = alerts.ended.get(alert.id());
      // A hang that has turned into a crash has vanished, and is not over.
      if (looping.contains(alert.trouble())
          || alerts.outOfSight.contains(alert.subject())
          || (ended == null
              && (alerts.open.containsKey(alert.id())
                  || (troubled.contains(alert.subject()) && isHang(alert))))) {
        goingOn.add(one.thread());
      } else {
        over.computeIfAbsent(one.thread(), unused -> new ArrayList<>())
            .add(ended == null ? alert : alert.with(ended.alert().incident()));
      }
    }
    if (receiver.format() == ReceiverFormat.PAGERDUTY) {
      over.keySet().removeAll(goingOn);
    }
    return over;
  }

  private static boolean isHang(Alert alert) {
    JsonNode incident = alert.incident();
    return incident != null
        && IncidentKind.HANGS.stream()
            .map(String::valueOf)
            .anyMatch(incident.path("kind").asText()::equals);
  }
}
