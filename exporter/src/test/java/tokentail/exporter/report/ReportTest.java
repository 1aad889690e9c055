package tokentail.exporter.report;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.Handover;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.events.Source;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.replay.Selection;

class ReportTest {
  private static final long START = 1_772_409_600_000L;

  private final ReportBuilder report =
      new ReportBuilder(
          new Selection(null, null, List.of(), List.of(), Set.of()),
          new ExportSettings(
              Duration.ofSeconds(30),
              Duration.ofHours(24),
              100,
              ExportSettings.DEFAULT_MAX_SERIES,
              Objectives.NONE),
          ReportFormat.HTML,
          (stage, share) -> {});

  private String worker;

  @AfterEach
  void close() {
    report.close();
  }

  private void log(String server, long second, Body body) {
    long millis = START + 1000 * second;
    Source source = new Source("h", server, "/" + server + ".log", Map.of());
    report.add(
        new Observation(
            source,
            second,
            Origin.LOG,
            false,
            millis,
            millis,
            false,
            "sglang",
            "m",
            worker,
            body,
            false));
  }

  private static DecodeBatch decode(long running, long queued, double tps) {
    return new DecodeBatch(
        running,
        queued,
        700 * running,
        running / 1000.0,
        tps,
        null,
        null,
        null,
        null,
        null,
        Map.of());
  }

  private void work(String server, long from, long to, long queued, double tps) {
    for (long second = from; second < to; second++) {
      log(server, second, decode(25, queued, tps));
    }
  }

  private JsonNode finish() {
    return assertDoesNotThrow(
        () -> new ObjectMapper().readTree(ReportFormat.JSON.write(outcome())));
  }

  private Report outcome() {
    return report.finish(List.of(), (file, offset) -> offset + 1);
  }

  @Test
  void callsADrainHealthyAndGivesItsPeak() {
    for (int line = 0; line <= 90; line++) {
      log("a", line, decode(940 - 10 * line, 0, 47_000 - 500 * line));
    }

    assertEquals(
        "No incident: a healthy drain from 940 to 40 requests, peak 47,000 tokens/s.",
        finish().path("verdict").asText());
  }

  @Test
  void aSlowdownHasItsOnsetLengthLineAndCost() {
    work("a", 0, 1800, 0, 1000);
    work("a", 1800, 2400, 0, 400);
    work("a", 2400, 3000, 0, 1000);
    JsonNode incidents = finish().path("incidents");

    assertEquals(List.of("slow"), incidents.findValuesAsText("kind"));
    assertEquals(1801, incidents.at("/0/line").asDouble(), 60);
    assertEquals(600, incidents.at("/0/seconds").asDouble(), 90);
    assertEquals(600 * 600, incidents.at("/0/lost_tokens").asDouble(), 600 * 600 * 0.3);
  }

  @Test
  void workersThatSlowDownTogetherReadAsOneIncident() {
    for (int rank = 0; rank < 4; rank++) {
      worker = "dp" + rank;
      work("a", 0, 1800, 0, 1000);
      work("a", 1800, 2400, 0, 400);
      work("a", 2400, 3000, 0, 1000);
    }
    JsonNode incidents = finish().path("incidents");

    assertEquals(List.of("dp0 and 3 other workers"), incidents.findValuesAsText("worker"));
    assertEquals(4 * 600 * 600, incidents.at("/0/lost_tokens").asDouble(), 4 * 600 * 600 * 0.3);
  }

  @Test
  void aCrashCostsWhatWasInFlightAndTheTokensUntilTheNextStart() {
    work("a", 0, 600, 0, 1000);
    log("a", 600, new Lifecycle(Lifecycle.State.CRASHED, Lifecycle.Reason.OOM));
    log("a", 900, new Lifecycle(Lifecycle.State.READY, null));
    work("a", 901, 1000, 0, 1000);
    JsonNode crash = finish().at("/incidents/0");

    assertEquals("oom", crash.path("reason").asText());
    assertEquals(25, crash.path("requests_affected").asInt());
    assertEquals(300_000, crash.path("lost_tokens").asDouble(), 15_000);
  }

  @Test
  void aLogThatEndsWithWorkInFlightIsNotHoursOfOutage() {
    work("copied", 0, 300, 4, 1000);
    work("other", 0, 4 * 3600, 0, 1000);
    JsonNode json = finish();

    assertEquals(
        "Its log ends with 25 requests running and 4 queued: hung, killed or copied early",
        json.at("/incidents/0/summary").asText());
    assertFalse(
        json.at("/incidents/0").has("seconds") || json.at("/incidents/0").has("lost_tokens"));
  }

  @Test
  void percentilesAreExact() {
    for (int n = 1; n <= 1000; n++) {
      double ttft = (n * 7 % 1000 + 1) / 1000.0;
      log(
          "a",
          n,
          new Request(
              null, 50L, 11L, null, ttft, 2.0, null, null, null, "stop", false, null, null, null,
              false, false, Map.of()));
    }
    JsonNode ttft = finish().at("/servers/0/latency/ttft_seconds");

    assertEquals(0.5, ttft.path("p50").asDouble(), 0.001);
    assertEquals(0.99, ttft.path("p99").asDouble(), 0.001);
    assertEquals(1.0, ttft.path("max").asDouble());
  }

