package tokentail.exporter.story;

import java.util.Arrays;

/**
 * Sums lines up into a bounded number of points, by the lines' own stamps. A step with no line has
 * no point, so quiet times cost nothing.
 */
final class Chronicle {
  private static final long LAST_SECOND = 0xFFFF_FFFFL;

  private int capacity;
  private long longestStepSeconds;
  private long stepSeconds = 1;

  /** Only appended to, or else replaced, since views share it. */
  private byte[] closed = {};

  private int closedCount;

  /** The time of the first line of the point that is being filled, or -1. */
  private long openSecond = -1;

  private float[] open = noValues();
  private int[] counts = new int[Column.ALL.length];

  /** Once steps are as long as {@code longestStepSeconds}, the oldest points make room instead. */
  static Chronicle of(int capacity, long longestStepSeconds) {
    Chronicle chronicle = new Chronicle();
    chronicle.capacity = capacity;
    chronicle.longestStepSeconds = longestStepSeconds;
    return chronicle;
  }

  private static float[] noValues() {
    float[] values = new float[Column.ALL.length];
    Arrays.fill(values, Float.NaN);
    return values;
  }

  /** A line that is stamped a little earlier than the one before counts in that one's point. */
  void add(long timeMillis, Column column, double value) {
    if (Double.isNaN(value)) {
      return;
    }
    moveTo(Math.max(0, Math.min(LAST_SECOND, timeMillis / 1000)));
    int index = column.position();
    open[index] = (float) column.join(open[index], counts[index]++, value);
  }

  private void moveTo(long second) {
    if (second == openSecond) {
      return;
    }
    // After one line with a date far ahead, all later lines would otherwise fall into its point.
    if (openSecond - second > capacity * longestStepSeconds) {
      clear();
    }
    if (openSecond >= 0 && second / stepSeconds > openSecond / stepSeconds) {
      close();
    }
    openSecond = openSecond < 0 ? second : openSecond;
  }

  private void close() {
    if ((closedCount + 1) * Points.BYTES > closed.length) {
      closed = Arrays.copyOf(closed, Math.min(capacity, 2 * closedCount + 4) * Points.BYTES);
    }
    Points.write(closed, closedCount++, openSecond, open);
    emptyOpenPoint();
    while (closedCount >= capacity) {
      if (stepSeconds < longestStepSeconds) {
        doubleStep();
      } else {
        int dropped = capacity / 8;
        closed =
            Arrays.copyOfRange(closed, dropped * Points.BYTES, (capacity + dropped) * Points.BYTES);
        closedCount -= dropped;
      }
    }
  }

  private void doubleStep() {
    Points fine = points();
    stepSeconds *= 2;
    closed = new byte[closed.length];
    closedCount = 0;
    for (int first = 0, next = 0; first < fine.size(); first = next) {
      float[] values = noValues();
      for (;
          next < fine.size() && fine.second(next) / stepSeconds == fine.second(first) / stepSeconds;
          next++) {
        for (Column column : Column.ALL) {
          values[column.position()] =
              (float)
                  column.join(values[column.position()], next - first, fine.value(next, column));
        }
      }
      Points.write(closed, closedCount++, fine.second(first), values);
    }
  }

  private void emptyOpenPoint() {
    openSecond = -1;
    Arrays.fill(open, Float.NaN);
    Arrays.fill(counts, 0);
  }

  void clear() {
    closed = new byte[0];
    closedCount = 0;
    stepSeconds = 1;
    emptyOpenPoint();
  }

  Points points() {
    byte[] last = new byte[openSecond < 0 ? 0 : Points.BYTES];
    if (openSecond >= 0) {
      Points.write(last, 0, openSecond, open);
    }
    return new Points(closed, closedCount, last, stepSeconds);
  }
}
