package tokentail.exporter.report;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tokentail.events.Request;
import tokentail.exporter.detect.RequestSpeed;
import tokentail.exporter.results.Distribution;

/** The exact percentiles of a set of requests that succeeded. */
final class Latencies {
  private final Map<String, Measurements.Series> series = new LinkedHashMap<>();
  private final Measurements store;

  Latencies(Measurements store) {
    this.store = store;
  }

  void add(Request request) {
    if (!request.failed()) {
      add("ttft_seconds", request.ttftSeconds());
      add("duration_seconds", request.durationSeconds());
      add("queue_seconds", request.queueSeconds());
      add("speed_tps", RequestSpeed.of(request));
    }
  }

  private void add(String name, @Nullable Double value) {
    if (value != null) {
      series.computeIfAbsent(name, unused -> store.new Series()).add(value);
    }
  }

  /** By the name of each figure, or null if there is none. */
  @Nullable Map<String, ReportedServer.Percentiles> percentiles() {
    Map<String, ReportedServer.Percentiles> all = new LinkedHashMap<>();
    series.forEach((name, values) -> all.put(name, percentiles(values.sorted())));
    return all.isEmpty() ? null : all;
  }

  private static ReportedServer.Percentiles percentiles(float[] sorted) {
    Map<String, Double> ordered =
        new TreeMap<>(Comparator.comparingInt(Distribution.STATISTICS::indexOf));
    ordered.putAll(Distribution.of(sorted).values());
    return new ReportedServer.Percentiles(sorted.length, ordered);
  }
}
