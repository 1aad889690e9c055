package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.events.Lifecycle.State.READY;
import static tokentail.events.Lifecycle.State.STARTING;
import static tokentail.events.Lifecycle.State.STOPPED;
import static tokentail.exporter.detect.IncidentKind.DECAY;
import static tokentail.exporter.detect.IncidentKind.SLOW;
import static tokentail.exporter.detect.IncidentKind.SLOWER_THAN_PEERS;
import static tokentail.exporter.detect.IncidentKind.SLOW_ROLLOUT;
import static tokentail.exporter.fleet.Script.became;
import static tokentail.exporter.fleet.Simulation.minuteOf;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tokentail.exporter.detect.Finding;
import tokentail.exporter.fleet.Simulation.Machine;
import tokentail.exporter.prometheus.Metric;

@ParameterizedClass
@EnumSource(Simulation.Mode.class)
class SpeedIncidentsTest {
  @Parameter Simulation.Mode mode;

  @Test
  void aHalvingIsSlowWithinThreeMinutesOnEveryKindOfEngine() {
    for (String engine : List.of("sglang", "vllm", "llamacpp", "tgi")) {
      Simulation fleet = new Simulation(mode);
      Machine server = fleet.add("s");
      server.engine = engine;
      server.running = 4;
      double usual = server.speed();
      fleet.run(5);
      assertEquals(1, only(fleet.samples(Metric.SPEED_RATIO)), 0.1, engine);
      assertEquals(usual, only(fleet.samples(Metric.EXPECTED_SPEED)), 0.1 * usual, engine);
      assertEquals(usual, only(fleet.samples(Metric.DECODE_SPEED)), 0.11 * usual, engine);

      server.slowdown = 2;
      Finding finding = fleet.run(3).only(server).finding();
      assertEquals(5.3, minuteOf(finding.onset().timeMillis()), 0.5, engine);
      assertEquals(0.5, finding.figures().get("ratio"), 0.06, engine);
      assertTrue(
          finding
              .summary()
              .matches(
                  "4\\d tokens/s a request since 00:05 UTC, where \\d\\d is usual for this load"),
          finding.summary());
      assertEquals("/s", finding.onset().file());

      server.slowdown = 1;
      assertEquals(List.of(), fleet.run(3).open(server), engine);
      assertEquals(
          8, minuteOf(fleet.view(server).verdicts().ended().get(0).endMillis()), 0.8, engine);
      assertEquals(Map.of("slow", 1L), fleet.counts(server), engine);
    }
  }

