package tokentail.exporter.compare;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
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

    assertEquals(List.of("worse", "within noise"), verdicts());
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
}
