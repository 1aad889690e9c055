package tokentail.cli.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.cli.Tokentail;

/** Writes logs as the engines do, and reads what {@code report} makes of them. */
class AdviceAndCausesTest {
  private static final LocalDateTime START = LocalDateTime.of(2026, 3, 2, 23, 30);
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

  @TempDir Path folder;

  private static String at(int second) {
    return "[" + STAMP.format(START.plusSeconds(second)) + "] ";
  }

  private static String start(String model, String more) {
    return at(0)
        + "server_args=ServerArgs(model_path='/m', served_model_name='"
        + model
        + "', mem_fraction_static=0.8"
        + more
        + ")\n"
        + at(0)
        + "The server is fired up and ready to roll!\n";
  }

  /** A line every two seconds. */
  private static String work(
      int from, int to, int running, int queued, double usage, boolean graphs, double tps) {
    return IntStream.range(from / 2 + 1, to / 2 + 1)
        .mapToObj(
            i ->
                at(2 * i)
                    + String.format(
                        Locale.ROOT,
                        "Decode batch, #running-req: %d, #token: %d, token usage: %.2f, cuda graph: %s, gen throughput (token/s): %.2f, #queue-req: %d, %n",
                        running,
                        500 * running,
                        usage,
                        graphs ? "True" : "False",
                        tps,
                        queued)
                    + at(2 * i)
                    + "Prefill batch, #new-seq: 1, #new-token: 100, #cached-token: 0, token usage: "
                    + usage
                    + ", #running-req: "
                    + running
                    + ", #queue-req: "
                    + queued
                    + ", \n")
        .collect(Collectors.joining());
  }

