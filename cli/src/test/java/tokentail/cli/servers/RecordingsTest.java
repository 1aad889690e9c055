package tokentail.cli.servers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.cli.Await;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;

/**
 * Holds tokentail against what real engines and tools wrote in the lab, and what really happened.
 */
class RecordingsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Path RECORDINGS =
      Path.of(System.getProperty("tokentail.root"), "lab/recordings");

  /** A large recording is compressed. */
  private static Path recording(String name) {
    Path plain = RECORDINGS.resolve(name);
    return Files.exists(plain) ? plain : RECORDINGS.resolve(name + ".gz");
  }

  private static JsonNode json(String name) throws IOException {
    Path file = recording(name);
    try (InputStream bytes = Files.newInputStream(file)) {
      return JSON.readTree(file.toString().endsWith(".gz") ? new GZIPInputStream(bytes) : bytes);
    }
  }

  private static List<JsonNode> events(Path path) throws IOException {
    Tokentail.Result parsed = Tokentail.inProcess("parse", path, "--timezone", "utc").succeeded();
    assertFalse(parsed.err().contains("skipped"), parsed.err());
    assertFalse(parsed.out().contains("PLANTED"));
    return JSON.readerFor(JsonNode.class).<JsonNode>readValues(parsed.out()).readAll();
  }

  private static Stream<JsonNode> where(List<JsonNode> events, String key, String value) {
    return events.stream().filter(event -> event.path(key).asText().equals(value));
  }

  private static Stream<JsonNode> answers(String engine) throws IOException {
    return json("scenarios/" + engine + ".truth.json").get("answers").valueStream();
  }

  /** llama.cpp logs the tokens of an answer only if it ends well. */
  @ParameterizedTest
  @CsvSource({"sglang, false", "vllm, false", "llama.cpp, true"})
  void generatedTokensAreWithinTwoPercentOfTheClients(String engine, boolean onlyFinished)
      throws IOException {
    long real =
        answers(engine)
            .filter(answer -> !onlyFinished || answer.get("status").asInt() == 200)
            .mapToLong(answer -> answer.get("tokens").asLong())
            .sum();
    String report =
        Tokentail.inProcess("report", recording("scenarios/" + engine + ".log"), "--format", "json")
            .out();
    double counted =
        JSON.readTree(report).get("servers").findValues("generated_tokens").stream()
            .mapToDouble(JsonNode::asDouble)
            .sum();
    assertEquals((double) real, counted, 0.02 * real);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sglang", "vllm", "llama.cpp", "ollama"})
  void everyErrorThatTheClientGotIsOneEvent(String engine) throws IOException {
    long errors =
        events(recording("scenarios/" + engine + ".log")).stream()
            .filter(
                event ->
                    event.path("failed").asBoolean()
                        || (event.path("path").asText().equals("/v1/completions")
                            && event.get("status").asInt() >= 400))
            .count();
    assertTrue(errors >= 5);
    assertEquals(
        answers(engine).filter(answer -> answer.get("status").asInt() >= 400).count(), errors);
  }

  /** A kill leaves no line, and Ollama logs neither a start nor a stop. */
  @ParameterizedTest
  @CsvSource({
    "sglang, 2, starting ready starting ready stopped starting ready stopped starting ready stopped",
    "vllm, 2, starting ready starting ready stopped starting ready stopped starting ready stopped",
    "ollama, 0, ready"
  })
  void startsStopsAndPausesAreThoseOfTheScenarios(String engine, int pauses, String states)
      throws IOException {
    List<JsonNode> events = events(recording("scenarios/" + engine + ".log"));
    assertEquals(
        states,
        where(events, "type", "lifecycle")
            .map(event -> event.get("state").asText())
            .collect(Collectors.joining(" ")));
    assertEquals(pauses, where(events, "paused", "true").count());
    assertEquals(pauses, where(events, "paused", "false").count());
  }

  @Test
  void theRoutersFailuresAndDroppedWorkersAreTheTrueOnes() throws IOException {
    JsonNode truth = json("router/router.truth.json");
    List<JsonNode> events = events(recording("router/router.log"));
    for (String status : List.of("400", "500", "503")) {
      assertEquals(
          truth.get("statuses").path(status).asLong(),
          where(events, "status", status)
              .filter(event -> event.get("method").asText().equals("POST"))
              .count());
    }
    assertEquals(
        truth.get("workers_killed").asLong(), where(events, "kind", "worker_dropped").count());
  }

  /**
   * aiperf's warm-up, and the requests that genai-bench leaves unfinished, are in the server's
   * count alone. Each row gives the share of that count which the run must have.
   */
  @ParameterizedTest
  @CsvSource({
    "sglang, result.jsonl, random-ids in=100 out=20, 1",
    "sglang, printed.txt, random-ids in=100 out=20, 1",
    "vllm, result.json, in~128 out~16, 1",
    "vllm, printed.txt, random in=100 out=20, 1",
    "guidellm, result.json, in=100 out=20, 1",
    "aiperf, ., in=100 out=20, 0.8",
    "evalscope, ., in~128 out~16, 1",
    "inference-perf, ., in~128 out~16, 1",
    "genai-bench, result, in=100 out=20, 0.7"
  })
  void eachToolsOutputIsOneRunWithTheServersTokens(
      String tool, String file, String workload, double leastShare) throws IOException {
    JsonNode truth = json("tools/" + tool + "/truth.json");
    List<JsonNode> runs =
        where(events(recording("tools/" + tool + "/" + file)), "type", "benchmark").toList();

    assertEquals(1, runs.size(), runs::toString);
    JsonNode run = runs.get(0);
    assertEquals(workload, run.get("workload").asText());
    for (List<String> keys :
        List.of(
            List.of("prompt_tokens", "prompt_tokens"),
            List.of("completion_tokens", "generated_tokens"))) {
      double share = run.get(keys.get(0)).asDouble() / truth.get(keys.get(1)).asDouble();
      assertTrue(share >= leastShare && share <= 1, run::toString);
    }
  }

  @Test
  void aiperfsWarmUpIsLeftOutAndItsCsvIsReadWhenItIsAskedFor() throws IOException {
    Path folder = recording("tools/aiperf");
    assertEquals(12, where(events(folder), "type", "request").count());
    assertEquals(1, events(folder.resolve("*.csv")).size());
  }

  /**
   * A throttle to half is the only slowdown: the surge, the drain and the longer prompts are none.
   */
  @ParameterizedTest
  @ValueSource(strings = {"sglang", "vllm", "llama.cpp"})
  void onlyTheThrottleIsCalledSlow(String engine) throws IOException {
    JsonNode throttle =
        json("scenarios/" + engine + ".truth.json")
            .get("scenarios")
            .valueStream()
            .filter(one -> one.get("name").asText().equals("Throttled to half"))
            .findAny()
            .orElseThrow();
    List<JsonNode> slow =
        where(
                report(recording("scenarios/" + engine + ".log"))
                    .get("incidents")
                    .valueStream()
                    .toList(),
                "kind",
                "slow")
            .toList();
    assertEquals(1, slow.size(), slow::toString);
    // llama.cpp's lines have no dates, so they are placed by the file's own time.
    if (!engine.equals("llama.cpp")) {
      assertEquals(
          throttle.get("began").asDouble(),
          (double) Instant.parse(slow.get(0).get("start").asText()).getEpochSecond(),
          60);
    }
  }

  private static JsonNode report(Path log) throws IOException {
    return JSON.readTree(
        Tokentail.inProcess("report", log, "--format=json", "--timezone=UTC", "--host-name=lab")
            .out());
  }

  @Test
  @Tag("slow")
  void aReportTheLivePageAndTheMetricsAgree(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("vllm.log");
    try (InputStream text =
        new GZIPInputStream(Files.newInputStream(recording("scenarios/vllm.log")))) {
      Files.copy(text, log);
    }
    JsonNode report = report(log);
    JsonNode slow =
        where(report.get("incidents").valueStream().toList(), "kind", "slow")
            .findAny()
            .orElseThrow();
    try (Tokentail run =
        Tokentail.start(
            "run",
            log,
            "--timezone=UTC",
            "--host-name=lab",
            "--listen=127.0.0.1:0",
            "--bootstrap-servers=" + TestBroker.shared().bootstrapServers(),
            "--topic=" + TestBroker.shared().newTopic(),
            "--partitions=1")) {
      Pattern tokens = Pattern.compile("(?m)^llm_generation_tokens_total\\{.*} (\\S+)$");
      Await.until(
          "the report's tokens",
          () ->
              tokens
                  .matcher(run.metrics())
                  .results()
                  .mapToDouble(sample -> Double.parseDouble(sample.group(1)))
                  .sum(),
          total -> Math.abs(total - report.at("/servers/0/generated_tokens").asDouble()) < 1);
      JsonNode live =
          where(
                  JSON.readTree(run.get("/status.json").body())
                      .get("incidents")
                      .valueStream()
                      .toList(),
                  "kind",
                  "slow")
              .findAny()
              .orElseThrow();
      for (String key : List.of("id", "start", "end", "summary", "figures")) {
        assertEquals(slow.get(key), live.get(key), key);
      }
    }
  }
}
