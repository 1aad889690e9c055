package tokentail.exporter.results;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.exporter.labels.NaturalOrder;

/**
 * One run's figures. It is saved with the exporter's state, where a run from release 0.1.0 has only
 * the first four.
 *
 * @param server the name of its file
 * @param promptLength the mean tokens of a prompt, and likewise {@code answerLength}
 */
public record Run(
    @Nullable Double prefillTps,
    @Nullable Double decodeTps,
    @Nullable Double outputTps,
    @Nullable Double totalTps,
    @Nullable Double requestsPerSecond,
    Benchmark.@Nullable Statistics ttftSeconds,
    Benchmark.@Nullable Statistics tpotSeconds,
    @Nullable Long requests,
    @Nullable Long failedRequests,
    @Nullable Double meanOutputTps,
    @Nullable RowFigures rows,
    @Nullable String server,
    long timeMillis,
    @Nullable Double promptLength,
    @Nullable Double answerLength) {
  /**
   * Files that were copied together have nearly the same time, which says nothing of their order.
   */
  private static final long SAME_MILLIS = 5_000;

  public static Run of(Benchmark run, @Nullable RowFigures rows, String server, long timeMillis) {
    Double mean =
        run.completionTokens() != null && run.durationSeconds() != null && run.durationSeconds() > 0
            ? run.completionTokens() / run.durationSeconds()
            : null;
    return new Run(
        run.prefillTps(),
        run.decodeTps(),
        run.outputTps(),
        run.totalTps(),
        run.requestsPerSecond(),
        run.ttftSeconds(),
        run.tpotSeconds(),
        run.requests(),
        run.failedRequests(),
        mean,
        rows,
        server,
        timeMillis,
        meanLength(run.promptTokens(), run),
        meanLength(run.completionTokens(), run));
  }

  private static @Nullable Double meanLength(@Nullable Long tokens, Benchmark run) {
    long answered =
        run.requests() == null ? 1 : run.requests() - requireNonNullElse(run.failedRequests(), 0L);
    return tokens == null || tokens <= 0 || answered <= 0 ? null : (double) tokens / answered;
  }

  /** Whether no request of it succeeded. */
  public boolean failedEntirely() {
    return requests != null && requests <= requireNonNullElse(failedRequests, 0L);
  }

  /**
   * How many requests were under way at once on average, by Little's law. Null if its figures do
   * not tell.
   */
  public @Nullable Double inFlight() {
    Double ttft = latency(Quantity.TTFT, "mean");
    Double perToken = latency(Quantity.TPOT, "mean");
    return ttft == null || perToken == null || requestsPerSecond == null || outputTps == null
        ? null
        : requestsPerSecond * ttft + outputTps * perToken;
  }

  /** The run that rows with no summary stand for. */
  public static Run of(RowFigures rows, String server, long timeMillis) {
    return new Run(
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        rows.requests(),
        rows.failed(),
        null,
        rows,
        server,
        timeMillis,
        null,
        null);
  }

  /** Puts it in its place among like runs: after those of its own file, and otherwise by time. */
  public void addTo(List<Run> oldestFirst) {
    int place = oldestFirst.size();
    while (place > 0 && isBefore(oldestFirst.get(place - 1))) {
      place--;
    }
    oldestFirst.add(place, this);
  }

  private boolean isBefore(Run other) {
    if (server == null || other.server == null || server.equals(other.server)) {
      return false;
    }
    return Math.abs(timeMillis - other.timeMillis) < SAME_MILLIS
        ? NaturalOrder.NAMES.compare(server, other.server) < 0
        : timeMillis < other.timeMillis;
  }

  /**
   * Every figure that it has, in the order of {@link Quantity}. What the tool reported beats what
   * its rows give.
   */
  public Map<Measure, Double> figures() {
    Map<Measure, @Nullable Double> all = new LinkedHashMap<>();
    all.put(Measure.of(Quantity.PREFILL), prefillTps);
    all.put(Measure.of(Quantity.DECODE), decodeTps);
    all.put(Measure.of(Quantity.OUTPUT), outputTps);
    all.put(Measure.of(Quantity.TOTAL), totalTps);
    all.put(Measure.of(Quantity.REQUESTS), requestsPerSecond);
    all.put(new Measure(Quantity.SPEED, "p50"), ofRows(Quantity.SPEED, "p50"));
    all.put(Measure.of(Quantity.SUCCESS), successPercent());
    for (Quantity latency : List.of(Quantity.TTFT, Quantity.TPOT, Quantity.DURATION)) {
      for (String statistic : Distribution.STATISTICS) {
        all.put(new Measure(latency, statistic), latency(latency, statistic));
      }
    }
    Map<Measure, Double> known = new LinkedHashMap<>();
    all.forEach(
        (measure, value) ->
            Optional.ofNullable(value).ifPresent(present -> known.put(measure, present)));
    return known;
  }

  private @Nullable Double successPercent() {
    Long failed =
        failedRequests != null ? failedRequests : rows == null ? null : Long.valueOf(rows.failed());
    return requests == null || failed == null || requests == 0
        ? null
        : 100.0 * Math.max(0, requests - failed) / requests;
  }

  /** A latency's median, or else its mean. */
  public @Nullable Double typical(Quantity latency) {
    Double median = latency(latency, "p50");
    return median != null ? median : latency(latency, "mean");
  }

  private @Nullable Double latency(Quantity latency, String statistic) {
    Benchmark.Statistics told =
        latency == Quantity.TTFT ? ttftSeconds : latency == Quantity.TPOT ? tpotSeconds : null;
    Double value =
        told == null
            ? null
            : switch (statistic) {
              case "mean" -> told.mean();
              case "p50" -> told.p50();
              case "p90" -> told.p90();
              case "p95" -> told.p95();
              case "p99" -> told.p99();
              default -> null;
            };
    return value != null ? value : ofRows(latency, statistic);
  }

  private @Nullable Double ofRows(Quantity quantity, String statistic) {
    Distribution distribution = distribution(quantity);
    return distribution == null ? null : distribution.values().get(statistic);
  }

  public @Nullable Distribution distribution(Quantity quantity) {
    return rows == null ? null : rows.of(quantity);
  }
}
