package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.events.Lifecycle.State.CRASHED;
import static tokentail.events.Lifecycle.State.READY;
import static tokentail.events.Lifecycle.State.STARTING;
import static tokentail.events.Lifecycle.State.UNHEALTHY;
import static tokentail.exporter.fleet.Script.became;
import static tokentail.exporter.fleet.Simulation.minuteOf;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.Preemption;
import tokentail.events.Unrecognised;
import tokentail.exporter.detect.Finding;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.fleet.Simulation.Machine;
import tokentail.exporter.prometheus.Metric;

@ParameterizedClass
@EnumSource(Simulation.Mode.class)
class OtherIncidentsTest {
  private static final HttpRequest ANSWER = new HttpRequest("POST", "/v1/completions", 200, null);

  @Parameter Simulation.Mode mode;

  @Test
  void aQueueThatKeepsGrowingIsAnOverloadAndAStandingOneIsNot() {
    Simulation fleet = new Simulation(mode);
    Machine growing = fleet.add("growing");
    growing.engine = "vllm";
    growing.queueGrowth = 5;
    Machine standing = fleet.add("standing");
    standing.queued = 50;

    assertTrue(
        fleet
            .run(6)
            .only(growing)
            .finding()
            .summary()
            .matches("The queue has grown from 50 to 1,\\d+ requests since 00:00 UTC"));
    growing.queueGrowth = 0;
    assertEquals(List.of(IncidentKind.OVERLOADED), fleet.run(10).open(growing));
    growing.queued = 0;
    assertEquals(List.of(), fleet.run(5).open(growing));
    assertEquals(Map.of(), fleet.counts(standing));
  }

  @Test
  void theWaitAndTheSpeedAreHeldToTheObjective() {
    Simulation fleet =
        new Simulation(
            mode,
            Thresholds.where("server", "waits", set -> set.maxQueueWait = Duration.ofSeconds(60)),
            Thresholds.where("server", "crawls", set -> set.minSpeedTps = 100.0));
    Machine waits = fleet.add("waits");
    waits.queued = 50;
    Machine crawls = fleet.add("crawls");
    fleet.run(4);
    assertEquals(100, fleet.only(waits).finding().figures().get("wait_seconds"), 5);
    assertEquals(
        crawls.speed(),
        fleet.only(crawls).finding().figures().get("speed_tps"),
        0.1 * crawls.speed());
  }

  @Test
  void aFullCacheNeedsAQueueOrPreemptionsForNineMinutes() {
    Simulation fleet = new Simulation(mode);
    Machine full = fleet.add("full");
    full.usage = 0.99;
    Machine queues = fleet.add("queues");
    queues.usage = 0.99;
    queues.queued = 3;
    Machine preempts = fleet.add("preempts");
    Runnable preempt = () -> preempts.log(new Preemption(1));
    assertEquals(List.of(), fleet.run(8, preempt).open(queues));
    fleet.run(2, preempt);
    assertEquals(
        List.of(Map.of(), Map.of("cache_full", 1L), Map.of("cache_full", 1L)),
        Stream.of(full, queues, preempts).map(fleet::counts).toList());
  }

  @Test
  void requestsMustFailForMinutesAndTheIncidentEndsWithThem() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    HttpRequest error = new HttpRequest("POST", "/v1/completions", 503, null);
    fleet
        .run(0.5, () -> server.log(error))
        .run(10, () -> server.log(ANSWER, new HttpRequest("GET", "/health", 503, null)));
    assertEquals(Map.of(), fleet.counts(server));

