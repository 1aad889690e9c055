package tokentail.exporter.compare;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.results.Distribution;
import tokentail.exporter.results.LikeRuns;
import tokentail.exporter.results.Measure;
import tokentail.exporter.results.Outliers;
import tokentail.exporter.results.Quantity;
import tokentail.exporter.results.Run;

/** Compares like runs, measure by measure, and estimates the noise of each. */
final class RunChanges {
  /**
   * The median of three or more runs varies more than their mean does, by about this factor in
   * variance.
   */
  private static final double MEDIAN_VARIANCE = 1.4;

  /** Runs differ by this much for reasons that no sample shows, such as a machine's temperature. */
  private static final double LEAST_NOISE = 0.02;

  private RunChanges() {}

  static List<Change> between(List<Run> base, List<Run> next) {
    Map<Measure, List<Double>> after = LikeRuns.values(next);
    List<Change> changes = new ArrayList<>();
    LikeRuns.values(base)
        .forEach(
            (measure, before) -> {
              List<Double> values = after.get(measure);
              if (values != null
                  && isWorthComparing(measure, base, next)
                  && (measure.quantity() != Quantity.SUCCESS
                      || Collections.min(before) < 100
                      || Collections.min(values) < 100)) {
                Double noise = ofRepeats(before, values);
                noise = noise != null ? noise : ofRows(measure, base, next);
                changes.add(
                    new Change(
                        measure.title(),
                        measure.quantity().unit(),
                        measure.quantity().isLatency(),
                        LikeRuns.median(before),
                        LikeRuns.median(values),
                        noise == null ? null : Math.max(LEAST_NOISE, noise)));
              }
            });
    return changes;
  }

  /** An extreme, or a high percentile of a few rows, is the luck of one request. */
  private static boolean isWorthComparing(Measure measure, List<Run> base, List<Run> next) {
    return switch (measure.statistic()) {
      case "min", "max" -> false;
      case "p90", "p95", "p99" ->
          Stream.concat(base.stream(), next.stream())
              .map(run -> run.distribution(measure.quantity()))
              .allMatch(rows -> rows == null || rows.errors().containsKey(measure.statistic()));
      default -> true;
    };
  }

  /** From how much the runs of each side differ among themselves. It takes four runs in all. */
  private static @Nullable Double ofRepeats(List<Double> base, List<Double> next) {
    double squares = 0;
    double shares = 0;
    int freedom = 0;
    for (List<Double> side : List.of(base, next)) {
      // Medians are compared, so one odd run moves nothing, and must not hide a change as noise.
      List<Double> usual = new ArrayList<>(side);
      int odd = Outliers.in(side);
      if (odd >= 0) {
        usual.remove(odd);
      }
      double mean = usual.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
      squares +=
          mean == 0 ? 0 : usual.stream().mapToDouble(value -> Math.pow(value / mean - 1, 2)).sum();
      shares += (side.size() < 3 ? 1 : MEDIAN_VARIANCE) / usual.size();
      freedom += usual.size() - 1;
    }
    return freedom < 2 ? null : Margin.of(Math.sqrt(squares / freedom * shares), freedom);
  }

  /** From how much the requests within a run differ. */
  private static @Nullable Double ofRows(Measure measure, List<Run> base, List<Run> next) {
    double squares = 0;
    long freedom = 0;
    for (List<Run> side : List.of(base, next)) {
      Distribution rows = side.get(0).distribution(measure.quantity());
      Double error = rows == null ? null : rows.errors().get(measure.statistic());
      double value = rows == null ? 0 : rows.values().getOrDefault(measure.statistic(), 0.0);
      if (rows == null || error == null || value == 0) {
        return null;
      }
      squares += Math.pow(error / value, 2);
      freedom += rows.count() - 1;
    }
    return Margin.of(Math.sqrt(squares), freedom);
  }
}
