package tokentail.exporter.results;

import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.exporter.labels.Labels;

/**
 * The recent runs of one benchmark. What its tool does not report is null.
 *
 * @param labels {@code tool}, {@code tag}, {@code workload}, {@code concurrency} and {@code
 *     request_rate}
 * @param ttftSeconds of the last run
 * @param likeRuns oldest first, from all files of the source; or from this file alone if it is
 *     superseded
 * @param superseded whether another file has a later like run
 */
public record BenchmarkView(
    Labels labels,
    long runs,
    @Nullable Spread prefillTps,
    @Nullable Spread decodeTps,
    @Nullable Spread outputTps,
    @Nullable Spread totalTps,
    Benchmark.@Nullable Statistics ttftSeconds,
    List<Run> likeRuns,
    boolean superseded) {

  public static @Nullable Spread spread(
      List<Run> runs, Function<Run, @Nullable Double> figure, boolean lowerIsBetter) {
    List<Double> values = runs.stream().map(figure).filter(Objects::nonNull).toList();
    if (values.isEmpty()) {
      return null;
    }
    double low = Collections.min(values);
    double high = Collections.max(values);
    return new Spread(
        figure.apply(runs.get(runs.size() - 1)),
        lowerIsBetter ? high : low,
        LikeRuns.median(values),
        lowerIsBetter ? low : high);
  }

  /** One rate over the recent runs. {@code last} is null if the last run did not report it. */
  public record Spread(@Nullable Double last, double worst, double median, double best) {}
}
