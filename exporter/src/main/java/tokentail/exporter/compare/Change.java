package tokentail.exporter.compare;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * One measure on both sides.
 *
 * @param noise the relative change that chance would explain, or null if there is too little to
 *     tell
 */
record Change(
    String measure,
    String unit,
    boolean lowerIsBetter,
    double base,
    double next,
    @Nullable Double noise) {
  /** A change from zero is given as this many times, since JSON has no infinity. */
  private static final double FROM_NOTHING = 100;

  static final String UNSURE = "too noisy to tell";

  double relative() {
    return base == next ? 0 : base == 0 ? FROM_NOTHING : next / base - 1;
  }

  /** Where the noise is not known, any change up to the threshold is taken for it. */
  String verdict(double threshold) {
    if (Math.abs(relative()) <= requireNonNullElse(noise, threshold)) {
      return isWorseBy(threshold) ? UNSURE : "within noise";
    }
    return (relative() > 0) == lowerIsBetter ? "worse" : "better";
  }

  private boolean isWorseBy(double threshold) {
    return (lowerIsBetter ? relative() : -relative()) > threshold;
  }

  boolean isRegression(double threshold) {
    return verdict(threshold).equals("worse") && Math.abs(relative()) > threshold;
  }
}
