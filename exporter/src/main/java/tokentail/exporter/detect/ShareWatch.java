package tokentail.exporter.detect;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;

/** Watches what share of the last five minutes' requests went badly in one way. */
final class ShareWatch {
  private static final long MINUTE = 60_000;
  private static final int MINUTES_KEPT = 5;

  /** When most requests fail, and so many, there is no need to wait as long. */
  private static final int MANY_BAD = 10;

  static final int MINUTES_IF_MOST_FAIL = 3;

  /** The ways to go badly, and how much of each is an incident. */
  enum Rule {
    FAILED(0.05, 3, 3, 6),
    /** The same as a 95th percentile past the limit. */
    LATE_FIRST_TOKEN(0.05, 1, 5, 11),
    LONG_QUEUE_WAIT(0.5, 3, 3, 3);

    private final double share;
    private final int leastBad;
    private final int leastInAll;
    private final int minutes;

    Rule(double share, int leastBad, int leastInAll, int minutes) {
      this.share = share;
      this.leastBad = leastBad;
      this.leastInAll = leastInAll;
      this.minutes = minutes;
    }
  }

  private static final class Minute {
    private long all;
    private long bad;
    private @Nullable Place firstBad;
    private long lastBadMillis;
  }

  private final StampClock clock = new StampClock();

  /** Ends with the present minute. Empty while no request has come in five minutes. */
  private final List<Minute> minutes = new ArrayList<>(0);

  private long presentMinute;
  private final Streak streak = new Streak();

  Streak streak() {
    return streak;
  }

  long now(long hostMillis) {
    return clock.now(hostMillis);
  }

  /** Call it once {@link #endMinute} has returned false for the request's time. */
  void add(boolean bad, long requests, Place place, long readAtMillis) {
    clock.set(place.timeMillis(), readAtMillis);
    presentMinute =
        place.timeMillis() / MINUTE < presentMinute - 1 || minutes.isEmpty()
            ? place.timeMillis() / MINUTE
            : presentMinute;
    if (minutes.isEmpty()) {
      minutes.add(new Minute());
    }
    Minute minute = minutes.get(minutes.size() - 1);
    minute.all += requests;
    if (bad) {
      minute.bad += requests;
      minute.firstBad = minute.firstBad == null ? place : minute.firstBad;
      minute.lastBadMillis = place.timeMillis();
    }
  }

  /**
   * Judges the present minute and returns true, if it is over. {@code what} says what the bad
   * requests did.
   */
  boolean endMinute(long nowMillis, Rule rule, Supplier<String> what) {
    if (minutes.isEmpty() || nowMillis / MINUTE <= presentMinute) {
      return false;
    }
    long all = minutes.stream().mapToLong(minute -> minute.all).sum();
    long bad = minutes.stream().mapToLong(minute -> minute.bad).sum();
    if (bad >= rule.leastBad && all >= rule.leastInAll && bad > rule.share * all) {
      Place first =
          minutes.stream()
              .map(minute -> minute.firstBad)
              .filter(Objects::nonNull)
              .findFirst()
              .orElseThrow();
      long last = minutes.stream().mapToLong(minute -> minute.lastBadMillis).max().orElseThrow();
      Minute latest =
          minutes.stream()
              .filter(minute -> minute.all > 0)
              .reduce((earlier, later) -> later)
              .orElseThrow();
      boolean mostFail =
          rule == Rule.FAILED && bad >= MANY_BAD && 2 * bad > all && 2 * latest.bad > latest.all;
      streak.sign(
          first,
          last,
          mostFail ? MINUTES_IF_MOST_FAIL : rule.minutes,
          onset ->
              new Finding(
                  onset,
                  "%s of requests have %s since %s: %s of %s in the last 5 minutes"
                      .formatted(
                          Words.percent((double) bad / all),
                          what.get(),
                          Words.time(onset.timeMillis()),
                          Words.amount((double) bad),
                          Words.amount((double) all)),
                  Map.of("requests", (double) all, "requests_affected", (double) bad)));
    } else {
      streak.noSign(1);
    }
    presentMinute++;
    minutes.add(new Minute());
    if (minutes.size() > MINUTES_KEPT) {
      minutes.remove(0);
    }
    if (all == 0) {
      minutes.clear();
    }
    return true;
  }

  void reset() {
    minutes.clear();
    streak.reset();
  }
}