    Finding finding =
        fleet.run(7, () -> server.log(ANSWER, ANSWER, ANSWER, error)).only(server).finding();
    assertEquals(
        "25% of requests have failed since 00:10 UTC: 300 of 1,200 in the last 5 minutes",
        finding.summary());
    assertEquals(List.of(), fleet.run(7).open(server));
    assertEquals(17.5, minuteOf(fleet.view(server).verdicts().ended().get(0).endMillis()));
  }

  @Test
  void firstTokensAreHeldToTheObjective() {
    Simulation fleet =
        new Simulation(
            mode,
            Thresholds.where("server", "strict", set -> set.maxTtft = Duration.ofMillis(200)));
    Machine strict = fleet.add("strict");
    Machine usual = fleet.add("usual");
    fleet.run(
        12,
        () -> Stream.of(strict, usual).forEach(server -> server.log(Script.request(null, false))));
    assertEquals(List.of(IncidentKind.HIGH_TTFT), fleet.open(strict));
    assertEquals(List.of(), fleet.open(usual));
  }

  @Test
  void aStallLastsFromTheLastTokenToTheNext() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    server.queued = 2;
    fleet.run(2);
    server.silent = true;
    assertEquals(
        "No token since 00:02 UTC, with 32 requests running and 2 queued",
        fleet.run(8, () -> server.log(ANSWER)).only(server).finding().summary());
    server.silent = false;
    assertEquals(Map.of("stalled", 1L), fleet.run(1).counts(server));
    assertEquals(10, minuteOf(fleet.view(server).verdicts().ended().get(0).endMillis()), 0.1);
  }

  @Test
  void onlyThePresentCrashShowsAndItStaysInViewAfterARestart() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    server.labels = Map.of("kind", "chat");
    server.silent = true;
    server.log(became(CRASHED), became(STARTING), new Lifecycle(CRASHED, Lifecycle.Reason.NCCL));
    String labels =
        "{host=\"h\",server=\"s\",source_kind=\"chat\",engine=\"sglang\",model=\"m\",kind=\"crashed\",reason=\"nccl\"}";
    assertEquals(Map.of(labels, 1.0), fleet.run(1).samples(Metric.INCIDENT_ACTIVE));
    assertEquals(Map.of(), fleet.samples(Metric.RECENT_CRASH));

    server.log(became(STARTING), became(READY));
    assertEquals(Map.of(), fleet.run(8).samples(Metric.INCIDENT_ACTIVE));
    assertEquals("nccl", fleet.view(server).verdicts().recentCrash().reason());
    assertEquals(Map.of(), fleet.run(2).samples(Metric.RECENT_CRASH));
    assertEquals(Map.of("crashed", 2L), fleet.counts(server));
  }

  @Test
  void aFailedHealthCheckHoldsUntilTheNextToken() {
    Simulation fleet = new Simulation(mode);
    Machine server = fleet.add("s");
    server.log(became(UNHEALTHY));
    assertEquals(List.of(IncidentKind.UNHEALTHY), fleet.open(server));
    assertEquals(List.of(), fleet.run(1).open(server));
  }

  @Test
  void unreadableStatisticsOrAnswersWithNoBatchLinesAreUnrecognised() {
    Simulation fleet = new Simulation(mode);
    Machine unreadable = fleet.add("unreadable");
    Machine answers = fleet.add("answers");
    fleet.run(1);
    unreadable.silent = true;
    answers.silent = true;
    unreadable.log(new Unrecognised(10));
    fleet.run(6, () -> answers.log(ANSWER));
    assertEquals(List.of(IncidentKind.UNRECOGNISED), fleet.open(unreadable));
    assertEquals(List.of(IncidentKind.UNRECOGNISED), fleet.open(answers));

    answers.silent = false;
    assertEquals(List.of(), fleet.run(0.1).open(answers));
    assertEquals(List.of(), fleet.run(10).open(unreadable));
  }

  @Test
  void anOldLogShowsItsStateAndOpensNoLiveIncidentUntilItIsWrittenAgain() {
    Simulation fleet = new Simulation(mode);
    Machine crashed = fleet.add("crashed");
    Machine hung = fleet.add("hung");
    hung.queued = 1;
    crashed.stale = true;
    hung.stale = true;
    fleet.run(1);
    crashed.log(became(CRASHED));
    crashed.silent = true;
    hung.silent = true;
    fleet.run(5);
    boolean live = mode != Simulation.Mode.REPLAY;
    assertEquals(ServerState.CRASHED, fleet.view(crashed).state());
    assertEquals(ServerState.STALLED, fleet.view(hung).state());
    assertEquals(live ? 0 : 2, fleet.samples(Metric.INCIDENT_ACTIVE).size());
    assertEquals(live ? 2 : 0, fleet.samples(Metric.STALE).size());

    crashed.stale = false;
    crashed.log(became(STARTING));
    assertEquals(live ? 0 : 1, fleet.samples(Metric.RECENT_CRASH).size());
    crashed.log(became(CRASHED));
    assertEquals(List.of(IncidentKind.CRASHED), fleet.open(crashed));
  }
}
