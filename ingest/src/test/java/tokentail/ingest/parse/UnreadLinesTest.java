package tokentail.ingest.parse;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.Request;

/** What the parser says of lines that it cannot read, and of requests that it cannot place. */
class UnreadLinesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "[2026-03-19 02:00:00 TP0] Decode step | running=38 | kv=0.4 | tput=1200.5 | queued=0",
        "[2026-03-19 02:00:00 TP0] Decode batch, #running: 38, usage: 0.4, gen throughput (token/s): 1200.5, #queued: 0",
        "INFO 03-19 02:00:00 [stats.py:1] prefill 10.0 tok/s, decode 300.0 tok/s, batch 4",
        "stats: active 3, waiting 0, cache 12",
        "{\"level\": \"info\", \"msg\": \"decode running=38 kv=0.4 throughput=1200\"}"
      })
  void statisticsInAnUnknownFormAreReportedThroughRestarts(String line) {
    Reading log = Reading.of(ServersTest.decode(1));
    for (int i = 0; i < 30; i++) {
      log.append(line + "\n").restart();
    }
    assertEquals(List.of("decode_batch", "unrecognised", "unrecognised"), log.field("type"));
    assertEquals(List.of(), Reading.of((line + "\n").repeat(30)).events);
    assertEquals(
        30,
        Reading.of((ServersTest.decode(1) + (line + "\n").repeat(15)).repeat(30)).events.size());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[2026-03-19 02:00:00] Cache flushed successfully! size=3 used=0 free=3",
        "[2026-03-19 02:00:00] Receive: obj=GenerateReqInput(text='running: 3, queue: 4, throughput: 5')",
        "[2026-03-19 02:00:00 TP0] KV transfer: size=3, ms=4, throughput=12 GB/s",
        "monitor: gpu=0 temperature=61 power=250 utilisation=0"
      })
  void otherChatterIsNot(String line) {
    assertEquals(1, Reading.of(ServersTest.decode(1) + (line + "\n").repeat(100)).events.size());
  }

  @Test
  void ollamasRequestsAreOfMixedModelsOnceItHasLoadedASecond() {
    String load =
        "time=2026-03-19T02:00:00Z level=INFO source=server.go:1 msg=\"starting runner\" cmd=\"ollama runner --model /blobs/sha256-%s --port %d\"\n";
    String request =
        "eval time = 1000.00 ms / 50 tokens (20.00 ms per token, 50.00 tokens per second)\ntotal time = 1000.00 ms / 50 tokens\n";
    Reading log =
        Reading.of(load.formatted("aa", 1) + request + load.formatted("aa", 2) + request).restart();
    log.append("srv    load_model: loading model '/blobs/sha256-bb'\n" + request);
    assertEquals(
        List.of(false, false, true),
        log.events.stream().map(event -> ((Request) event.body()).mixedModels()).toList());
  }
}
