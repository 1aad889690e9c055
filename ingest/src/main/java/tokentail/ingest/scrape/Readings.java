package tokentail.ingest.scrape;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.Scrape;

/** The figures of one worker on two pages, and what happened between them. */
record Readings(Map<String, Double> before, Map<String, Double> now, double seconds) {
  /** Over a longer gap, a mean rate says little of the present. */
  private static final double LONGEST_RATE_SECONDS = 30;

  /** When the engine hangs, all of these stand still. The queue may go on growing. */
  private static final List<Signal> SIGNS_OF_WORK =
      List.of(
          Signal.GENERATED,
          Signal.DECODED,
          Signal.PREFILLED,
          Signal.STEPS,
          Signal.OK,
          Signal.RUNNING,
          Signal.USAGE,
          Signal.RATE);

  /** With no {@code seconds}, it is a first reading. */
  Scrape toScrape(EngineKind engine, boolean withLog) {
    boolean moved =
        seconds == 0
            || SIGNS_OF_WORK.stream()
                .anyMatch(signal -> !Objects.equals(before.get(signal.key), now.get(signal.key)));
    boolean hasRates =
        now.containsKey(Signal.RUNNING.key) && seconds > 0 && seconds <= LONGEST_RATE_SECONDS;
    double cached = rise(Signal.CACHED);
    // llama.cpp's prompt tokens leave out the cached ones.
    double read =
        has(Signal.PREFILLED)
            ? rise(Signal.PREFILLED)
            : Math.max(0, rise(Signal.PROMPT) - (engine == EngineKind.LLAMACPP ? 0 : cached));
    double accepted =
        rise(Signal.DRAFTS) > 0
            ? 1 + rise(Signal.ACCEPTED) / rise(Signal.DRAFTS)
            : now.getOrDefault(Signal.ACCEPT_LENGTH.key, 0.0);
    DecodeBatch load =
        new DecodeBatch(
            gauge(Signal.RUNNING),
            gauge(Signal.QUEUED),
            gauge(Signal.USED_TOKENS),
            has(Signal.USAGE) ? Math.min(1, requireNonNull(now.get(Signal.USAGE.key))) : null,
            hasRates ? rounded(generated(moved, accepted) / seconds) : null,
            hasRates ? rounded(read / seconds) : null,
            accepted >= 1 ? rounded(accepted) : null,
            null,
            hasRates && has(Signal.CACHED) && read + cached > 0
                ? rounded(cached / (read + cached))
                : null,
            null,
            Map.of());
    return new Scrape(
        load,
        has(Signal.DECODED) || has(Signal.STEPS) || has(Signal.RATE),
        moved,
        withLog,
        count(Signal.GENERATED),
        engine == EngineKind.LLAMACPP
            ? Long.valueOf(Math.round(read + cached))
            : count(Signal.PROMPT),
        count(Signal.CACHED),
        count(Signal.OK),
        count(Signal.FAILED),
        count(Signal.PREEMPTED),
        buckets());
  }

  /** From the figure that follows the engine's steps most closely. */
  private double generated(boolean moved, double accepted) {
    if (has(Signal.DECODED)) {
      return rise(Signal.DECODED);
    } else if (has(Signal.STEPS)) {
      return rise(Signal.STEPS)
          * Math.max(1, accepted)
          * Math.max(
              1,
              (before.getOrDefault(Signal.RUNNING.key, 0.0)
                      + now.getOrDefault(Signal.RUNNING.key, 0.0))
                  / 2);
    }
    return has(Signal.RATE)
        ? (moved ? seconds * now.getOrDefault(Signal.RATE.key, 0.0) : 0)
        : rise(Signal.GENERATED);
  }

  /** A page's buckets each hold all those below them too. */
  private Map<String, Double> buckets() {
    Map<String, Double> buckets = new TreeMap<>();
    for (Scrape.Latency latency : Scrape.Latency.values()) {
      String prefix = latency.prefix();
      if (rise(prefix + Double.POSITIVE_INFINITY) == 0) {
        continue;
      }
      double over = 0;
      double below = 0;
      for (double bound :
          now.keySet().stream()
              .filter(key -> key.startsWith(prefix) && !key.endsWith(Scrape.SUM))
              .mapToDouble(key -> Double.parseDouble(key.substring(prefix.length())))
              .filter(value -> value >= 0)
              .sorted()
              .toArray()) {
        double upTo = rise(prefix + bound);
        if (upTo > below) {
          buckets.put(prefix + over + ":" + bound, upTo - below);
          below = upTo;
        }
        over = bound;
      }
      buckets.put(prefix + Scrape.SUM, rise(prefix + Scrape.SUM));
    }
    return buckets;
  }

  private boolean has(Signal signal) {
    return now.containsKey(signal.key);
  }

  private double rise(Signal signal) {
    return rise(signal.key);
  }

  private double rise(String key) {
    return Math.max(0, now.getOrDefault(key, 0.0) - before.getOrDefault(key, 0.0));
  }

  private @Nullable Long count(Signal signal) {
    return has(signal) ? Math.round(rise(signal)) : null;
  }

  private @Nullable Long gauge(Signal signal) {
    return has(signal) ? Math.round(requireNonNull(now.get(signal.key))) : null;
  }

  private static Double rounded(double value) {
    return Math.rint(1000 * value) / 1000;
  }
}
