package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * From a log's text to a report: each fault is one incident from its first sign, and what is no
 * fault is none.
 */
class OneFaultTest {
  private static final String SGLANG_START =
      """
      [2026-03-19 02:00:00] server_args=ServerArgs(model_path='acme/owl')
      [2026-03-19 02:00:00] The server is fired up and ready to roll!
      """;

  @TempDir Path logs;

  private static String time(int second) {
    return LocalTime.of(2, 0).plusSeconds(second).format(DateTimeFormatter.ISO_LOCAL_TIME);
  }

  private static String sglang(int second, String message) {
    return "[2026-03-19 " + time(second) + "] " + message + "\n";
  }

  private static String vllm(int second, String message) {
    return "INFO 03-19 " + time(second) + " [core.py:1] " + message + "\n";
  }

  private static String each(int from, int to, int step, IntFunction<String> line) {
    return IntStream.iterate(from, at -> at < to, at -> at + step)
        .mapToObj(line)
        .collect(Collectors.joining());
  }

  private static String decoding(int from, int to, String queues) {
    return each(
        from,
        to,
        2,
        at ->
            sglang(
                at,
                "Decode batch, #running-req: 8, #token: 900, token usage: 0.1, gen throughput (token/s): 320.0, "
                    + queues));
  }

  private static String post(int second, String path, int status) {
    return sglang(
        second, "INFO:     127.0.0.1:1 - \"POST " + path + " HTTP/1.1\" " + status + " X");
  }

  private static String vllmStart(String banner) {
    return banner
        + vllm(
            0,
            "Initializing a V1 LLM engine (v0.11.0) with config: model='acme/owl', served_model_name=acme/owl, x=1");
  }

  private JsonNode report(String log, Object... options) throws IOException {
    Files.writeString(logs.resolve("s.log"), log);
    Object[] words =
        Stream.concat(
                Stream.of("report", logs, "--timezone=UTC", "--format=json"), Stream.of(options))
            .toArray();
    return new ObjectMapper().readTree(Tokentail.inProcess(words).succeeded().out());
  }

  /** Each incident's kind and the time of its onset. */
  private List<String> incidents(String log, Object... options) throws IOException {
    return report(log, options)
        .path("incidents")
        .valueStream()
        .map(row -> row.get("kind").asText() + " " + row.get("start").asText().substring(11, 19))
        .toList();
  }

  @Test
  void aHangThatEndsInADeathIsOneCrashFromItsLastBatchLine() throws IOException {
    String watchdog = sglang(420, "Watchdog timeout (self.watchdog_timeout=300)");
    String unwell =
        sglang(
            120,
            "Health check failed. Server couldn't get a response from detokenizer for last 20 seconds.");
    String restart = SGLANG_START.replace("02:00:00", time(420));
    for (String ending :
        List.of(watchdog, unwell + watchdog, restart, restart.replace("owl", "lark"))) {
      for (String queue : List.of("#queue-req: 0", "#queue-req: 5")) {
        JsonNode report = report(SGLANG_START + decoding(0, 61, queue) + ending);
        assertEquals("{\"crashed\":1}", report.get("counts").toString(), ending + queue);
        assertEquals(
            "2026-03-19T02:01:00Z", report.at("/incidents/0/start").asText(), ending + queue);
      }
    }
  }

  @Test
  void requestsThatFailOnAHungServerAreNoSecondIncident() throws IOException {
    String failures = each(100, 900, 10, at -> post(at, "/generate", 503));
    assertEquals(
        List.of("stalled 02:01:00"),
        incidents(SGLANG_START + decoding(0, 61, "#queue-req: 5") + failures));
  }

  @Test
  void aLogThatEndsIsANoteWhateverLiesBesideIt() throws IOException {
    Files.writeString(logs.resolve("later.log"), decoding(3600, 3700, "#queue-req: 0"));
    for (String queue : List.of("#queue-req: 0", "#queue-req: 5")) {
      JsonNode report = report(decoding(0, 61, queue));
      assertTrue(report.path("incidents").isEmpty());
      assertTrue(
          report
              .at("/servers/1/summary")
              .asText()
              .contains("Its log ends with 8 requests running"));
    }
  }

  @Test
  void aHoleOrAStrayStampIsNoStall() throws IOException {
    String before = decoding(0, 61, "#queue-req: 5");
    String line = decoding(61, 62, "#queue-req: 5");
    String after = decoding(62, 120, "#queue-req: 5");
    assertEquals(
        List.of("stalled 02:01:00"), incidents(before + decoding(300, 360, "#queue-req: 5")));
    assertEquals(
        List.of(), incidents(before + "\0".repeat(5000) + decoding(300, 360, "#queue-req: 5")));
    for (String year : List.of("1970", "2025", "2037")) {
      String stray = line.replace("2026", year);
      for (String log : List.of(stray + before, before + stray + after, before + stray)) {
        JsonNode report = report(log);
        assertTrue(report.path("incidents").isEmpty(), report::toString);
        assertTrue(
            report.get("from").asText().startsWith("2026")
                && report.get("to").asText().startsWith("2026"));
      }
    }
  }