  @Test
  void aFaultIsNotLearntOrCalledADecayUntilADayHasPassed() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    server.engine = "vllm";
    fleet.run(5);
    server.slowdown = 2;
    assertEquals(List.of(SLOW), fleet.run(23 * 60).open(server));
    assertEquals(List.of(), fleet.run(2 * 60).open(server));
    assertEquals(Map.of("slow", 1L), fleet.counts(server));
  }

  @Test
  void moreOrHeavierWorkIsNoFault() {
    Simulation fleet = new Simulation(mode);
    Machine surge = fleet.add("surge");
    Machine prompts = fleet.add("prompts");
    Machine speculation = fleet.add("speculation");
    Machine blip = fleet.add("blip");
    Machine slots = fleet.add("slots");
    List<Machine> all = List.of(surge, prompts, speculation, blip, slots);
    all.forEach(machine -> machine.model = machine.name);
    speculation.engine = "vllm";
    speculation.acceptLength = 3.0;
    slots.engine = "llamacpp";
    slots.running = 1;
    fleet.run(10);

    surge.running = 500;
    prompts.context = 30_000;
    prompts.promptsPerToken = 30;
    speculation.acceptLength = 1.1;
    blip.slowdown = 4;
    slots.running = 4;
    slots.slowdown = 4;
    fleet.run(1);
    blip.slowdown = 1;
    fleet.run(10);
    all.forEach(machine -> assertEquals(Map.of(), fleet.counts(machine), machine.name));
  }

  @Test
  void requestsThatPileUpWithNoMoreThroughputAreNoExcuse() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    server.running = 8;
    fleet.run(5);
    double total = server.speed() * server.running;
    server.running = 20;
    server.slowdown = server.speed() * server.running / total;
    assertEquals(List.of(SLOW), fleet.run(3).open(server));
  }

  @Test
  void aClientThatPausesMoreIsNoSlowServer() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    server.engine = "vllm";
    server.silent = true;
    Random random = new Random(2);
    for (int line = 0; line < 3000; line++) {
      double busy = line < 60 ? 1 : 0.4;
      fleet.run(1 / 6.0);
      server.log(Script.vllm(random.nextDouble() < busy ? 1 : 0, 0, 50, 100 * busy));
    }
    assertEquals(Map.of(), fleet.counts(server));
  }

  @Test
  void slowerBestLinesAreNoIncidentWhileClientsGetAsMuchAsBefore() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    server.silent = true;
    for (int line = 0; line < 1200; line++) {
      double uneven = line % 3 == 0 ? 100 : 20;
      fleet.run(1 / 30.0);
      server.log(Script.decode(8, 0, 8 * (line < 600 ? uneven : 47)));
    }
    assertEquals(Map.of(), fleet.counts(server));
  }

  @Test
  void aSlideOverHoursIsADecayAndARestartEndsIt() {
    Simulation fleet = new Simulation(mode);
    Machine speed = fleet.add("speed");
    Machine accept = fleet.add("accept");
    accept.model = "other";
    accept.acceptLength = 3.5;
    fleet
        .run(30)
        .run(
            12 * 60,
            () -> {
              speed.slowdown += 1.0 / (12 * 3600);
              accept.acceptLength -= 2.4 / (12 * 3600);
            });
    assertEquals(Map.of("decay", 1L), fleet.counts(speed));
    assertEquals(DECAY, fleet.only(speed).kind());
    assertTrue(
        fleet
            .only(accept)
            .finding()
            .summary()
            .startsWith("The speculative accept length has slid from 3.5 to 2."));

    speed.slowdown = 1;
    speed.log(became(STARTING), became(READY));
    assertEquals(List.of(), fleet.run(30).open(speed));
  }

  @Test
  void aRestartWithTheSameModelIsHeldToTheOldSpeedEvenAfterALongStop() {
    for (String model : List.of("m", "larger")) {
      Simulation fleet = new Simulation(mode);
      Machine server = fleet.add("s");
      fleet.run(5);
      server.log(became(STOPPED));
      server.silent = true;
      assertEquals(Map.of(), fleet.run(20).samples(Metric.SERVER_INFO));

      server.model = model;
      server.log(became(STARTING), became(READY));
      server.silent = false;
      server.slowdown = 2;
      assertEquals(model.equals("m") ? List.of(SLOW) : List.of(), fleet.run(3).open(server));
    }
  }

  @Test
  void aServerThatWasMadeFasterIsHeldToItsNewSpeed() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    fleet.run(10);
    server.slowdown = 0.5;
    fleet.run(20);
    server.slowdown = 1;
    assertEquals(List.of(SLOW), fleet.run(3).open(server));
  }

  @Test
  void aReplicaThatIsSlowFromItsStartNeedsTwoPeers() {
    Simulation fleet = new Simulation(mode);
    Machine fast = fleet.add("fast");
    Machine slow = fleet.add("slow");
    slow.slowdown = 2;
    assertEquals(List.of(), fleet.run(10).open(slow));

    Machine busy = fleet.add("busy");
    busy.running = 200;
    Machine third = fleet.add("third");
    assertEquals(List.of(SLOWER_THAN_PEERS), fleet.run(8).open(slow));
    Stream.of(fast, busy, third)
        .forEach(peer -> assertEquals(Map.of(), fleet.counts(peer), peer.name));
    assertEquals(Map.of("slower_than_peers", 1L), fleet.counts(slow));
  }

  @Test
  void peersShareTheLabelsThatTheObjectiveNames() {
    Simulation fleet =
        new Simulation(mode, Thresholds.forAll(set -> set.peersBy = List.of("model", "gpu")));
    fleet.add("a").labels = Map.of("gpu", "new");
    fleet.add("b").labels = Map.of("gpu", "new");
    Machine old = fleet.add("c");
    old.labels = Map.of("gpu", "old");
    old.slowdown = 2;
    assertEquals(Map.of(), fleet.run(15).counts(old));
  }

  @Test
  void aRolloutToNewNamesIsHeldToTheServersBeforeIt() {
    Simulation fleet = new Simulation(mode);
    Machine before = fleet.add("pod-a");
    fleet.run(10);
    Machine after = fleet.add("pod-b");
    after.slowdown = 2;
    assertEquals(List.of(), fleet.run(6).open(after));

    before.log(became(STOPPED));
    before.silent = true;
    assertEquals(List.of(SLOW_ROLLOUT), fleet.run(4).open(after));
    assertEquals(List.of(SLOW_ROLLOUT), fleet.run(60).open(after));
  }

  @Test
  void theFirstMatchingObjectiveThatSetsAKeyWins() {
    Simulation fleet =
        new Simulation(
            mode,
            Thresholds.where("server", "lenient", set -> set.slowRatio = 0.3),
            Thresholds.where("team", "batch", set -> set.ignored = Set.of(SLOW)),
            Thresholds.forAll(set -> set.slowRatio = 0.85));
    Machine lenient = fleet.add("lenient");
    Machine ignored = fleet.add("ignored");
    ignored.labels = Map.of("team", "batch");
    Machine strict = fleet.add("strict");
    fleet.run(5);
    lenient.slowdown = 2;
    ignored.slowdown = 2;
    strict.slowdown = 1.3;
    fleet.run(3);
    assertEquals(
        List.of(List.of(), List.of(), List.of(SLOW)),
        Stream.of(lenient, ignored, strict).map(fleet::open).toList());
  }

  @Test
  void saysNothingBeforeItHasLearntOrOnceTheServerIsIdle() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    assertEquals(Map.of(), fleet.run(0.5).samples(Metric.SPEED_RATIO));
    fleet.run(4);
    server.slowdown = 2;
    fleet.run(3);
    server.running = 0;
    assertEquals(Map.of(), fleet.run(1).samples(Metric.EXPECTED_SPEED));
    assertEquals(List.of(), fleet.run(10).open(server));
  }

  private static double only(Map<String, Double> samples) {
    assertEquals(1, samples.size(), samples::toString);
    return samples.values().iterator().next();
  }

  @Test
  void aFallJustAfterTheLoadGotLighterIsHeldToTheLighterLoad() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    server.running = 256;
    fleet.run(5);
    double heavy = server.speed();
    server.running = 16;
    fleet.run(1);
    server.slowdown = server.speed() / heavy;

    assertEquals(List.of(SLOW), fleet.run(3).open(server));
  }

  @Test
  void aSurgeThatBringsNoMoreThroughputIsAnOverload() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    server.running = 200;
    fleet.run(5);
    double total = server.speed() * server.running;
    server.promptsPerToken = 1.5;
    fleet.run(
        3,
        () -> {
          server.running *= 1.01;
          server.slowdown *= server.speed() * server.running / total;
        });

    assertEquals(Map.of("overloaded", 1L), fleet.counts(server));
    assertTrue(
        fleet.only(server).finding().summary().startsWith("Running requests have grown from 2"));
  }

  @Test
  void theSentenceGivesTheMeanSpeedThatAClientMeasures() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    int[] second = {0};
    double[] fault = {1};
    Runnable everyOtherLineIsHalved = () -> server.slowdown = fault[0] * (second[0]++ / 2 % 2 + 1);
    double mean = 0.95 * 0.75 * server.speed();
    fleet.run(5, everyOtherLineIsHalved);
    fault[0] = 2;
    Map<String, Double> figures =
        fleet.run(3, everyOtherLineIsHalved).only(server).finding().figures();

    assertEquals(mean, figures.get("expected_tps"), 0.05 * mean);
    assertEquals(mean / 2, figures.get("speed_tps"), 0.05 * mean / 2);
  }
}
