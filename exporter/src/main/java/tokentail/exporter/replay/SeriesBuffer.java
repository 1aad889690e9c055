package tokentail.exporter.replay;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.prometheus.Metric;
import tokentail.exporter.prometheus.Samples;

/** Gathers samples, which come step by step, into series, and passes them on when it is full. */
final class SeriesBuffer {
  record Series(Metric family, String name, Labels labels) {}

  /** Takes series with their samples: a long of milliseconds and a double each, time rising. */
  interface Drain extends BiConsumer<Series, ByteBuffer> {}

  static final int SAMPLE_BYTES = Long.BYTES + Double.BYTES;
  private static final int SERIES_OVERHEAD_BYTES = 220;

  private final long memoryBytes;
  private final Drain drain;
  private final Map<Series, ByteBuffer> held = new LinkedHashMap<>();
  private long heldBytes;
  private long samples;

  SeriesBuffer(long memoryBytes, Drain drain) {
    this.memoryBytes = memoryBytes;
    this.drain = drain;
  }

  void add(long millis, FleetView fleet) {
    for (Metric family : Metric.values()) {
      Samples.write(
          family,
          fleet,
          (name, labels, value) -> add(new Series(family, name, labels), millis, value));
    }
  }

  private void add(Series series, long millis, double value) {
    ByteBuffer buffer = held.get(series);
    if (buffer == null || !buffer.hasRemaining()) {
      ByteBuffer larger =
          ByteBuffer.allocate(buffer == null ? SAMPLE_BYTES : 2 * buffer.capacity());
      heldBytes += buffer == null ? SERIES_OVERHEAD_BYTES + SAMPLE_BYTES : buffer.capacity();
      buffer = buffer == null ? larger : larger.put(buffer.flip());
      held.put(series, buffer);
    }
    buffer.putLong(millis).putDouble(value);
    samples++;
    if (heldBytes >= memoryBytes) {
      flush();
    }
  }

  void flush() {
    held.forEach((series, buffer) -> drain.accept(series, buffer.flip()));
    held.clear();
    heldBytes = 0;
  }

  /** How many samples were ever added. */
  long samples() {
    return samples;
  }
}
