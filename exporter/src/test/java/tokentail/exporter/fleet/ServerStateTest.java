package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static tokentail.events.Lifecycle.State.CRASHED;
import static tokentail.events.Lifecycle.State.READY;
import static tokentail.events.Lifecycle.State.STARTING;
import static tokentail.events.Lifecycle.State.STOPPED;
import static tokentail.events.Lifecycle.State.UNHEALTHY;
import static tokentail.exporter.fleet.Script.acceptLength;
import static tokentail.exporter.fleet.Script.became;
import static tokentail.exporter.fleet.Script.decode;
import static tokentail.exporter.fleet.Script.prefill;
import static tokentail.exporter.fleet.Script.request;
import static tokentail.exporter.fleet.Script.vllm;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.Pause;
import tokentail.exporter.detect.ServerState;

class ServerStateTest {
  private static final String RUNNING = "llm_running_requests";
  private static final String RATE = "llm_generation_tokens_per_second";
  private static final String SPEED = "llm_decode_speed_tokens_per_second";

  private final Script script = new Script(false);

  @Test
  void sglangThatGoesQuietWithNoQueueIsIdle() {
    script.log(decode(40, 0, 100)).at(1).log(decode(42, 0, 2100));
    assertEquals(ServerState.SERVING, script.at(31).state());
    assertEquals(50, script.value(SPEED));

    assertEquals(ServerState.IDLE, script.at(32).state());
    for (String gauge : List.of(RUNNING, RATE, "llm_used_tokens", "llm_token_usage_ratio")) {
      assertEquals(0, script.value(gauge), gauge);
    }
    assertNull(script.value(SPEED));
  }

  @Test
  void aQuietQueueIsAStallThatHttpLinesDoNotEnd() {
    script.log(decode(8, 3, 100)).at(40).log(new HttpRequest("GET", "/health", 200, null));

    assertEquals(ServerState.STALLED, script.state());
    assertEquals(0, script.value(RATE));
    assertEquals(8, script.value(RUNNING));
    assertEquals(3, script.value("llm_queued_requests"));
    assertEquals(9, script.select("llm_server_state").size());
    assertEquals(1, script.value("llm_server_state", "stalled"));
  }

  @Test
  void vllmZeroLinesAndFollowUpsAreNotProgress() {
    script.engine = "vllm";
    script.log(vllm(35, 0, 10, 118), acceptLength(2.5));
    assertEquals(118, script.value(RATE));
    for (int t = 10; t <= 40; t += 10) {
      script.at(t).log(vllm(35, 0, 0, 0), acceptLength(2.6));
    }

    assertEquals(ServerState.STALLED, script.state());
    assertEquals(35, script.value(RUNNING));
    assertEquals(2.6, script.value("llm_speculative_accept_length"));
  }

  @Test
  void vllmWorkThatArrivesAfterIdlingIsNotYetOverdue() {
    script.engine = "vllm";
    script.log(vllm(1, 0, 10, 10)).at(10).log(vllm(0, 0, 0, 0));
    assertEquals(ServerState.IDLE, script.at(600).state());

    assertEquals(ServerState.SERVING, script.log(vllm(0, 5, 0, 0)).state());
    assertEquals(ServerState.STALLED, script.at(631).state());
  }

  @Test
  void oneStalledWorkerStallsTheServerAndLeavesTheOthersGauges() {
    script.worker = "dp0";
    script.log(decode(8, 3, 100));
    script.worker = "dp1";
    script.at(40).log(decode(5, 0, 200));

    assertEquals(ServerState.STALLED, script.state());
    assertEquals(0, script.value(RATE, "dp0"));
    assertEquals(200, script.value(RATE, "dp1"));
  }

  @Test
  void aServerThatPrintsSlowlyGetsMoreTimeButOneHangDoesNot() {
    for (int t = 0; t <= 240; t += 80) {
      script.at(t).log(decode(1, 1, 0.5));
    }
    assertEquals(ServerState.SERVING, script.at(330).state());
    assertEquals(0.5, script.value(SPEED));
    assertEquals(ServerState.STALLED, script.at(450).state());

    Script fast = new Script(false);
    for (int t : new int[] {0, 1, 2, 3, 300}) {
      fast.at(t).log(decode(1, 1, 40));
    }
    assertEquals(ServerState.STALLED, fast.at(331).state());
  }

  @Test
  void speedIsAbsentOnlyForTheFirstLineAfterAPause() {
    assertNull(script.log(decode(2, 0, 3)).value(SPEED));
    assertEquals(2, script.at(200).log(decode(2, 0, 4)).value(SPEED));

    script.at(300).log(prefill(2, 0L, 0L)).at(301).log(decode(2, 0, 1));
    assertNull(script.value(SPEED));
    assertEquals(40, script.at(302).log(decode(2, 0, 80)).value(SPEED));
  }

