package tokentail.exporter.compare;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.Benchmark;
import tokentail.events.Field;
import tokentail.events.FieldMap;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Source;
import tokentail.exporter.results.Events;

class ComparisonTest {
  private final Events base = new Events();
  private final Events next = new Events();

  private JsonNode compare() {
    return assertDoesNotThrow(
        () -> new ObjectMapper().readTree(ComparisonFormat.JSON.write(comparison())));
  }

  private Comparison comparison() {
    Side before = new Side("base");
    Side after = new Side("new");
    base.all.forEach(before::add);
    next.all.forEach(after::add);
    return Comparison.of(before, after, 0.1);
  }

  private List<String> verdicts() {
    return compare().path("pairs").findValuesAsText("verdict");
  }

  @Test
  void singleRunsAreJudgedByTheThresholdAndItSaysSo() {
    base.run(1000, 1);
    next.run(950, 10);

    assertEquals(List.of("within noise", "worse"), verdicts());
    assertEquals(1, compare().path("regressions").asInt());
    assertTrue(compare().at("/pairs/0/notes/0").asText().contains("too few"));
  }

  @Test
  void repeatsTellNoiseFromChange() {
    base.run(1000, 1).run(1005, 1.4).run(995, 0.7);
    next.run(950, 1.2).run(955, 1.6).run(945, 0.8);

    assertEquals(List.of("worse", "too noisy to tell"), verdicts());
    assertEquals(
        0,
        compare().path("regressions").asInt(),
        "one is under the threshold, the other in the noise");
  }

  @Test
  void oneOddRunNeitherMakesNorHidesARegression() {
    base.run(1000, 1).run(250, 1).run(990, 1);
    next.run(800, 1).run(810, 9).run(805, 1);

    assertEquals(List.of("worse", "within noise"), verdicts());
  }

  @Test
  void equalServersRarelyRegressAndHalvedOnesAlwaysDo() {
    int falseAlarms = 0;
    Random random = new Random(1);
    for (int trial = 0; trial < 200; trial++) {
      base.all.clear();
      next.all.clear();
      for (int row = 0; row < 40; row++) {
        base.row(Math.exp(0.3 * random.nextGaussian()), 50 + 5 * random.nextGaussian());
        next.row(
            Math.exp(0.3 * random.nextGaussian()),
            (50 + 5 * random.nextGaussian()) / (1 + trial % 2));
      }
      boolean regressed = compare().path("regressions").asInt() > 0;
      assertTrue(regressed || trial % 2 == 0);
      falseAlarms += regressed && trial % 2 == 0 ? 1 : 0;
    }
    assertTrue(falseAlarms <= 10, falseAlarms + " of 100");
  }

  @Test
  void sweepsOfTwoBuildsPairByLoadAndWhatIsLeftIsListed() {
    base.tag = "v1";
    next.tag = "v2";
    for (long load : new long[] {1, 2}) {
      base.concurrency = load;
      next.concurrency = 2 * load;
      base.run(100, 1);
      next.run(150, 1);
    }
    JsonNode json = compare();

    assertEquals(List.of("m, acme, concurrency 2"), json.path("pairs").findValuesAsText("name"));
    assertEquals("The tag differs: v1 against v2.", json.at("/pairs/0/notes/0").asText());
    assertEquals("m, acme, v1, concurrency 1", json.at("/only_in_base/0").asText());
    assertEquals("m, acme, v2, concurrency 4", json.at("/only_in_new/0").asText());
  }

  @Test
  void otherWorkloadsAreNoPartners() {
    for (String workload : List.of("a", "b")) {
      base.workload = workload;
      next.workload = workload + "2";
      base.run(100, 1);
      next.run(100, 1);
    }

    assertTrue(compare().path("pairs").isEmpty());
  }

  @Test
  void aTagStaysTextInMarkdownAndHtml() {
    base.tag = "<b>a|b</b> [x](y) `z` @me";
    next.tag = base.tag;
    base.run(1, 1);
    next.run(1, 1);

    assertTrue(
        ComparisonFormat.MARKDOWN
            .write(comparison())
            .contains("&lt;b&gt;a\\|b&lt;/b&gt; \\[x\\](y) \\`z\\` @&#8203;me"));
    assertFalse(ComparisonFormat.HTML.write(comparison()).contains("<b>a"));
  }