  private static String crash(int second) {
    return at(second)
        + "Scheduler hit an exception: Traceback (most recent call last):\nRuntimeError: CUDA error: unspecified launch failure\n"
        + at(second)
        + "Received sigquit from a child process. It usually means the child failed.\n";
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name + ".log"), text);
  }

  private String report(Object... more) {
    return Tokentail.inProcess(
            Stream.concat(
                    Stream.of("report", folder, "--timezone=UTC", "--host-name=gpu2"),
                    Stream.of(more))
                .toArray())
        .succeeded()
        .out();
  }

  private JsonNode json(Object... more) throws IOException {
    return new ObjectMapper()
        .readTree(report(Stream.concat(Stream.of("--format=json"), Stream.of(more)).toArray()));
  }

  private List<String> advice() throws IOException {
    return json()
        .path("advice")
        .valueStream()
        .map(one -> one.path("kind").asText() + ": " + one.path("change").asText())
        .toList();
  }

  @Test
  void aWellUsedServerGetsNoAdvice() throws IOException {
    write("a", start("m", "") + work(0, 4000, 40, 0, 0.6, true, 2000));
    assertEquals(List.of(), advice());
  }

  @Test
  void aRunThatGivesNoCountOfRequestsIsNotSaidToHaveMostlyFailed() throws IOException {
    write("a", "{\"concurrency\":8,\"ttft_mean_ms\":120,\"errors\":1}\n");
    assertFalse(report("--fail-on=any").contains("of 0 requests"));
  }

  @Test
  void aMemoryShareOfNineTenthsCanStillBeRaised() throws IOException {
    write("a", start("m", "").replace("=0.8", "=0.9") + work(0, 420, 30, 19, 0.97, true, 1500));
    assertTrue(advice().get(0).contains("--mem-fraction-static 0.95"), this::report);
  }

  @Test
  void promptsAreHeldAgainstTheTokensOfAllRanks() throws IOException {
    // Each rank reads 100 prompt tokens for 50 that it generates.
    String ranks =
        work(0, 4000, 40, 0, 0.6, true, 25)
            .lines()
            .flatMap(
                line ->
                    IntStream.range(0, 4)
                        .mapToObj(rank -> line.replaceFirst("] ", " DP" + rank + "] ") + "\n"))
            .collect(Collectors.joining());
    write("a", start("m", ", disable_radix_cache=True") + ranks);
    assertEquals(List.of(), advice());
  }

  @Test
  void serversThatAreNotPeersNeedNoEvenLoad() throws IOException {
    write("a", start("m", "") + work(0, 4000, 40, 0, 0.6, true, 2000));
    write("b", start("m", "") + work(0, 4000, 4, 0, 0.3, true, 400));
    Path config =
        Files.writeString(
            folder.resolve(".config.yml"), "objectives: [{peers-by: [model, server]}]");
    assertEquals(1, json().path("advice").size());
    assertEquals(0, json("--config", config).path("advice").size());
  }

  @Test
  void replicasBehindARunningLimitShareOneLineWithAValueThatHoldsTheQueue() throws IOException {
    for (String name : List.of("a", "b")) {
      write(name, start("m", ", max_running_requests=1") + work(0, 420, 1, 19, 0.01, true, 80));
    }
    assertEquals(List.of("running_limit: Try --max-running-requests 32"), advice());
    assertTrue(report().replaceAll("\\s+", " ").contains("19 requests queued for"), this::report);
  }

  @Test
  void aQueueBehindAFullCacheIsNoMatterOfTheRunningLimit() throws IOException {
    write("a", start("m", "") + work(0, 420, 30, 19, 0.97, true, 1500));
    assertEquals(
        List.of(
            "cache_too_small: Try --mem-fraction-static 0.85 if the GPU has memory to spare, or halve its entries with --kv-cache-dtype fp8_e4m3"),
        advice());
  }

  @ParameterizedTest
  @CsvSource({"1500, 1", "6000, 0"})
  void batchesPastTheGraphsAreWorthALineOnlyIfThroughputFell(double tps, int lines)
      throws IOException {
    write(
        "a",
        start("m", "")
            + work(0, 200, 100, 0, 0.5, true, 4000)
            + work(200, 400, 200, 0, 0.8, false, tps));
    assertEquals(
        lines,
        advice().stream()
            .filter(line -> line.startsWith("graphs_outgrown: Try --cuda-graph-max-bs-decode 256"))
            .count());
  }

  @Test
  void theBusiestReplicaIsToldOfAnUnevenLoad() throws IOException {
    write("a", start("m", "") + work(0, 900, 60, 0, 0.6, true, 3000));
    write("b", start("m", "") + work(0, 900, 10, 0, 0.3, true, 600));
    JsonNode advice = json().path("advice");
    assertEquals(
        "1 uneven_load a",
        advice.size()
            + " "
            + advice.at("/0/kind").asText()
            + " "
            + advice.at("/0/server").asText());
  }

  @Test
  void crashesOnOneMachineAreOneGroupBesideTheKernelsXid() throws IOException {
    write("a", start("m", "") + work(0, 600, 20, 0, 0.5, true, 1000) + crash(601));
    write("b", start("n", "") + work(0, 610, 20, 0, 0.5, true, 1000) + crash(611));
    write("later", start("o", "") + work(0, 1500, 20, 0, 0.5, true, 1000) + crash(1501));
    write(
        "dmesg",
        "[Mon Mar  2 23:39:58 2026] NVRM: Xid (PCI:0000:05:00): 79, pid=812, name=python3, GPU has fallen off the bus.\n");

    JsonNode groups = json().path("groups");
    assertEquals(1, groups.size(), groups::toString);
    assertEquals("gpu2", groups.at("/0/shared/host").asText());
    assertEquals(2, groups.at("/0/incidents").size());
    assertEquals(2 * (20 + 1), groups.at("/0/requests_affected").asInt());
    assertTrue(
        groups
            .at("/0/summary")
            .asText()
            .endsWith("kernel logged Xid 79 (the GPU fell off the bus: reboot the machine)"),
        groups::toString);
  }

  @Test
  void aCrashSoonAfterANewVersionNamesItAlthoughThePodHasANewName() throws IOException {
    String vllm =
        "INFO 03-02 %s [core.py:116] Initializing a V1 LLM engine (v%s) with config: model='/m', served_model_name=m, enable_prefix_caching=True\n";
    write("old", vllm.formatted("20:00:00", "0.11.0"));
    write(
        "new",
        vllm.formatted("21:00:00", "0.12.0")
            + "ERROR 03-02 21:02:00 [core.py:1138] EngineCore encountered a fatal error.\n");
    JsonNode group = json().at("/groups/0");
    assertEquals("0.12.0", group.at("/shared/version").asText());
    assertTrue(
        group.path("summary").asText().endsWith("began 2 min after 0.11.0 became 0.12.0"),
        group::toString);
  }

  @Test
  void usageIsSplitByDayAndPricedAndANameStaysTextInASpreadsheet() throws IOException {
    write("a", start("=1+1", "") + work(0, 3600, 20, 0, 0.5, true, 1000));
    Path config =
        Files.writeString(
            folder.resolve("prices.yml"),
            "objectives: [{cost-per-hour: 3.6, availability: 99.9%}]");

    JsonNode days = json("--config", config).at("/models/0/days");
    assertEquals(List.of("2026-03-02", "2026-03-03"), days.findValuesAsText("date"));
    for (JsonNode day : days) {
      assertEquals(1_800_000, day.path("generated_tokens").asDouble(), 5000);
      assertEquals(1, day.path("cost_per_million_tokens").asDouble(), 0.02);
      assertEquals(1, day.path("availability").asDouble());
      assertTrue(day.path("estimated").asBoolean());
    }
    List<String> csv = report("--format=csv").lines().toList();
    assertTrue(csv.get(0).startsWith("model,date,requests,"), csv::toString);
    assertTrue(csv.get(1).matches("\"?'=1\\+1\"?,\"?2026-03-02.*"), csv::toString);
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "9, 0"})
  void aRequestIsEndlessOnlyIfNoOtherPromptCameMeanwhile(int promptTps, int lines)
      throws IOException {
    write(
        "a",
        IntStream.range(0, 120)
            .mapToObj(
                i ->
                    String.format(
                        Locale.ROOT,
                        "INFO 03-02 08:%02d:%02d [loggers.py:271] Engine 000: Avg prompt throughput: %d.0 tokens/s, Avg generation throughput: 50.0 tokens/s, Running: 1 reqs, Waiting: 0 reqs, GPU KV cache usage: 30.0%%\n",
                        i / 6,
                        i % 6 * 10,
                        promptTps))
            .collect(Collectors.joining()));
    assertEquals(
        lines, advice().stream().filter(advice -> advice.startsWith("endless_request")).count());
  }
}