  @Test
  void aLimitIsGivenOnlyNearTheLoadsThatWereSeen() {
    for (int second = 0; second < 700; second++) {
      log("near", second, decode(second + 1, 0, 50.0 * (second + 1)));
      log("far", second, decode(second / 10 + 1, 0, 50.0 * (second / 10 + 1)));
    }
    JsonNode servers = finish().path("servers");

    assertEquals(
        "It ran up to 70 requests at once on one worker. Its log does not show a limit.",
        servers.at("/0/capacity/summary").asText());
    assertEquals("cache", servers.at("/1/capacity/limit").asText());
    assertEquals(950, servers.at("/1/capacity/running_at_limit").asInt());
    assertEquals(0.91, servers.at("/1/share_of_model").asDouble(), 0.01);
  }

  @Test
  void aStartSaysWhatChanged() {
    log(
        "a",
        0,
        new Lifecycle(
            Lifecycle.State.STARTING, null, null, "0.5.1", Map.of("tp_size", 8.0, "dp_size", 1.0)));
    log("a", 60, new Lifecycle(Lifecycle.State.STOPPED, null));
    log(
        "a",
        90,
        new Lifecycle(
            Lifecycle.State.STARTING, null, null, "0.5.2", Map.of("tp_size", 4.0, "dp_size", 1.0)));

    assertEquals(
        List.of("version", "tp_size"),
        finish().at("/servers/0/starts/1/changes").findValuesAsText("name"));
  }

  @Test
  void anEngineThatLogsOnlyThatItIsReadyHasStartsToo() {
    log("a", 0, new Lifecycle(Lifecycle.State.READY, null, null, "0.23.0", Map.of()));
    log("a", 90, new Lifecycle(Lifecycle.State.READY, null, null, "0.24.0", Map.of()));

    assertEquals(
        List.of("0.23.0", "0.24.0"), finish().at("/servers/0/starts").findValuesAsText("version"));
  }

  @Test
  void aNameCannotDriveTheTerminal() {
    work("a\033[2J\u202eb", 0, 5, 0, 1000);

    assertFalse(ReportText.of(outcome()).matches("(?s).*[\033\u202e].*"));
  }

  @Test
  void aCrashThatProvedFalseIsNoIncident() {
    for (int second = 0; second < 100; second++) {
      log("a", second, decode(8, 0, 400));
      if (second == 30 || second == 50) {
        log(
            "a",
            second,
            second == 30
                ? new Lifecycle(Lifecycle.State.CRASHED, Lifecycle.Reason.OOM)
                : new Notice(Notice.Kind.FALSE_CRASH));
      }
    }
    JsonNode report = finish();

    assertEquals(0, report.path("incidents").size());
    assertEquals("serving", report.at("/servers/0/state").asText());
  }

  @Test
  void aServerThatAnotherAgentTookOverIsStillOne() {
    for (int second = 0; second < 200; second++) {
      long millis = START + 1000L * second;
      Source source = new Source(second < 100 ? "a" : "b", "chat", "kafka:logs/0", Map.of());
      Body body = second == 100 ? new Handover("a") : decode(8, 2, 400);
      report.add(
          new Observation(
              source,
              second,
              Origin.LOG,
              false,
              millis,
              millis,
              false,
              "sglang",
              "m",
              null,
              body,
              false));
    }
    JsonNode report = finish();

    assertEquals(List.of("b"), report.path("servers").findValuesAsText("host"));
    assertEquals(0, report.path("incidents").size());
  }

  @Test
  void aLimitThatWasMetIsNamedAtTheLoadThatMetIt() {
    for (int second = 0; second < 600; second++) {
      long running = second < 300 ? second + 1 : 260;
      log(
          "full",
          second,
          new DecodeBatch(
              running,
              0L,
              null,
              second < 300 ? 0.2 : 0.99,
              50.0 * running,
              null,
              null,
              null,
              null,
              null,
              Map.of()));
      log("starved", second, decode(32, 0, second < 60 ? 600 : 3.5));
      log("capped", second, decode(16, 20, 800));
    }

    JsonNode servers = finish().path("servers");
    assertEquals(List.of("running", "cache", "speed"), servers.findValuesAsText("limit"));
    assertEquals(List.of("16", "260", "32"), servers.findValuesAsText("running_at_limit"));
  }

  @Test
  void totalsAreExact() {
    for (int second = 0; second < 10_000; second++) {
      log("a", second, new PrefillBatch(3L, 300L, 0L, 0.1, 1L, 0L, null, Map.of()));
    }
    assertEquals(30_000, finish().at("/servers/0/requests").asInt());
  }

  @Test
  void aSlowServerThatKeepsUpLosesNoTokens() {
    for (int second = 0; second < 3000; second++) {
      log("a", second, decode(second / 600 == 3 ? 60 : 25, 0, 1000));
    }

    JsonNode slow = finish().at("/incidents/0");
    assertEquals(2.4, slow.path("slowdown").asDouble(), 0.1);
    assertFalse(slow.has("lost_tokens"));
  }

  @Test
  void aCrashOfAnIdleServerHasNoCost() {
    work("a", 0, 60, 0, 1000);
    log("a", 200, new Lifecycle(Lifecycle.State.CRASHED, Lifecycle.Reason.OOM));
    log("a", 900, new Lifecycle(Lifecycle.State.READY, null));

    JsonNode crash = finish().at("/incidents/0");
    assertFalse(crash.has("lost_tokens") || crash.has("requests_affected"), crash::toString);
  }
}
