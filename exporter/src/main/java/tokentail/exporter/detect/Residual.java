package tokentail.exporter.detect;

/**
 * A window beside the speed that was expected of it.
 *
 * @param piledUp whether the expectation is for the fewer requests that ran before
 */
record Residual(Stretch stretch, Expectation expected, boolean piledUp) {
  /** The logarithm of the factor by which it fell short: 0.7 for half the speed. */
  double gap() {
    return Math.log(expected.speed() / stretch.work().speed());
  }
}
