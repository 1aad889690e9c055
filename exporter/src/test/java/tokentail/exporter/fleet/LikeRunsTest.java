package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tokentail.events.Observation;
import tokentail.exporter.results.Events;

class LikeRunsTest {
  private static final String OUTPUT = "llm_benchmark_output_tokens_per_second";
  private static final int DAY = 86_400;

  private final Events events = new Events();
  private Script script = new Script(true, 100);

  /** Reads one file's run, and then restarts the exporter. */
  private void night(int night, double outputTps) throws IOException {
    events.file = "night" + night;
    events.timeMillis = Script.START + 1000L * DAY * night;
    events.run(outputTps, 1000 / outputTps);
    Observation run = events.all.remove(0);
    script.fleet.apply(
        new Observation(
            run.source(),
            0,
            run.origin(),
            false,
            script.now,
            run.timeMillis(),
            false,
            null,
            "m",
            null,
            run.body(),
            false));
    script.fleet.sweep();
    Script restarted = new Script(true, 100);
    restarted.now = script.now;
    Script.restore(restarted.fleet, Script.save(script.fleet));
    script = restarted;
  }

  @Test
  void nightlyFilesAreLikeRunsThoughEachIsForgottenAfterADay() throws IOException {
    for (int night = 1; night <= 5; night++) {
      script.at(3.0 * DAY * night);
      night(night, night == 5 ? 500 : 1000);
    }

    assertEquals(500, script.value(OUTPUT, "night5", "last"));
    assertEquals(1000, script.value(OUTPUT, "night5", "median"));
    assertEquals(2, script.value("llm_benchmark_latency_seconds", "ttft", "worst"));
    assertEquals(5, script.value("llm_benchmark_like_runs"));
    assertEquals(Map.of(), script.at(24.0 * DAY).samples());
  }

  @Test
  void onlyTheLatestFileIsNotSupersededWhicheverIsReadFirst() throws IOException {
    for (int night : new int[] {2, 4, 1, 3}) {
      night(night, 100 * night);
    }

    assertEquals(0, script.value("llm_benchmark_superseded", "night4"));
    assertEquals(
        3,
        script.select("llm_benchmark_superseded").values().stream()
            .mapToDouble(value -> value)
            .sum());
    assertEquals(250, script.value(OUTPUT, "night4", "median"));
    assertEquals(200, script.value(OUTPUT, "night2", "last"));
  }

  @Test
  void anotherWorkloadIsNoLikeRun() throws IOException {
    night(1, 1000);
    events.workload = "long";
    night(2, 100);

    assertEquals(100, script.value(OUTPUT, "night2", "best"));
  }

  @Test
  void rowsHaveExactPercentilesThatOutlastTheirRunAndARestart() throws IOException {
    events.timeMillis = Script.START;
    events.row(0.27, 30).row(0.28, 30).row(0.26, 30).run(30, 0.27).all.forEach(script.fleet::apply);
    events.all.clear();
    night(1, 30);

    assertEquals(0.28, script.value("llm_result_ttft_seconds", "p95"));
  }
}
