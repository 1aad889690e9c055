package tokentail.exporter.fleet;

/**
 * Counts each failed request once, though its error and its access line may both tell of it, in
 * either order.
 */
final class FailureCount {
  /** Two lines that are further apart are of two requests. */
  private static final long SAME_REQUEST_MILLIS = 60_000;

  /** Errors that no access line has matched yet, or if negative, the reverse. */
  private int unmatched;

  private long lastMillis;

  /** Returns whether the line tells of a request that has not been counted. */
  boolean isNew(boolean accessLine, long atMillis) {
    unmatched = Math.abs(atMillis - lastMillis) > SAME_REQUEST_MILLIS ? 0 : unmatched;
    lastMillis = atMillis;
    int side = accessLine ? -1 : 1;
    unmatched += side;
    return unmatched * side > 0;
  }
}
