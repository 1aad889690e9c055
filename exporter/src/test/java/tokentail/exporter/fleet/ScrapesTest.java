package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.Body;
import tokentail.events.Notice;
import tokentail.events.Probe;
import tokentail.events.Scrape;
import tokentail.exporter.detect.ServerState;

class ScrapesTest {
  private final Script script = new Script(true);
  private int second;

  private static Scrape scrape(
      long running, long tokens, boolean withLog, Map<String, Double> buckets) {
    return new Scrape(
        Script.vllm(running, 0, 0, tokens / 5.0),
        true,
        tokens > 0,
        withLog,
        tokens,
        0L,
        null,
        tokens > 0 ? 2L : 0L,
        0L,
        0L,
        buckets);
  }

  private void repeat(int seconds, Body... bodies) {
    for (int end = second + seconds; second < end; script.at(second += 5)) {
      script.log(bodies).heartbeat(second, false);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void frozenGaugesAreAStallEvenOnSglangWithNoQueue(boolean withLog) {
    repeat(
        60,
        withLog
            ? new Body[] {scrape(4, 500, true, Map.of()), Script.decode(4, 0, 100)}
            : new Body[] {scrape(4, 500, false, Map.of())});
    assertEquals(ServerState.SERVING, script.state());
    repeat(40, scrape(4, 0, withLog, Map.of()));
    assertEquals(1, script.value("llm_incident_active", "stalled"));
  }

  @Test
  void whatTheLogAndTheMetricsBothTellOfIsCountedOnce() {
    repeat(
        50,
        scrape(4, 500, true, Map.of("ttft:0.1:0.25", 2.0, "ttft:sum", 0.4)),
        Script.decode(4, 0, 99),
        Script.request(null, false),
        Script.request(null, false));
    assertEquals(5000, script.value("llm_generation_tokens_total"));
    assertEquals(20, script.value("llm_requests_total", "ok"));
    assertEquals(20, script.value("llm_request_ttft_seconds_count"));
    assertEquals(99, script.value("llm_generation_tokens_per_second"));
  }

  @Test
  void aLogCountsAgainOnceTheScrapesHaveStopped() {
    repeat(10, scrape(4, 500, true, Map.of()));
    repeat(400, Script.decode(4, 0, 100));
    assertTrue(script.value("llm_generation_tokens_total") > 20_000);
  }

  @ParameterizedTest
  @CsvSource({"ttft:10.0:20.0, 1", "ttft:7.5:10.0, 0"})
  void firstTokensAreLateOnlyIfTheirWholeBucketIs(String bucket, int incidents) {
    repeat(800, scrape(4, 500, false, Map.of(bucket, 2.0)));
    assertEquals(incidents, script.select("llm_incident_active", "high_ttft").size());
  }

  @Test
  void aServerThatCannotBeReachedIsUnknownAndNeverStalled() {
    repeat(30, scrape(4, 500, false, Map.of()));
    repeat(300, new Notice(Notice.Kind.UNREACHABLE));
    assertEquals(ServerState.UNKNOWN, script.state());
    repeat(10, new Probe(Probe.Outcome.ALIVE), scrape(4, 500, false, Map.of()));
    assertEquals(ServerState.SERVING, script.state());
    assertEquals(List.of(), script.view().servers().get(0).verdicts().ended());
  }

  @Test
  void anOutageOfTheNetworkOrOfTheAgentLosesNoCount() {
    repeat(5, scrape(4, 500, false, Map.of()));
    repeat(600, new Notice(Notice.Kind.UNREACHABLE));
    repeat(5, scrape(4, 500, true, Map.of()), Script.decode(4, 0, 100));
    script.at(second += 600);
    repeat(5, Script.decode(4, 0, 100), scrape(4, 500, true, Map.of()));
    assertEquals(1500, script.value("llm_generation_tokens_total"));
  }
}
