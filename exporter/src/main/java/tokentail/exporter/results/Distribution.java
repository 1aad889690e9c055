package tokentail.exporter.results;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The exact statistics of one figure of many requests.
 *
 * @param values by the names in {@link #STATISTICS}
 * @param errors the standard error of each value for which there are enough requests to tell it
 */
public record Distribution(long count, Map<String, Double> values, Map<String, Double> errors) {
  public static final List<String> STATISTICS =
      List.of("mean", "min", "p50", "p90", "p95", "p99", "max");

  private static final int LEAST_FOR_ERRORS = 5;

  /** Percentiles are by nearest rank, so each is the value of a real request. */
  public static Distribution of(float[] sorted) {
    int n = sorted.length;
    Map<String, Double> values = new HashMap<>();
    Map<String, Double> errors = new HashMap<>();
    double mean = IntStream.range(0, n).mapToDouble(i -> sorted[i]).average().orElseThrow();
    values.put("mean", asWritten((float) mean));
    values.put("min", asWritten(sorted[0]));
    values.put("max", asWritten(sorted[n - 1]));
    if (n >= LEAST_FOR_ERRORS) {
      double squares = IntStream.range(0, n).mapToDouble(i -> Math.pow(sorted[i] - mean, 2)).sum();
      errors.put("mean", Math.sqrt(squares / (n - 1) / n));
    }
    for (int percent : new int[] {50, 90, 95, 99}) {
      int rank = (int) ((percent * (long) n + 99) / 100) - 1;
      values.put("p" + percent, asWritten(sorted[rank]));
      // In another run, the true percentile's rank would be off by this much, as in any binomial
      // draw.
      int off = (int) Math.ceil(Math.sqrt(n * (percent / 100.0) * (1 - percent / 100.0)));
      if (n >= LEAST_FOR_ERRORS && rank + off < n) {
        errors.put("p" + percent, (sorted[rank + off] - sorted[Math.max(0, rank - off)]) / 2.0);
      }
    }
    return new Distribution(n, Map.copyOf(values), Map.copyOf(errors));
  }

  /** 0.28, where a plain widening gives 0.2800000012. */
  private static double asWritten(float value) {
    return Double.parseDouble(Float.toString(value));
  }
}