  @Test
  void throughputFallsToZeroWhileOnlyPrefillLinesGoOn() {
    script.log(decode(2, 0, 80)).at(1).log(decode(2, 0, 80));
    for (int t = 10; t <= 40; t += 10) {
      script.at(t).log(prefill(1, 2L, 0L));
    }

    assertEquals(ServerState.SERVING, script.state());
    assertEquals(3, script.value(RUNNING));
    assertEquals(0, script.value(RATE));
    assertEquals(0, script.value(SPEED));
  }

  @Test
  void aReadyServerIsIdleUntilItIsUsed() {
    assertEquals(ServerState.STARTING, script.log(became(STARTING)).at(200).state());
    assertNull(script.value(RUNNING));
    assertEquals(ServerState.IDLE, script.log(became(READY)).state());
    assertEquals(0, script.value(RUNNING));

    script.worker = "dp0";
    assertEquals(4, script.log(prefill(4, 0L, 0L)).value(RUNNING));
  }

  @Test
  void anUnhealthyServerKeepsItsLoadUntilProgressEndsIt() {
    script.log(decode(8, 0, 100)).at(20).log(became(UNHEALTHY)).at(100);
    assertEquals(ServerState.UNHEALTHY, script.state());
    assertEquals(8, script.value(RUNNING));
    assertEquals(0, script.value(RATE));

    assertEquals(ServerState.SERVING, script.log(decode(8, 0, 3)).state());
  }

  @Test
  void aDeadServerHasNoGaugesAndItsLastLinesDoNotReviveIt() {
    script.log(decode(8, 3, 100), became(CRASHED));
    script.at(119).log(decode(8, 3, 100), became(UNHEALTHY), became(STOPPED));
    assertEquals(ServerState.CRASHED, script.state());
    assertNull(script.value(RUNNING));

    assertEquals(ServerState.SERVING, script.at(121).log(decode(1, 0, 9)).state());
  }

  @Test
  void aRestartForgetsTheOldQueue() {
    script.log(decode(8, 3, 100), became(CRASHED)).at(60).log(became(STARTING), became(READY));

    assertEquals(ServerState.IDLE, script.at(600).state());
    assertEquals(1, script.value("llm_crashes_total", "oom"));
  }

  @Test
  void aServerWithOnlyRequestLinesServesWhileTheySucceed() {
    script.engine = "llamacpp";
    assertEquals(ServerState.SERVING, script.log(request(null, false)).state());
    assertEquals(ServerState.IDLE, script.at(31).log(request(null, true)).state());
    assertNull(script.value(RUNNING));
  }

  @Test
  void sourcesAreForgottenAndStoppedOnesSooner() {
    script.log(decode(1, 0, 9));
    assertEquals(ServerState.IDLE, script.at(86_400).state());
    assertEquals(Map.of(), script.at(86_401).samples());

    script.log(became(STOPPED));
    assertEquals(ServerState.STOPPED, script.at(87_001).state());
    assertEquals(Map.of(), script.at(87_002).samples());
    script.fleet.sweep();
    assertEquals(0, script.fleet.serverCount());
  }

  @Test
  void aPauseIsNoStallAndItsSilenceCountsForNothing() {
    Script log = new Script(false);
    log.engine = "vllm";
    log.at(0).log(Script.vllm(4, 2, 10, 50));
    log.at(5).log(new Pause(true));
    log.at(10).log(Script.vllm(4, 2, 5, 25));
    log.at(20).log(Script.vllm(4, 2, 0, 0));
    assertEquals(ServerState.PAUSED, log.at(600).state());

    assertEquals(ServerState.SERVING, log.log(new Pause(false)).state());
    log.at(610).log(Script.vllm(4, 2, 10, 50));
    assertEquals(0, log.value("llm_incidents_total", "stalled"));
    assertEquals(ServerState.STALLED, log.at(700).state());
  }

  @Test
  void aServerCanCrashWhileItIsPaused() {
    Script log = new Script(false).log(Script.decode(1, 0, 50), new Pause(true));
    log.at(5).log(Script.became(Lifecycle.State.CRASHED), new Pause(false));
    assertEquals(ServerState.CRASHED, log.state());
  }

  @Test
  void aStoppedServerDoesNotBeginToFail() {
    Script log = new Script(false);
    log.engine = "llamacpp";
    for (int second = 0; second < 70; second += 5) {
      log.at(second).log(Script.request(null, true));
    }
    log.log(Script.became(Lifecycle.State.STOPPED));
    assertEquals(0, log.at(420).value("llm_incidents_total", "failing"));
  }

  @Test
  void aRouterThatLogsOnlyFailuresShowsNoShareOfThem() {
    Script log = new Script(false);
    log.engine = "sglang_router";
    for (int second = 0; second < 900; second += 10) {
      log.at(second).log(Script.request(null, true));
    }
    assertEquals(90, log.value("llm_requests_total", "failed"));
    assertEquals(0, log.value("llm_incidents_total", "failing"));

    for (int second = 900; second < 1800; second += 10) {
      log.at(second).log(new HttpRequest("POST", "/generate", 503, null));
    }
    assertEquals(1, log.value("llm_incidents_total", "failing"));
  }
}
