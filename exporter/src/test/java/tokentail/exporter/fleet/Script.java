package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tokentail.events.Behind;
import tokentail.events.Benchmark;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.Heartbeat;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.events.Source;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.detect.Peers;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.prometheus.Metric;
import tokentail.exporter.prometheus.Samples;

/** Feeds a fleet the lines of one source. Its fields say what the next event will carry. */
final class Script {
  static final long START = 1_772_409_600_000L;
  static final ExportSettings SETTINGS =
      new ExportSettings(
          Duration.ofSeconds(30),
          Duration.ofHours(24),
          3,
          ExportSettings.DEFAULT_MAX_SERIES,
          Objectives.NONE);

  private final boolean live;
  final Limits limits;
  final Fleet fleet;
  long now = START;
  long stampOffset;
  Source source = new Source("h", "s", "/s.log", Map.of());
  Origin origin = Origin.LOG;
  String engine = "sglang";
  String model;
  String worker;

  Script(boolean live) {
    this(live, SETTINGS.maxServers());
  }

  Script(boolean live, int maxServers) {
    this(live, new Limits(maxServers, ExportSettings.DEFAULT_MAX_SERIES));
  }

  Script(boolean live, Limits limits) {
    this.live = live;
    this.limits = limits;
    fleet =
        new Fleet(
            SETTINGS,
            live ? FleetClock.live(() -> now) : FleetClock.eventTime(() -> now),
            limits,
            new Peers());
  }

  /** Moves the clock to so many seconds after the start. */
  Script at(double seconds) {
    now = START + (long) (seconds * 1000);
    return this;
  }

  Script log(Body... bodies) {
    for (Body body : bodies) {
      fleet.apply(
          new Observation(
              source,
              0,
              origin,
              false,
              now,
              now + stampOffset,
              false,
              engine,
              model,
              worker,
              body,
              false));
    }
    return this;
  }

  Script heartbeat(long readThroughSeconds, boolean stopping) {
    fleet.apply(
        new Heartbeat(
            "h",
            now,
            START + 1000 * readThroughSeconds,
            7,
            9,
            1,
            stopping,
            Behind.NONE,
            List.of(),
            Map.of(),
            false));
    return this;
  }

  /** Every series. One that comes twice fails the test. */
  Map<String, Double> samples() {
    Map<String, Double> samples = new LinkedHashMap<>();
    for (Metric metric : Metric.values()) {
      Samples.write(
          metric,
          view(),
          (name, labels, value) -> {
            if (samples.put(name + labels, value) != null) {
              throw new AssertionError("repeated: " + name + labels);
            }
          });
    }
    return samples;
  }

  Map<String, Double> select(String name, String... labels) {
    Map<String, Double> samples = samples();
    samples
        .keySet()
        .removeIf(
            series ->
                !series.startsWith(name + "{")
                    || !Arrays.stream(labels).allMatch(series::contains));
    return samples;
  }

  /** The value of the one series that matches, or null if there is none. */
  Double value(String name, String... labels) {
    Map<String, Double> found = select(name, labels);
    if (found.size() > 1) {
      throw new AssertionError("several: " + found);
    }
    return found.values().stream().findAny().orElse(null);
  }

  ServerState state() {
    List<ServerView> servers = view().servers();
    return servers.isEmpty() ? null : servers.get(0).state();
  }

  static DecodeBatch decode(long running, long queued, double tps) {
    return new DecodeBatch(
        running, queued, 700 * running, 0.25, tps, null, null, null, null, null, Map.of());
  }

  static DecodeBatch vllm(long running, long queued, double promptTps, double tps) {
    return new DecodeBatch(
        running, queued, null, 0.25, tps, promptTps, null, null, 0.5, null, Map.of());
  }

  static DecodeBatch acceptLength(double length) {
    return new DecodeBatch(null, null, null, null, null, null, length, 0.6, null, null, Map.of());
  }

  static PrefillBatch prefill(long added, Long runningBefore, Long queued) {
    return new PrefillBatch(
        added, 300 * added, 100 * added, 0.5, runningBefore, queued, null, Map.of());
  }

  static Request request(String tag, boolean failed) {
    return failed
        ? new Request(
            null, null, null, null, null, null, null, null, null, null, true, tag, null, null,
            false, false, Map.of())
        : new Request(
            null, 50L, 11L, 5L, 0.25, 1.25, null, null, null, "stop", false, tag, null, null, false,
            false, Map.of());
  }

  static Lifecycle became(Lifecycle.State state) {
    return new Lifecycle(state, state == Lifecycle.State.CRASHED ? Lifecycle.Reason.OOM : null);
  }

  static Benchmark benchmark(String tag, double decodeTps) {
    var ttft = new Benchmark.Statistics(decodeTps / 100, null, null, null, 2.0);
    return new Benchmark(
        "sweep", tag, 8L, null, null, null, 512L, 128L, null, decodeTps, null, null, null, 4.0,
        ttft, null, Map.of(), null);
  }

  static byte[] save(Fleet fleet) {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    assertDoesNotThrow(() -> fleet.save(json));
    return json.toByteArray();
  }

  static void restore(Fleet fleet, byte[] saved) throws IOException {
    fleet.restore(new ByteArrayInputStream(saved), Fleet.stateVersion());
  }

  /** In a replay, time passes for the detectors only with a review. */
  FleetView view() {
    if (!live) {
      fleet.review();
    }
    return fleet.view();
  }
}
