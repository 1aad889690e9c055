package tokentail.exporter.detect;

/**
 * The speed that a memory implies for some work.
 *
 * @param speed of the best lines, in the work's measure
 * @param doubt the standard error of its logarithm. It grows with the distance from the loads seen
 * @param sustained the mean speed that a client would measure
 * @param seen whether the memory holds work at this very load
 */
record Expectation(double speed, double doubt, double sustained, boolean seen) {
  /** With more doubt, the speed may well be off by as much as a slowdown. */
  private static final double MOST_DOUBT = 0.22;

  boolean isSure() {
    return isSure(doubt);
  }

  static boolean isSure(double doubt) {
    return doubt < MOST_DOUBT;
  }

  Expectation times(double factor) {
    return new Expectation(speed * factor, doubt, sustained * factor, seen);
  }
}
