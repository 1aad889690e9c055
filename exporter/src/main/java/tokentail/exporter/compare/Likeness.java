package tokentail.exporter.compare;

import tokentail.exporter.detect.Work;

/** How alike the work of two windows is, for setting one log against another. */
final class Likeness {
  /** The ways in which work can be heavier: more requests, more prefill and longer contexts. */
  static final int BURDENS = 3;

  /** Contexts and prefill vary by this much from window to window under the same traffic. */
  private static final double SAME_WORK = 1.3;

  /** Attention and prefill are each only a part of a step's time: about a third, at the margin. */
  private static final double SHARE_OF_A_STEP = 0.35;

  private Likeness() {}

  /** 0 for the same load, and 0.7 for twice the requests. */
  static double distance(Work own, Work other) {
    double work =
        atLeastOne(own.contextRatio(other))
            * atLeastOne((other.prefill() + 1) / (own.prefill() + 1));
    return Math.log(atLeastOne(other.running() / own.running()) * Math.sqrt(work));
  }

  /**
   * Whether the two speeds can be set side by side. Contexts may differ most, as they matter least.
   */
  static boolean areAlike(Work own, Work other) {
    return own.measure() == other.measure()
        && atLeastOne(other.running() / own.running()) <= SAME_WORK
        && atLeastOne((other.prefill() + 1) / (own.prefill() + 1)) <= SAME_WORK
        && atLeastOne(own.contextRatio(other)) <= SAME_WORK * SAME_WORK;
  }

  /**
   * How much heavier other work is, in each way, as the logarithm of the most by which that can
   * divide the speed. Lighter is negative.
   */
  static double[] burdens(Work own, Work other) {
    return new double[] {
      Math.log(other.running() / own.running()),
      Math.log((other.prefill() + 1) / (own.prefill() + 1)),
      Math.log(own.contextRatio(other)) * SHARE_OF_A_STEP
    };
  }

  private static double atLeastOne(double ratio) {
    return ratio < 1 ? 1 / ratio : ratio;
  }
}
