package tokentail.ingest.source;

import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import tokentail.events.DecodeBatch;
import tokentail.events.Observation;

/** What a test needs to give a source. */
public final class Contexts {
  private Contexts() {}

  public static SourceContext of(ReadSettings.Mode mode, Duration backfillOlder, MockClock clock) {
    return SourceContext.of(
        new ReadSettings("host", mode, null, backfillOlder, Duration.ofDays(7)),
        new SimpleMeterRegistry(),
        clock);
  }

  /** A clock at the time at which the lines of {@link #decodeLine} are stamped. */
  public static MockClock clock() {
    MockClock clock = new MockClock();
    clock.add(Duration.ofMillis(Instant.parse("2026-03-02T10:00:00Z").toEpochMilli()));
    return clock;
  }

  /** An SGLang line with so many requests running. */
  public static String decodeLine(int running) {
    return "[2026-03-02 10:00:00] Decode batch. #running-req: "
        + running
        + ", #token: 5, token usage: 0.01, gen throughput (token/s): 50.00, #queue-req: 0";
  }

  public static List<Long> running(List<Observation> events) {
    return events.stream()
        .map(Observation::body)
        .filter(DecodeBatch.class::isInstance)
        .map(body -> ((DecodeBatch) body).runningRequests())
        .toList();
  }
}
