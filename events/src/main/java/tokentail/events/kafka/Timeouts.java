package tokentail.events.kafka;

import java.util.Map;
import java.util.Optional;

/**
 * Our time-outs, fitted around those that the user has set. Kafka's clients refuse to start unless
 * {@code request <= default.api}, {@code request + linger <= delivery} and {@code heartbeat <
 * session}. Where the user has set both sides, Kafka judges them.
 */
final class Timeouts {
  private static final String REQUEST = "request.timeout.ms";
  private static final String API = "default.api.timeout.ms";
  private static final String DELIVERY = "delivery.timeout.ms";
  private static final String LINGER = "linger.ms";
  private static final String FETCH_WAIT = "fetch.max.wait.ms";
  private static final String SESSION = "session.timeout.ms";
  private static final String HEARTBEAT = "heartbeat.interval.ms";

  private static final long REQUEST_MILLIS = 10_000;

  /**
   * How long a producer waits to fill a request. A commit ends the wait at once, so a long one
   * makes for fewer requests and delays no event.
   */
  private static final long LINGER_MILLIS = 100;

  /** What a wait has beyond the wait that it encloses, as for a second try. */
  private static final long SLACK_MILLIS = 5_000;

  private final Map<String, String> user;

  Timeouts(Map<String, String> user) {
    this.user = user;
  }

  Map<String, Integer> admin() {
    long request = requestWithin(API, REQUEST_MILLIS);
    return Map.of(REQUEST, millis(request), API, millis(attempt(request)));
  }

  Map<String, Integer> consumer() {
    long request =
        requestWithin(API, Math.max(REQUEST_MILLIS, given(FETCH_WAIT).orElse(0L) + SLACK_MILLIS));
    // A killed exporter's servers are missing for as long as its session lasts.
    long session = given(SESSION).orElse(Math.max(10_000, 3 * given(HEARTBEAT).orElse(0L)));
    return Map.of(
        REQUEST, millis(request),
        API, millis(attempt(request)),
        FETCH_WAIT, millis(Math.min(500, request / 2)),
        SESSION, millis(session),
        HEARTBEAT, millis(Math.min(1_000, session / 3)));
  }

  Map<String, Integer> producer() {
    long delivery = given(DELIVERY).orElse(Long.MAX_VALUE);
    long linger =
        given(LINGER).orElse(Math.min(LINGER_MILLIS, delivery - given(REQUEST).orElse(0L)));
    long request = given(REQUEST).orElse(Math.min(REQUEST_MILLIS, delivery - linger));
    int send = millis(attempt(request + linger));
    return Map.of(
        REQUEST, millis(request), LINGER, millis(linger), DELIVERY, send, "max.block.ms", send);
  }

  private long requestWithin(String limit, long preferred) {
    return given(REQUEST).orElse(Math.min(preferred, given(limit).orElse(preferred)));
  }

  private static long attempt(long request) {
    return Math.max(Cluster.TIMEOUT.toMillis(), request + SLACK_MILLIS);
  }

  private static int millis(long value) {
    return (int) Math.max(0, Math.min(Integer.MAX_VALUE, value));
  }

  /** A value that is no number counts as absent here, since Kafka's own message names it. */
  private Optional<Long> given(String name) {
    return Optional.ofNullable(user.get(name))
        .map(String::strip)
        .filter(text -> text.matches("\\d{1,18}"))
        .map(Long::valueOf);
  }
}
