package tokentail.exporter.report;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.Request;
import tokentail.exporter.incidents.RequestSpeed;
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

  boolean isEmpty() {
    return series.isEmpty();
  }

  void write(ObjectNode json) {
    series.forEach((name, values) -> write(json.putObject(name), values.sorted()));
  }

  private static void write(ObjectNode json, float[] sorted) {
    Map<String, Double> values = Distribution.of(sorted).values();
    json.put("count", sorted.length);
    Distribution.STATISTICS.forEach(name -> json.put(name, values.get(name)));
  }
}
