package tokentail.exporter.results;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Finds the one value that does not belong among the others. */
public final class Outliers {
  /** It is at least this far from the others' median, as a share of that. */
  private static final double LEAST_GAP = 0.25;

  private Outliers() {}

  /**
   * Its index, or -1. It must be further from the nearest of the others than they are from one
   * another.
   */
  public static int in(List<Double> values) {
    if (values.size() < 3) {
      return -1;
    }
    double middle = LikeRuns.median(values);
    double odd =
        Collections.max(values, Comparator.comparingDouble(value -> Math.abs(value - middle)));
    List<Double> others = new ArrayList<>(values);
    others.remove(Double.valueOf(odd));
    double low = Collections.min(others);
    double high = Collections.max(others);
    double usual = LikeRuns.median(others);
    // Two or three values can lie close together by chance.
    double apart = (high - low) * (others.size() < 4 ? 3 : 1);
    return Math.max(low - odd, odd - high) > apart && Math.abs(odd - usual) > LEAST_GAP * usual
        ? values.indexOf(odd)
        : -1;
  }
}
