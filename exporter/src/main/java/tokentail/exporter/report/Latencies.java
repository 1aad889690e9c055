package tokentail.exporter.report;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.Request;
import tokentail.exporter.incidents.RequestSpeed;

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

  /** By nearest rank, so each percentile is the value of a real request. */
  private static void write(ObjectNode json, float[] sorted) {
    json.put("count", sorted.length).put("min", sorted[0]);
    for (int percent : new int[] {50, 90, 95, 99}) {
      json.put("p" + percent, sorted[(int) ((percent * (long) sorted.length + 99) / 100) - 1]);
    }
    json.put("max", sorted[sorted.length - 1]);
  }
}
