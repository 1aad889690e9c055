package tokentail.exporter.detect;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;

/**
 * Notices that every request fails, on a server that gets too few of them for a {@link ShareWatch}:
 * one that fails after half an hour, or a wake-up every minute.
 */
final class FailureRun {
  private static final int LEAST_FAILURES = 3;
  private static final long LEAST_MILLIS = Duration.ofMinutes(2).toMillis();

  /** After so long with no request, nothing says that it still fails. */
  private static final long KEPT_MILLIS = Duration.ofHours(1).toMillis();

  private final StampClock clock = new StampClock();
  private final Streak streak = new Streak();

  /** When the first of them was sent. */
  private @Nullable Place first;

  private int failures;
  private long lastMillis;

  Streak streak() {
    return streak;
  }

  boolean isEmpty() {
    return first == null;
  }

  void failure(Place place, @Nullable Double seconds, long readAtMillis) {
    long sentMillis =
        place.timeMillis()
            - (long) (1000 * Math.min(requireNonNullElse(seconds, 0.0), KEPT_MILLIS / 1000.0));
    expire(sentMillis);
    clock.set(place.timeMillis(), readAtMillis);
    first = requireNonNullElse(first, new Place(sentMillis, place.file(), place.offset()));
    lastMillis = place.timeMillis();
    if (++failures >= LEAST_FAILURES && lastMillis - first.timeMillis() >= LEAST_MILLIS) {
      streak.sign(
          first,
          lastMillis,
          1,
          onset ->
              new Finding(
                  onset,
                  "All %s requests since %s have failed"
                      .formatted(Words.amount(failures), Words.time(onset.timeMillis())),
                  Map.of("requests", (double) failures, "requests_affected", (double) failures)));
    }
  }

  void review(long hostMillis) {
    expire(clock.now(hostMillis));
  }

  private void expire(long nowMillis) {
    if (nowMillis - lastMillis > KEPT_MILLIS) {
      reset();
    }
  }

  void reset() {
    first = null;
    failures = 0;
    streak.reset();
  }
}
