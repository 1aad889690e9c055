package tokentail.exporter.detect;

import java.util.Arrays;

/** When a kind of line last came, and how far apart such lines usually are under load. */
public final class Cadence {
  private static final long NEVER = -1;
  private static final int GAPS_KEPT = 5;
  private static final long LONGEST_GAP_MILLIS = 15 * 60_000;

  private long lastMillis = NEVER;
  private long[] gapsMillis = {};

  /** Notes a line, before which the server was busy for at most so long. */
  public void beat(long atMillis, long busyMillis) {
    long gap = Math.min(atMillis - lastMillis, busyMillis);
    if (lastMillis != NEVER && busyMillis > 0 && gap >= 0 && gap <= LONGEST_GAP_MILLIS) {
      if (gapsMillis.length < GAPS_KEPT) {
        gapsMillis = Arrays.copyOf(gapsMillis, gapsMillis.length + 1);
      }
      System.arraycopy(gapsMillis, 0, gapsMillis, 1, gapsMillis.length - 1);
      gapsMillis[0] = gap;
    }
    lastMillis = atMillis;
  }

  public void reset() {
    lastMillis = NEVER;
    gapsMillis = new long[0];
  }

  long lastMillis() {
    return lastMillis;
  }

  public boolean isQuiet(long nowMillis, long leastMillis) {
    return lastMillis == NEVER || nowMillis - lastMillis > patienceMillis(leastMillis);
  }

  /**
   * How long a silence is still ordinary. The second longest recent gap stands for the usual one: a
   * single hang does not move it, and a collapse in speed does after two lines.
   */
  long patienceMillis(long leastMillis) {
    long longest = 0;
    long second = 0;
    for (long gap : gapsMillis) {
      second = Math.max(second, Math.min(longest, gap));
      longest = Math.max(longest, gap);
    }
    return Math.max(leastMillis, (gapsMillis.length == 1 ? longest : second) * 5 / 2);
  }
}
