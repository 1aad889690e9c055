package tokentail.exporter.http;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The recent throughput of one server, for its plot. */
final class Trend {
  static final Duration STEP = Duration.ofSeconds(5);
  static final int LENGTH = 60;

  /** A ring, of floats since each of 20,000 servers has one. */
  private final float[] samples = new float[LENGTH];

  private long added;

  synchronized void add(@Nullable Double throughputTps) {
    samples[(int) (added++ % LENGTH)] =
        throughputTps == null ? Float.NaN : throughputTps.floatValue();
  }

  /** Oldest first, with NaN where it was not known. */
  synchronized List<Float> throughput() {
    int size = (int) Math.min(added, LENGTH);
    return IntStream.range(0, size)
        .mapToObj(i -> samples[(int) ((added - size + i) % LENGTH)])
        .toList();
  }
}
