package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static tokentail.events.Lifecycle.State.CRASHED;
import static tokentail.events.Lifecycle.State.READY;
import static tokentail.events.Lifecycle.State.STARTING;
import static tokentail.events.Lifecycle.State.STOPPED;
import static tokentail.exporter.fleet.Script.became;
import static tokentail.exporter.fleet.Script.decode;
import static tokentail.exporter.fleet.Script.prefill;
import static tokentail.exporter.fleet.Script.request;
import static tokentail.exporter.fleet.Script.vllm;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.HttpRequest;
import tokentail.events.InFlight;
import tokentail.events.Lifecycle;
import tokentail.events.PrefillBatch;
import tokentail.events.Probe;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.detect.Verdicts;

/** Deaths that no line tells of, and lines of a crash that is not the server's. */
class SilentDeathTest {
  private static final Lifecycle PORT_IN_USE =
      new Lifecycle(CRASHED, Lifecycle.Reason.EXCEPTION, Lifecycle.Detail.PORT_IN_USE);
  private static final Lifecycle NO_MODEL =
      new Lifecycle(CRASHED, Lifecycle.Reason.EXCEPTION, Lifecycle.Detail.MODEL_NOT_FOUND);

  private final Script script = new Script(false).log(became(STARTING), became(READY));

  @Test
  void aStartWithNoStopBeforeItIsADeathOnceTheOldLinesHaveCeased() {
    script.at(60).log(decode(4, 0, 100)).at(65).log(became(STARTING));
    assertEquals(ServerState.STARTING, script.state());
    assertEquals(0, crashes());

    script.at(100);
    assertEquals(1, crashes());
    Incident crash = verdicts().recentCrash();
    assertEquals("killed", crash.detail());
    assertEquals(Script.START + 60_000, crash.finding().onset().timeMillis());
    assertEquals(1, crashes(script.at(200).log(prefill(1, 0L, 0L), became(READY))));
  }

  @Test
  void aQuickOrLateRestartIsADeathOnceTheNewProcessIsReady() {
    script.log(decode(4, 0, 100)).at(2).log(became(STARTING), prefill(1, 0L, 0L), became(READY));
    assertEquals(1, crashes());
    script.log(decode(4, 0, 100)).at(5000).log(became(STARTING)).at(5100);
    assertEquals(1, crashes());
    assertEquals(2, crashes(script.log(became(READY))));
  }

  @Test
  void aStopAnUnusedServerAndABatchJobAreNoDeath() {
    script.log(
        became(STARTING), became(READY), decode(4, 0, 100), became(STOPPED), became(STARTING));
    script.engine = "vllm";
    script.log(became(STARTING), vllm(4, 0, 0, 100)).at(500).log(became(STARTING), became(READY));
    assertEquals(0, crashes(script.at(1000)));
  }

  @Test
  void aSecondProcessThatFailsToStartLeavesAWorkingServerAlone() {
    int second = 0;
    for (List<Lifecycle> lines :
        List.of(
            List.of(PORT_IN_USE),
            List.of(NO_MODEL),
            List.of(became(STARTING), PORT_IN_USE),
            List.of(became(STARTING), became(CRASHED)))) {
      script.at(second += 5).log(decode(4, 1, 100)).log(lines.toArray(Body[]::new));
      assertEquals(List.of(), verdicts().open(), lines::toString);
      script.at(second += 5).log(decode(4, 1, 100));
      assertEquals(ServerState.SERVING, script.state(), lines::toString);
    }
    script.log(became(STARTING));
    for (int line = 0; line < 60; line++) {
      script.at(second += 5).log(
          decode(4, 0, 100), line == 30 ? became(CRASHED) : prefill(1, 4L, 0L));
    }
    script.at(second + 600).log(became(STARTING), PORT_IN_USE).at(second + 1200);
    assertEquals(ServerState.IDLE, script.state());
    assertEquals(0, crashes());
  }

  @Test
  void aFailedStartAfterADeathIsACrash() {
    script.engine = "vllm";
    script.log(became(STARTING), became(READY), vllm(4, 0, 0, 100)).at(300);
    assertEquals(ServerState.STALLED, script.state());
    script.log(NO_MODEL);
    assertEquals(ServerState.CRASHED, script.state());
    assertEquals(
        List.of("model_not_found"), verdicts().open().stream().map(Incident::detail).toList());

    script
        .log(became(STARTING), became(READY), vllm(4, 0, 0, 100))
        .at(305)
        .log(became(STARTING), NO_MODEL)
        .at(340);
    assertEquals(ServerState.CRASHED, script.state());
  }

  @Test
  void aPortInUseIsACrashForAServerThatNeverWorked() {
    assertEquals(1, crashes(new Script(false).log(became(STARTING), PORT_IN_USE)));
  }

