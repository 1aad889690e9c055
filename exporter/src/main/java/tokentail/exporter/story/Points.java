package tokentail.exporter.story;

import java.nio.ByteBuffer;

/**
 * A server's points at one moment, oldest first. Each of 20,000 servers keeps some, so a value
 * takes two bytes, on a logarithmic scale that is exact to about four digits.
 */
public final class Points {
  static final int BYTES = Integer.BYTES + Column.ALL.length * Character.BYTES;

  private static final char NO_VALUE = Character.MAX_VALUE;
  private static final double SMALLEST = 0.01;

  /**
   * With this many codes for each factor of e, the largest value is about 2,000,000,000. The codes
   * are too coarse to need {@code log1p}, which is several times slower than {@code log}.
   */
  private static final double CODES = 2500;

  private final ByteBuffer closed;
  private final int closedCount;
  private final ByteBuffer open;
  private final long stepSeconds;

  /** The first {@code closedCount} points of {@code closed} must never change. */
  Points(byte[] closed, int closedCount, byte[] open, long stepSeconds) {
    this.closed = ByteBuffer.wrap(closed);
    this.closedCount = closedCount;
    this.open = ByteBuffer.wrap(open);
    this.stepSeconds = stepSeconds;
  }

  static void write(byte[] to, int index, long second, float[] values) {
    ByteBuffer out = ByteBuffer.wrap(to, index * BYTES, BYTES).putInt((int) second);
    for (float value : values) {
      out.putChar(
          Float.isNaN(value)
              ? NO_VALUE
              : (char)
                  Math.min(
                      NO_VALUE - 1,
                      Math.round(CODES * Math.log(1 + Math.max(0, value) / SMALLEST))));
    }
  }

  public int size() {
    return closedCount + open.capacity() / BYTES;
  }

  public long stepSeconds() {
    return stepSeconds;
  }

  /** The time of the point's first line, in seconds since the epoch. */
  public long second(int index) {
    return Integer.toUnsignedLong(
        index < closedCount ? closed.getInt(index * BYTES) : open.getInt(0));
  }

  /** NaN if no line gave it. */
  public double value(int index, Column column) {
    int at = Integer.BYTES + column.position() * Character.BYTES;
    char code = index < closedCount ? closed.getChar(index * BYTES + at) : open.getChar(at);
    return code == NO_VALUE ? Double.NaN : SMALLEST * (Math.exp(code / CODES) - 1);
  }

  /** The column joined over the points from one time up to another, or NaN if none has it. */
  public double over(Column column, long fromMillis, long toMillis) {
    double joined = Double.NaN;
    int count = 0;
    for (int i = size() - 1; i >= 0 && second(i) * 1000 >= fromMillis; i--) {
      double value = second(i) * 1000 < toMillis ? value(i, column) : Double.NaN;
      joined = column.join(joined, count, value);
      count += Double.isNaN(value) ? 0 : 1;
    }
    return joined;
  }

  /** The column in the last point that began by a time, or NaN. */
  public double at(Column column, long millis) {
    for (int i = size() - 1; i >= 0; i--) {
      if (second(i) * 1000 <= millis && !Double.isNaN(value(i, column))) {
        return value(i, column);
      }
    }
    return Double.NaN;
  }
}