  private static void add(Events side, String file, Object... fields) {
    FieldMap run = new FieldMap().with(Field.TOOL, "bench");
    for (int i = 0; i < fields.length; i += 2) {
      run.with((Field) fields[i], fields[i + 1]);
    }
    side.all.add(
        new Observation(
            new Source("h", file, "/r/" + file, Map.of(), 1),
            0,
            Origin.RESULT,
            false,
            0,
            0,
            false,
            null,
            null,
            null,
            Benchmark.of(run),
            false));
  }

  private static void addLengths(
      Events side, String workload, double prompt, double answer, double tps) {
    add(
        side,
        "f",
        Field.WORKLOAD,
        workload,
        Field.REQUESTS,
        10.0,
        Field.PROMPT_TOKENS,
        10 * prompt,
        Field.COMPLETION_TOKENS,
        10 * answer,
        Field.OUTPUT_TPS,
        tps);
  }

  @Test
  void aRoundingBoundaryPartsNoRuns() {
    addLengths(base, "in~512 out~256", 500, 182, 1000);
    addLengths(next, "in~512 out~128", 500, 180, 500);
    for (Events side : List.of(base, next)) {
      addLengths(side, "in~4096 out~256", 4000, 250, 300);
    }
    assertEquals(List.of("worse", "within noise"), verdicts());
  }

  @Test
  void promptsOfUnlikeLengthsAreNoRepeats() {
    for (double luck : new double[] {0.99, 1, 1.01}) {
      addLengths(base, "mine", 150, 100, 2000 * luck);
      addLengths(next, "mine", 150, 100, 1400 * luck);
      addLengths(base, "mine", 2000, 100, 500 * luck);
      addLengths(next, "mine", 2000, 100, 500 * luck);
    }
    assertEquals(
        List.of("bench, mine in~150", "bench, mine in~2000"),
        compare().path("pairs").findValuesAsText("name"));
    assertEquals(List.of("worse", "within noise"), verdicts());
  }

  @Test
  void loadsThatOnlyTheFiguresShowAreNoRepeats() {
    for (double load : new double[] {2, 8, 32}) {
      for (Events side : List.of(base, next)) {
        double tps = 200 * Math.sqrt(load) * (side.equals(next) ? 0.7 : 1);
        add(
            side,
            "c" + load,
            Field.OUTPUT_TPS,
            tps,
            Field.REQUESTS_PER_SECOND,
            tps / 200,
            Field.TTFT_SECONDS,
            Map.of("mean", 0.01),
            Field.TPOT_SECONDS,
            Map.of("mean", load / tps));
      }
    }
    assertEquals(3, compare().path("pairs").size());
    assertEquals(9, compare().path("regressions").asInt());
  }

  @Test
  void aRunThatFailedOrIsMissingIsAFailure() {
    addLengths(base, "a", 500, 100, 1000);
    addLengths(base, "b in~512 out~128", 500, 100, 1000);
    addLengths(next, "a", 500, 100, 1000);
    assertEquals(
        "The new side failed: the run bench, b in~512 out~128 is missing.", comparison().verdict());

    add(next, "f", Field.WORKLOAD, "b", Field.REQUESTS, 10.0, Field.FAILED_REQUESTS, 10.0);
    assertEquals(List.of("every request failed in 1 run of bench, b"), comparison().failures());
  }

  @Test
  void aCrashInTheNewLogIsAFailure() {
    next.all.add(
        new Observation(
            new Source("h", "s", "/s.log", Map.of()),
            0,
            Origin.LOG,
            false,
            0,
            0,
            false,
            "vllm",
            null,
            null,
            new Lifecycle(Lifecycle.State.CRASHED, Lifecycle.Reason.OOM),
            false));
    assertEquals(List.of("s crashed"), comparison().failures());
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 5})
  void equalBuildsAreCalledDifferentAtMostOneTimeInTwenty(int runs) {
    Random random = new Random(runs);
    int called = 0;
    for (int trial = 0; trial < 2000; trial++) {
      for (Events side : List.of(base, next)) {
        side.all.clear();
        IntStream.range(0, runs)
            .forEach(run -> add(side, "f", Field.OUTPUT_TPS, 1000 + 50 * random.nextGaussian()));
      }
      called +=
          List.of("better", "worse")
                  .contains(comparison().pairs().get(0).measures().get(0).verdict())
              ? 1
              : 0;
    }
    assertEquals(100, called, 30);
  }
}
