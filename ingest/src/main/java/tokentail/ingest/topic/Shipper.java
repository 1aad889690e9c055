package tokentail.ingest.topic;

/**
 * How far one node's lines have come. If its shipper stops or lags, this time stands still or lags
 * too, so the silence of the node's servers is not held against them.
 */
final class Shipper {
  /**
   * When a shipper comes back after this long, it may send one server's backlog seconds before
   * another's. So the node's time stays where it was for {@link #SETTLE_MILLIS} more.
   */
  private static final long SILENCE_MILLIS = 15_000;

  private static final long SETTLE_MILLIS = 10_000;

  private long heardAtMillis;
  private long lateMillis;
  private long settledAtMillis;
  private long throughMillis;

  /** Notes when the node was heard in an earlier term. */
  void heardBefore(long millis) {
    heardAtMillis = Math.max(heardAtMillis, millis);
    throughMillis = heardAtMillis;
  }

  /** Notes a record of the node, whatever it holds. */
  void heard(long nowMillis) {
    if (heardAtMillis == 0) {
      throughMillis = nowMillis;
    } else if (nowMillis - heardAtMillis > SILENCE_MILLIS) {
      throughMillis = Math.max(throughMillis, heardAtMillis - lateMillis);
      settledAtMillis = nowMillis + SETTLE_MILLIS;
    }
    heardAtMillis = nowMillis;
  }

  /** Notes how much later than usual an event has come. */
  void late(long millis) {
    lateMillis = millis;
  }

  long throughMillis(long nowMillis) {
    if (nowMillis >= settledAtMillis) {
      throughMillis = Math.max(throughMillis, heardAtMillis - lateMillis);
    }
    return throughMillis;
  }
}