  @Test
  void aStartIsStuckOnlyIfItShowsNoProgress() throws IOException {
    String start = vllmStart(vllm(0, "vLLM API server version 0.11.0"));
    String waiting =
        each(
            300,
            2700,
            60,
            at -> vllm(at, "No available shared memory broadcast block found in 60 seconds."));
    String bars =
        each(
            1,
            45,
            1,
            minute ->
                "Loading safetensors checkpoint shards: 50%% Completed | %d/45 [%02d:00<10:00, 60s/it]\n"
                    .formatted(minute, minute));
    String loaded = vllm(100, "init engine (profile, create kv cache, warmup model) took 9 s");
    Path patient = Files.writeString(logs.resolve(".patient.yml"), "objectives: [{max-start: 1h}]");

    assertEquals(List.of("stuck_starting 02:00:00"), incidents(start + waiting));
    assertEquals(List.of(), incidents(start + waiting, "--config", patient));
    assertEquals(
        List.of(), incidents(start + bars + vllm(2750, "Loading weights took 2700 seconds")));
    assertEquals(
        List.of(), incidents(vllmStart("") + loaded + vllm(2750, "A batch job has finished")));
  }

  @Test
  void requestsThatWaitForTheirKvCacheAreAStallAndFailOnce() throws IOException {
    String failures =
        each(
            0,
            4,
            1,
            id ->
                sglang(
                        600,
                        "Decode transfer failed for request rank=0 decode_req.req.rid='r"
                            + id
                            + "' with exception")
                    + post(600, "/generate", 500));
    JsonNode report =
        report(
            SGLANG_START
                + decoding(0, 61, "#transfer-req: 4, #queue-req: 0")
                + failures
                + post(900, "/flush_cache", 200));

    assertEquals("{\"stalled\":1}", report.get("counts").toString());
    assertEquals(540, report.at("/incidents/0/seconds").asInt());
    assertEquals(4, report.at("/servers/0/failed_requests").asInt());
  }

  @Test
  void aFewRequestsThatAllFailAreAnIncident() throws IOException {
    String served = SGLANG_START + decoding(0, 61, "#queue-req: 0");
    assertEquals(
        List.of("failing 02:05:00"),
        incidents(served + each(300, 3000, 600, at -> post(at, "/resume_memory_occupation", 500))));
    assertEquals(
        List.of(),
        incidents(
            served
                + each(
                    300,
                    3000,
                    600,
                    at -> post(at, "/generate", 500) + post(at + 1, "/generate", 200))));
    assertEquals(
        List.of("failing 02:00:00"),
        incidents(
            each(
                1800,
                7300,
                1800,
                at ->
                    "[GIN] 2026/03/19 - "
                        + time(at)
                        + " | 500 |  30m0s |  192.0.2.1 | POST     \"/api/chat\"\n")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "None | 0",
        "<HTTPStatus.BAD_REQUEST: 400> | 0",
        "<HTTPStatus.SERVICE_UNAVAILABLE: 503> | 1",
        "500 | 1"
      })
  void anAbortIsTheServersFailureOnlyWithA5xxStatus(String status, int failing) throws IOException {
    String finish =
        "Finish: obj=GenerateReqInput(stream=False), out={'meta_info': {'id': 'r%d', 'finish_reason': {'type': 'abort', 'message': 'x', 'status_code': %s}, 'prompt_tokens': 3}}";
    assertEquals(
        failing,
        incidents(SGLANG_START + each(0, 900, 5, at -> sglang(at, finish.formatted(at, status))))
            .size());
  }

  @ParameterizedTest
  @CsvSource({"400, 0", "429, 0", "499, 0", "502, 1"})
  void aGatewaysRequestFailsOnlyWithA5xxStatus(int status, int failing) throws IOException {
    String log =
        each(
            0,
            900,
            5,
            at ->
                "{\"time\": \"2026-03-19T%sZ\", \"model\": \"owl\", \"status\": %d, \"latency_ms\": 5}\n"
                    .formatted(time(at), status));
    String source = "sources: [{paths: ['" + logs.resolve("s.log") + "'], ";
    for (String keys :
        List.of(
            "origin: log",
            "origin: log, format: {fields: {time: time, model: model, duration_seconds: latency_ms}}")) {
      Files.writeString(logs.resolve("s.log"), log);
      Path config = Files.writeString(logs.resolve(".gateway.yml"), source + keys + "}]");
      String report =
          Tokentail.inProcess("report", logs.resolve("s.log"), "--config", config, "--format=json")
              .succeeded()
              .out();
      assertEquals(failing, new ObjectMapper().readTree(report).path("incidents").size(), report);
    }
  }
}
