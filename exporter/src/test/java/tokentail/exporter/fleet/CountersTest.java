package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static tokentail.events.Lifecycle.State.READY;
import static tokentail.events.Lifecycle.State.STARTING;
import static tokentail.exporter.fleet.Script.acceptLength;
import static tokentail.exporter.fleet.Script.became;
import static tokentail.exporter.fleet.Script.benchmark;
import static tokentail.exporter.fleet.Script.decode;
import static tokentail.exporter.fleet.Script.prefill;
import static tokentail.exporter.fleet.Script.request;
import static tokentail.exporter.fleet.Script.vllm;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tokentail.events.HttpRequest;
import tokentail.events.Origin;
import tokentail.events.PrefillBatch;

class CountersTest {
  private static final String GENERATED = "llm_generation_tokens_total";
  private static final String PROMPT = "llm_prompt_tokens_total";

  private final Script script = new Script(false);

  @Test
  void sglangTokensAreItsRateTimesTheGapEvenAcrossAPause() {
    script.log(prefill(2, 0L, 0L), decode(2, 0, 5)).at(2).log(decode(2, 0, 40));
    script.at(802).log(decode(2, 0, 0.1));

    assertEquals(2 + 2 * 40 + 160, script.value(GENERATED));
    assertEquals(600, script.value(PROMPT));
    assertEquals(200, script.value("llm_cached_tokens_total"));
  }

  @Test
  void missingLinesCauseNoSpike() {
    script.log(decode(42, 0, 12_000)).at(80_000).log(decode(42, 0, 12_000));

    assertEquals(40 * 42, script.value(GENERATED));
  }

  @Test
  void vllmTokensCoverOneTickOfItsTimerHoweverLongItWasSilent() {
    script.engine = "vllm";
    script.log(vllm(1, 0, 100, 10), acceptLength(2)).at(5).log(vllm(0, 0, 0, 20));
    script.at(10).log(vllm(0, 0, 0, 0)).at(200).log(vllm(1, 0, 100, 30));

    assertEquals(10 * 10 + 5 * 20 + 5 * 30, script.value(GENERATED));
    assertEquals(10 * 100 + 5 * 100, script.value(PROMPT));
  }

  @Test
  void tensorRtGeneratesOneTokenPerDecodingRequestAndIteration() {
    script.engine = "trtllm";
    script.log(prefill(2, null, null), decode(30, 0, 350), decode(30, 0, 1920));

    assertEquals(28 + 30, script.value(GENERATED));
  }

  @Test
  void requestsGiveTokensOnlyWhereThereAreNoBatchLines() {
    script.log(prefill(1, 0L, 0L), request(null, false));
    assertEquals(300, script.value(PROMPT));
    assertEquals(0, script.value(GENERATED));
    assertEquals(1, script.value("llm_requests_total", "\"ok\""));

    Script llama = new Script(false);
    llama.engine = "llamacpp";
    assertEquals(22, llama.log(request(null, false), request(null, false)).value(GENERATED));
  }

  @Test
  void tokensComeFromRequestsOnceAnEngineWithoutBatchLinesTakesOver() {
    for (String engine : List.of("llamacpp", "tgi", "ollama", "vllm", "acme")) {
      Script server = new Script(false);
      server.log(decode(2, 0, 5)).at(2).log(decode(2, 0, 40));
      server.engine = engine;
      server.log(became(STARTING), request(null, false), request(null, false));
      assertEquals(22, server.value(GENERATED), engine);
    }
  }

  @Test
  void anEngineWithoutBatchLinesTakesOverEvenIfItsStartWasNotLogged() {
    script.log(decode(2, 0, 5));
    script.engine = "tgi";
    assertEquals(11, script.log(request(null, false)).value(GENERATED, "tgi"));
  }

  @Test
  void aRestartOfTheSameEngineCountsNoTokenTwice() {
    script.log(decode(2, 0, 5), became(STARTING), request(null, false));
    assertEquals(0, script.value(GENERATED));
  }

  @Test
  void countersThatAlertsWatchStartAtZero() {
    script.log(became(STARTING));
    assertEquals(0, script.value("llm_crashes_total", "watchdog"));
    assertEquals(0, script.value("llm_preemptions_total"));

    Script tgi = new Script(false);
    tgi.engine = "tgi";
    assertEquals(0, tgi.log(became(READY)).value("llm_requests_total", "failed"));
  }

  @Test
  void histogramsHoldWhatRequestsGave() {
    script.log(request("a", false), request("a", true));

    assertEquals(0, script.value("llm_request_ttft_seconds_bucket", "le=\"0.1\""));
    assertEquals(1, script.value("llm_request_ttft_seconds_bucket", "le=\"0.25\""));
    assertEquals(1, script.value("llm_request_duration_seconds_bucket", "le=\"1310.72\""));
    assertEquals(1, script.value("llm_request_prompt_tokens_bucket", "le=\"67108864.0\""));
    assertEquals(0.1, script.value("llm_request_time_per_output_token_seconds_sum"));
    assertEquals(1, script.value("llm_requests_total", "failed", "origin=\"log\",tag=\"a\""));
    assertNull(script.value("llm_request_queue_seconds_count"));
  }

  @Test
  void benchmarksSpreadOverTheLastTwentyLikeRuns() {
    script.origin = Origin.RESULT;
    for (int tps = 25; tps > 0; tps--) {
      script.log(benchmark("a", tps));
    }
    script.log(benchmark("b", 1000));

    String name = "llm_benchmark_decode_tokens_per_second";
    assertEquals(
        List.of(1.0, 1.0, 10.5, 20.0), List.copyOf(script.select(name, "tag=\"a\"").values()));
    assertEquals(
        25,
        script.value(
            "llm_benchmark_runs_total",
            "tool=\"sweep\",tag=\"a\",concurrency=\"8\",request_rate=\"4\""));
    assertEquals(10, script.value("llm_benchmark_ttft_seconds", "tag=\"b\"", "mean"));
    assertNull(script.value(GENERATED));
  }

  @Test
  void aResetZeroesCountersAndKeepsGauges() {
    script.log(
        prefill(1, 0L, 0L),
        request(null, false),
        benchmark("a", 60),
        new HttpRequest("GET", "/", 200, null));
    Set<String> series = script.samples().keySet();
    script.fleet.resetCounters();

    assertEquals(series, script.samples().keySet());
    script
        .samples()
        .forEach(
            (name, value) ->
                assertFalse(
                    name.matches("\\w+_(total|bucket|sum|count)\\{.*") && value != 0, name));
    assertEquals(1, script.value("llm_running_requests"));
  }

  @Test
  void sglangsFirstTokensAndItsFirstLineCount() {
    Script log = new Script(false);
    PrefillBatch chunk = new PrefillBatch(1L, 4096L, 0L, null, 0L, 0L, null, Map.of());
    log.log(chunk, Script.prefill(2, 0L, 0L));
    assertEquals(0, log.value("llm_generation_tokens_total"));
    assertEquals(
        2 + 2 * 40, log.at(9).log(Script.decode(2, 0, 0.5)).value("llm_generation_tokens_total"));
  }

  @Test
  void oneLongTickDoesNotStretchVllmsTimer() {
    Script log = new Script(false);
    log.engine = "vllm";
    log.at(0).log(Script.vllm(1, 0, 0, 10)).at(10).log(Script.vllm(1, 0, 0, 10));
    log.at(100).log(Script.vllm(0, 0, 0, 0)).at(500).log(Script.vllm(1, 0, 0, 10));
    assertEquals(300, log.value("llm_generation_tokens_total"));
  }
}
