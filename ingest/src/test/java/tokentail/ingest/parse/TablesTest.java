package tokentail.ingest.parse;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.Benchmark;

class TablesTest {
  private static final String CLEAN = "ttft_ms,latency_s,prompt_tokens,tokens\n1210.5,2.5,1200,9\n";
  private static final String METRICS =
      "Metric,avg\nTime To First Token (ms),5\nMetric,Value\nRequest Throughput (per sec),2";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "My runs;;;\r\n;;;\r\nTTFT (ms);Latency (s);Prompt Tokens;Tokens\r\n;;;\r\n1.210,5;2,5;1.200;9\r\n",
        "ttft_ms,latency_s,prompt_tokens,tokens,,\n\"1,210.5\",2.5,\"1,200\",9,,\n",
        "note\tttft_ms\tlatency_s\tprompt_tokens\ttokens\terror\n\t1 210,5\t2,5\t1200\t9\n",
        "run,ttft_ms,latency_s,prompt_tokens,tokens\na,1210.5,2.5,1200,9\nAverage,1210.5,2.5,1200,9\n"
      })
  void aSpreadsheetsFileGivesTheSameEvents(String saved) {
    Reading log = Reading.of(saved);
    assertEquals(List.of("1.2105"), log.field("ttft_seconds"));
    assertEquals(Reading.of(CLEAN).json("offset"), log.json("offset"));
    assertEquals(List.of(), log.skips);
  }

  @Test
  void saysWhatKeepsRowsFromBeingRead() {
    assertEquals(List.of(Skip.MALFORMED), Reading.of(CLEAN + "1,5,2,5,10,9\n").skips);
    assertTrue(Reading.of(CLEAN + "1,2,3,\"4\n").advice.toString().contains("never closed"));
    assertTrue(Reading.of(CLEAN + "5 ms,2,3,4\n").advice.toString().contains("not plain numbers"));
    assertTrue(Reading.of(CLEAN + "\"1,234\",2,3,4\n").advice.toString().contains("read as 1234"));
  }

  @Test
  void aCountHasThousandsUnderEachOfItsNames() {
    for (String column : List.of("prompt_tokens", "promptTokens", "input_token_count")) {
      assertEquals(
          List.of("1234"),
          Reading.of("ttft_ms\t" + column + "\n5\t1,234\n").field("prompt_tokens"),
          column);
    }
  }

  @Test
  void aSuccessOfZeroIsAFailureInJsonAsInATable() {
    assertEquals(List.of("true"), Reading.of("ttft_ms,ok\n5,0\n").field("failed"));
    assertEquals(List.of("true"), Reading.of("{\"ttft_ms\":5,\"ok\":0}\n").field("failed"));
  }

  @Test
  void metricTablesAreGivenOnceWhenTheirFileGoesStill() {
    Reading log = new Reading().append(METRICS).still();
    assertEquals(List.of("2.0"), log.field("requests_per_second"));
    assertEquals(1, log.restart().end().events.size());
  }

  @Test
  void meanLengthsNameLikeRunsAlike() {
    String run =
        "{\"model_id\": \"m\", \"num_prompts\": 10, \"completed\": 10, \"total_input_tokens\": %d, \"total_output_tokens\": %d}\n";
    Reading log =
        Reading.of(
            run.formatted(1270, 1280) + run.formatted(1290, 1190) + run.formatted(40_900, 5120));
    assertEquals(
        List.of("in~128 out~128", "in~128 out~128", "in~4096 out~512"), log.field("workload"));
  }

  @Test
  void aRunWithNoTtftTakesItFromTheRequestsThatSucceeded() {
    Reading log =
        Reading.of(
            "{\"concurrency\": [{\"n\": 3, \"per\": [{\"ttft_s\": 3}, {\"ttft_s\": 1}, {\"ttft_s\": 9, \"error\": \"x\"}]}]}");
    assertEquals(
        new Benchmark.Statistics(2.0, 1.0, 3.0, 3.0, 3.0),
        ((Benchmark) log.events.get(3).body()).ttftSeconds());
  }
}
