package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tokentail.events.Lifecycle.State.CRASHED;
import static tokentail.events.Lifecycle.State.READY;
import static tokentail.events.Lifecycle.State.UNHEALTHY;
import static tokentail.exporter.fleet.Script.acceptLength;
import static tokentail.exporter.fleet.Script.became;
import static tokentail.exporter.fleet.Script.benchmark;
import static tokentail.exporter.fleet.Script.decode;
import static tokentail.exporter.fleet.Script.prefill;
import static tokentail.exporter.fleet.Script.request;
import static tokentail.exporter.fleet.Script.vllm;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tokentail.events.Behind;
import tokentail.events.Body;
import tokentail.events.Heartbeat;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.PathStatus;
import tokentail.events.Preemption;
import tokentail.events.Source;

class SavedStateTest {
  @Test
  void aRestoredFleetCarriesOnLikeOneThatNeverStopped() throws IOException {
    for (int seed = 0; seed < 20; seed++) {
      Script unbroken = new Script(true);
      Script restarted = new Script(true);
      for (int step = 0; step < 60; step++) {
        Script next = new Script(true);
        next.now = restarted.now;
        Script.restore(next.fleet, Script.save(restarted.fleet));
        restarted = next;
        playOne(unbroken, new Random(seed * 1000 + step));
        playOne(restarted, new Random(seed * 1000 + step));

        assertEquals(unbroken.samples(), restarted.samples(), "seed " + seed + ", step " + step);
      }
    }
  }

  @Test
  void keepsTheLastPathsThroughLaterHeartbeatsAndARestart() throws IOException {
    List<PathStatus> paths =
        List.of(new PathStatus("/logs", 1, 2, 0, PathStatus.Problem.UNKNOWN_FORMAT));
    Script before = new Script(true);
    before.fleet.apply(
        new Heartbeat("h", 1, 1, 0, 0, 0, false, Behind.NONE, paths, Map.of(), false));
    before.fleet.apply(
        new Heartbeat("h", 2, 2, 0, 0, 0, false, Behind.NONE, List.of(), Map.of(), false));
    Script after = new Script(true);
    Script.restore(after.fleet, Script.save(before.fleet));

    assertEquals(paths, after.fleet.view().agents().get(0).paths());
  }

  @Test
  void readsTheStateThatVersionOneStored() throws IOException {
    Script expected = sample();
    Script restored = new Script(true);
    restored.now = expected.now;
    try (InputStream stored = getClass().getResourceAsStream("/fleet-v1.json")) {
      restored.fleet.restore(stored, 1);
    }

    Map<String, Double> inVersionOne = expected.samples();
    inVersionOne
        .keySet()
        .removeIf(series -> series.matches("llm_(incident|recent_crash|benchmark_latency).*"));
    Map<String, Double> samples = restored.samples();
    samples.keySet().removeIf(series -> series.startsWith("llm_incidents_total"));
    assertEquals(inVersionOne, samples);
    assertEquals(1, restored.heartbeat(2, false).value("llm_incident_active", "unhealthy"));
  }

  static Script sample() {
    Script script = new Script(true);
    script.source = new Source("h", "s", "/s.log", Map.of("team", "a"));
    script.model = "m";
    script.worker = "dp0";
    script.log(became(CRASHED), became(READY), decode(2, 1, 80)).at(2).log(
        vllm(2, 1, 5, 80), acceptLength(2), prefill(1, 2L, 1L));
    script.log(
        request("t", false),
        request("t", true),
        new HttpRequest("GET", "/", 200, null),
        new Preemption(3));
    return script.log(benchmark("t", 60), became(UNHEALTHY)).heartbeat(2, false);
  }

  private static void playOne(Script script, Random random) {
    random.nextLong(); // The first values of neighbouring seeds are alike.
    script.now += random.nextInt(4) == 0 ? random.nextInt(100_000) : random.nextInt(3000);
    script.engine = List.of("sglang", "vllm", "trtllm").get(random.nextInt(3));
    script.source = new Source("h", script.engine, "/log", Map.of());
    script.model = random.nextInt(10) == 0 ? "m" + random.nextInt(2) : null;
    script.worker = "w" + random.nextInt(2);
    List<Body> bodies =
        List.of(
            decode(random.nextInt(3), random.nextInt(2), random.nextInt(100)),
            vllm(random.nextInt(3), 0, random.nextInt(2), random.nextInt(2)),
            prefill(1, (long) random.nextInt(2), 0L),
            request("t", random.nextBoolean()),
            benchmark("t", random.nextInt(100)),
            became(List.of(Lifecycle.State.values()).get(random.nextInt(5))),
            new HttpRequest("GET", "/", 200, null));
    script.log(bodies.get(random.nextInt(bodies.size())));
    script.heartbeat((script.now - Script.START) / 1000, random.nextInt(20) == 0);
  }
}
