package tokentail.exporter.detect;

import org.jspecify.annotations.Nullable;

/**
 * The speeds that one server has shown, as a yardstick for others of its group.
 *
 * @param usual its last healthy window, if that is known
 * @param version its engine's, or "" if that is not known
 */
record Standard(SpeedMemory memory, @Nullable Stretch usual, String version) {
  /**
   * With so many times the requests, a server has other clients, and not only a pile of the same
   * ones.
   */
  private static final double MOST_PILED_UP = 3;

  /** Another server's window beside what this one would reach, or null if that is in doubt. */
  @Nullable Residual measure(Stretch other) {
    Expectation expected = memory.expected(other.work());
    if (expected != null && expected.isSure()) {
      return new Residual(other, expected, false);
    }
    // A slow replica that gets an equal share of the traffic has more requests running.
    if (usual == null
        || !other.hasPiledUpSince(usual)
        || other.running() > MOST_PILED_UP * usual.running()) {
      return null;
    }
    expected = memory.expected(other.work().withAtMostRunning(usual.running()));
    return expected != null && expected.isSure() ? new Residual(other, expected, true) : null;
  }
}
