package tokentail.events;

import java.util.function.LongSupplier;

/** Notices when a wall clock is set, by comparing it with a monotonic one. Not thread-safe. */
public final class ClockSteps {
  /** Less than this is harmless, and may be only a pause between reading the two clocks. */
  private static final long LEAST_MILLIS = 2_000;

  private final LongSupplier wall;
  private final LongSupplier monotonicNanos;
  private long wallMillis;
  private long nanos;

  public ClockSteps(LongSupplier wallMillis, LongSupplier monotonicNanos) {
    this.wall = wallMillis;
    this.monotonicNanos = monotonicNanos;
    this.wallMillis = wallMillis.getAsLong();
    nanos = monotonicNanos.getAsLong();
  }

  /** How many milliseconds forward the clock was set since the last look; 0 if it was not. */
  public long look() {
    long wallBefore = wallMillis;
    long nanosBefore = nanos;
    wallMillis = wall.getAsLong();
    nanos = monotonicNanos.getAsLong();
    long step = wallMillis - wallBefore - (nanos - nanosBefore) / 1_000_000;
    return Math.abs(step) < LEAST_MILLIS ? 0 : step;
  }

  /** The wall clock at the last look. */
  public long wallMillis() {
    return wallMillis;
  }

  /** Such as "120 min ahead of", with the first words for a positive difference. */
  public static String inWords(long millis, String positive, String negative) {
    long seconds = Math.round(Math.abs(millis) / 1000.0);
    String amount = seconds < 120 ? seconds + " s" : Math.round(seconds / 60.0) + " min";
    return amount + " " + (millis > 0 ? positive : negative);
  }
}