  @Test
  void aSecondProcessLeavesAReadyServerAloneThoughItHasHadNoRequest() {
    script.log(PORT_IN_USE, became(STARTING), PORT_IN_USE, became(STARTING), PORT_IN_USE);
    assertEquals(ServerState.IDLE, script.at(100).state());
    assertEquals(0, crashes());
  }

  @Test
  void aRefusedProbeIsACrashUnlessTheServerIsStoppedOrStarting() {
    Probe refused = new Probe(Probe.Outcome.REFUSED);
    script.log(
        became(STOPPED), refused, became(STARTING), refused, became(READY), decode(1, 0, 10));
    assertEquals(0, crashes());
    assertEquals(ServerState.CRASHED, script.at(40).log(refused, refused).state());
    assertEquals(ServerState.IDLE, script.at(50).log(new Probe(Probe.Outcome.ALIVE)).state());
    assertEquals(1, crashes());
    assertEquals(2, crashes(script.log(refused, became(STARTING), became(READY))));
    assertEquals(
        Script.START / 1000.0 + 50,
        script
            .at(90)
            .log(new Probe(Probe.Outcome.ALIVE))
            .value("llm_last_event_timestamp_seconds"));
  }

  @Test
  void anUnansweredProbeIsAStallUntilAnAnswerOrProgress() {
    for (Body life : List.of(new Probe(Probe.Outcome.ALIVE), decode(1, 0, 10))) {
      assertEquals(ServerState.STALLED, script.log(new Probe(Probe.Outcome.SILENT)).state());
      assertEquals(1, script.value("llm_incident_active", "stalled"));
      assertNull(script.log(life).value("llm_incident_active"));
    }
  }

  @Test
  void aLlamaServerWithARequestAndNoProgressIsStalled() {
    for (boolean reportsProgress : List.of(true, false)) {
      Script llama = new Script(false);
      llama.engine = "llamacpp";
      llama.log(new InFlight(1, reportsProgress), new InFlight(2, reportsProgress));
      assertEquals(2, llama.value("llm_running_requests"));
      assertNull(llama.value("llm_generation_tokens_per_second"));
      assertEquals(
          reportsProgress ? ServerState.STALLED : ServerState.SERVING, llama.at(31).state());
      assertEquals(ServerState.STALLED, llama.at(601).state());
      assertEquals(ServerState.IDLE, llama.log(new InFlight(0, reportsProgress)).at(5000).state());
    }
  }

  @Test
  void ollamasAnswersAreRequestsAndAreCountedOnceBesideTimings() {
    Script ollama = new Script(false);
    ollama.engine = "ollama";
    ollama.log(became(READY), answer("/api/show", 200), answer("/api/chat", 404));
    assertEquals(ServerState.IDLE, ollama.state());
    assertEquals(ServerState.SERVING, ollama.log(answer("/api/chat", 200)).state());
    ollama.log(
        request(null, false), answer("/v1/chat/completions", 200), answer("/api/generate", 500));
    assertEquals(2, ollama.value("llm_requests_total", "\"ok\""));
    assertEquals(1, ollama.value("llm_requests_total", "failed"));
  }

  @Test
  void idsInPathsShareOneLabelValue() {
    script.log(
        answer("/api/blobs/sha256:4be14be14be1", 200),
        answer("/api/blobs/sha256:aaaaaaaaaaaa", 200),
        answer("/v1/responses/resp_68af01/cancel", 200),
        answer("/slots/3", 200),
        answer("/v1/chat/completions", 200));
    assertEquals(
        List.of(
            "/api/blobs/{id}", "/v1/responses/{id}/cancel", "/slots/{id}", "/v1/chat/completions"),
        script.select("llm_http_requests_total").keySet().stream()
            .map(series -> series.replaceAll(".*path=\"(.*?)\".*", "$1"))
            .toList());
  }

  @Test
  void aDisaggregatedServersOwnQueuesCountAsWaiting() {
    script.log(
        new DecodeBatch(
            9L,
            1L,
            null,
            null,
            10.0,
            null,
            null,
            null,
            null,
            null,
            Map.of("prealloc_req", 12.0, "transfer_req", 9.0, "retracted_req", 3.0)));
    assertEquals(16, script.value("llm_queued_requests"));
  }

  @Test
  void thePaddingOfPagesIsNotCountedAsPrompt() {
    script.log(new PrefillBatch(2L, 1024L, 0L, 0.5, 0L, 0L, null, Map.of("page_padding", 127.0)));
    assertEquals(897, script.value("llm_prompt_tokens_total"));
  }

  private static HttpRequest answer(String path, int status) {
    return new HttpRequest("POST", path, status, 1.5);
  }

  private Verdicts verdicts() {
    return script.view().servers().get(0).verdicts();
  }

  private double crashes() {
    return crashes(script);
  }

  private static double crashes(Script script) {
    return script.select("llm_crashes_total").values().stream().mapToDouble(count -> count).sum();
  }
}
