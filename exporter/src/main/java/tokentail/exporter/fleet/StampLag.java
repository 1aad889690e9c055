package tokentail.exporter.fleet;

/**
 * How far a server's stamps lag behind the time at which they are written, as with a wrong time
 * zone. Old lines lag too, but by less and less as the reading catches up.
 */
final class StampLag {
  private static final long APART_MILLIS = 5_000;
  private static final long SAME_MILLIS = 3_000;

  /** Less than this is only the delay of reading. */
  private static final long LEAST_MILLIS = 60_000;

  private long sampleMillis;
  private long sampledAtMillis;
  private long millis;

  void line(long stampMillis, long readAtMillis) {
    if (Math.abs(readAtMillis - sampledAtMillis) >= APART_MILLIS) {
      long lag = readAtMillis - stampMillis;
      if (Math.abs(lag) < LEAST_MILLIS) {
        millis = 0;
      } else if (lag < 0 || Math.abs(lag - sampleMillis) < SAME_MILLIS) {
        millis = lag;
      }
      sampleMillis = lag;
      sampledAtMillis = readAtMillis;
    }
  }

  long millis() {
    return millis;
  }
}
