package tokentail.exporter.compare;

import org.hipparchus.distribution.continuous.TDistribution;

/** How far chance may move a mean. */
final class Margin {
  private Margin() {}

  /** The change, up or down, that chance exceeds one time in twenty. */
  static double of(double standardError, long freedom) {
    return new TDistribution((double) freedom).inverseCumulativeProbability(0.975) * standardError;
  }
}
