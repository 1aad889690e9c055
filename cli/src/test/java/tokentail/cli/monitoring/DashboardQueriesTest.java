package tokentail.cli.monitoring;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.cli.Await;
import tokentail.cli.Programs;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;
import tokentail.cli.demo.DemoFleet;
import tokentail.cli.export.LocalPrometheus;

/**
 * Asks a real Prometheus what Grafana would. It holds a replay of the demo's fleet, which has no
 * {@code job} or {@code instance} label, and scrapes a running demo for the pipeline's own series.
 */
@Tag("slow")
class DashboardQueriesTest {
  /** Into the demo's second round of incidents, by when the servers have learnt their speed. */
  private static final Duration HISTORY = Duration.ofMinutes(51);

  private static final Pattern LABEL_VALUES = Pattern.compile("label_values\\((.+), (\\w+)\\)");

  /** A label that a table must not take for a number. */
  private static final String HOST = "--host-name=007";

  private static Instant start;
  private static Instant end;
  private static Tokentail demo;
  private static LocalPrometheus prometheus;

  @BeforeAll
  static void fillPrometheus(@TempDir Path folder) throws Exception {
    Programs.require("promtool");
    Programs.require("prometheus");
    TestBroker broker = TestBroker.shared();
    String kafka = "--bootstrap-servers=" + broker.bootstrapServers();
    demo =
        Tokentail.start("demo", kafka, "--topic", broker.newTopic(), "--listen=127.0.0.1:0", HOST);

    start = Instant.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofHours(4));
    end = start.plus(HISTORY);
    Path logs = Files.createDirectory(folder.resolve("logs"));
    new DemoFleet(logs, start.atZone(ZoneOffset.UTC)).advanceTo(end.plusSeconds(30));
    writeAwkwardResults(logs);
    writeNightlyResults(logs);
    writeAnUpgrade(logs);
    String topic = "--topic=" + broker.newTopic();
    Path history = folder.resolve("history.om");
    Tokentail.run("ingest", "--once", logs, kafka, topic, "--timezone=UTC", HOST).succeeded();
    Tokentail.run("replay", kafka, topic, "--format=openmetrics", "--output", history).succeeded();

    Tool.run(
        "promtool", "tsdb", "create-blocks-from", "openmetrics", history, folder.resolve("data"));

    String config =
        """
        rule_files: ['%s']
        scrape_configs:
          - job_name: tokentail
            scrape_interval: 1s
            static_configs: [{targets: ['%s']}]
        """
            .formatted(Shipped.file("alerts/rules.yml"), URI.create(demo.url()).getAuthority());
    prometheus = new LocalPrometheus(folder, config);
    String scraped = "count_over_time(tokentail_agent_up[1m]) > 2 and on () llm_server_info";
    Await.until(
        "a few scrapes",
        () -> !prometheus.ask("query", Map.of("query", scraped)).get("result").isEmpty());
  }

  /**
   * Results whose tags look like numbers, with and without a concurrency or a time to first token.
   */
  private static void writeAwkwardResults(Path logs) throws Exception {
    String run =
        """
        {"date": "%1$tY%1$tm%1$td-%1$tH%1$tM%1$tS", "backend": "openai", "model_id": "1.50", \
        "num_prompts": 200, "request_rate": "inf", "duration": 58.4, "completed": 200, \
        "request_throughput": 3.425, "output_throughput": 876.71, %2$s}
        """;
    var at = start.plusSeconds(600).atZone(ZoneOffset.UTC);
    Files.writeString(
        logs.resolve("unlimited.json"),
        run.formatted(at, "\"label\": \"20260302.1\", \"median_ttft_ms\": 355.0"));
    Files.writeString(
        logs.resolve("limited.json"),
        run.formatted(at, "\"label\": \"007\", \"max_concurrency\": 32"));
    Files.writeString(
        logs.resolve("unlimited-requests.jsonl"),
        """
        {"timestamp": "%s", "model": "1.50", "tag": "1e3", "prompt_tokens": 617, \
        "completion_tokens": 359, "ttft_s": 0.105, "total_s": 8.677, "error": null}
        """
            .formatted(at.toInstant()));
  }

  /** Five files with a run each, of which the last is halved, and a sixth with another workload. */
  private static void writeNightlyResults(Path logs) throws Exception {
    String run =
        """
        {"date": "%1$tY%1$tm%1$td-%1$tH%1$tM%1$tS", "backend": "openai", "model_id": "nightly", \
        "num_prompts": 200, "request_rate": "inf", "duration": 58.4, "completed": 200, \
        "request_throughput": 3.425, "output_throughput": %2$d, "total_input_tokens": %3$d, \
        "total_output_tokens": 51200, "random_input_len": %4$d, "random_output_len": 256}
        """;
    int[] rates = {880, 870, 890, 880, 440, 200};
    for (int i = 0; i < rates.length; i++) {
      int prompt = i < 5 ? 1024 : 8192;
      var at = start.plusSeconds(300L * (i + 1)).atZone(ZoneOffset.UTC);
      Files.writeString(
          logs.resolve("night-" + (i + 1) + ".json"),
          run.formatted(at, rates[i], 200 * prompt, prompt));
    }
  }

  private static void writeAnUpgrade(Path logs) throws Exception {
    String launch =
        """
    INFO %1$tm-%1$td %1$tT [core.py:116] Initializing a V1 LLM engine (v%2$s) with config: model='/m', served_model_name=upgraded
    INFO:     Application startup complete.
    """;
    var at = start.plusSeconds(600).atZone(ZoneOffset.UTC);
    Files.writeString(
        logs.resolve("upgraded.log"),
        launch.formatted(at, "0.11.0") + launch.formatted(at.plusMinutes(10), "0.12.0"));
  }

  @AfterAll
  static void stop() {
    if (prometheus != null) {
      prometheus.close();
    }
    if (demo != null) {
      demo.stop();
      demo.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"fleet", "server", "benchmarks"})
  void everyQueryHasAResultOnReplayedHistory(String name) throws Exception {
    new View(name, start, end, 15).assertEveryQueryHasAResult();
  }

  @Test
  void everyPipelineQueryHasAResultOnScrapedSeries() throws Exception {
    Instant now = Instant.now();
    new View("pipeline", now.minusSeconds(60), now, 1).assertEveryQueryHasAResult();
  }

  @Test
  void grafanaShowsEveryTableAsItsQueriesAnswered(@TempDir Path scratch) throws Exception {
    Instant now = Instant.now();
    List<ShownTable.Query> queries =
        new ArrayList<>(new View("benchmarks", start, end, 15).tables());
    queries.addAll(new View("fleet", start, end, 15).tables());
    queries.addAll(new View("server", start, end, 15).tables());
    queries.addAll(new View("pipeline", now.minusSeconds(60), now, 1).tables());
    // With one file selected, some of a table's queries have no result, and others lack a label.
    for (String file : List.of("limited", "unlimited")) {
      View one = new View("benchmarks", start, end, 15);
      one.variables.put("$server", file);
      queries.add(one.tables().get(0));
    }
    List<ShownTable> tables = ShownTable.show(queries, scratch);

    assertAll(tables.stream().map(table -> table::assertFaithful));
    JsonNode run =
        tables
            .get(0)
            .rows()
            .valueStream()
            .filter(row -> row.get("server").asText().equals("unlimited"))
            .findFirst()
            .orElseThrow();
    assertEquals(
        List.of("20260302.1", "", "1", "876.7 tok/s", "355 ms"),
        Stream.of("tag", "concurrency", "Runs", "Output", "TTFT")
            .map(column -> run.get(column).asText())
            .toList());
    assertTrue(tables.get(1).rows().findValuesAsText("tag").contains("1e3"));
  }

  @Test
  void theRateOverTimeFollowsTheNewestLikeRunFromFileToFile() throws Exception {
    View view = new View("benchmarks", end, end, 15);
    view.variables.put("$model", "nightly");
    JsonNode lines = view.result(view.panel("Generation rate over time").at("/targets/0"));
    assertEquals(List.of("night-5", "night-6"), lines.findValuesAsText("server"));
  }

  @Test
  void aPercentileOfOneRequestIsThatRequest() throws Exception {
    View view = new View("benchmarks", start, end, 15);
    view.variables.put("$server", "unlimited-requests");
    JsonNode p95 = view.result(view.panel("Requests in result files").at("/targets/2"));
    assertEquals(0.105, p95.at("/0/value/1").asDouble(), 1e-6);
  }

  @Test
  void theFleetTableSinglesOutTheSlowServerAndNotTheDrainingOne() throws Exception {
    View fleet = new View("fleet", start, end, 15);
    List<String> slow = new ArrayList<>();
    for (JsonNode row : fleet.result(fleet.panel("Servers").at("/targets/1"))) {
      if (row.at("/value/1").asDouble() < 0.7) {
        slow.add(row.at("/metric/server").asText());
      }
    }
    assertEquals(List.of("chat-2"), slow);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fleet", "server"})
  void openIncidentsAreListedWithTheirSentenceAndOnset(String name) throws Exception {
    View view = new View(name, start, end, 15);
    List<String> open = new ArrayList<>();
    for (JsonNode row : view.result(view.panel("Open incidents").at("/targets/0"))) {
      open.add(row.at("/metric/server").asText() + " " + row.at("/metric/kind").asText());
      Instant onset = Instant.ofEpochMilli((long) row.at("/value/1").asDouble());
      String minute = "%tR".formatted(onset.atZone(ZoneOffset.UTC));
      assertTrue(row.at("/metric/summary").asText().contains(minute), row::toString);
    }
    assertTrue(open.containsAll(List.of("chat-2 slow", "code-2 stalled")), open::toString);
  }

  @Test
  void theCrashIsMarkedOncePerRound() throws Exception {
    View server = new View("server", start, end, 15);
    JsonNode marks = server.result(server.dashboard.at("/annotations/list/0"));
    assertEquals(List.of("search-2"), marks.findValuesAsText("server"));
    assertEquals(2, marks.at("/0/values").size());
  }

  @Test
  void aBacktestFindsTheDemosIncidentsAndNothingElse() throws Exception {
    String report =
        Tool.run("python3", Shipped.file("alerts/backtest.py"), prometheus.url, start, end);
    List<String> fired =
        Pattern.compile("(Llm\\w+) \\{.*\"server\": \"(.+?)\"")
            .matcher(report)
            .results()
            .map(alert -> alert.group(2) + " " + alert.group(1))
            .distinct()
            .sorted()
            .toList();
    assertEquals(
        List.of(
            "agent-1 LlmServerOverloaded",
            "chat-2 LlmThroughputDrop",
            "chat-3 LlmServerSlowerThanPeers",
            "code-2 LlmServerStalled",
            "night-5 LlmBenchmarkRegression",
            "search-1 LlmKvCacheSaturated",
            "search-2 LlmServerCrashed"),
        fired,
        report);
  }

  /** A dashboard over a time range, with every value of every variable selected. */
  private static final class View {
    private final JsonNode dashboard;
    private final Map<String, Object> range;
    private final Map<String, String> variables = new HashMap<>();

    View(String name, Instant from, Instant to, int stepSeconds) throws Exception {
      dashboard = Shipped.JSON.readTree(Shipped.file("dashboards/" + name + ".json").toFile());
      range = Map.of("start", from, "end", to, "time", to, "step", stepSeconds);
      variables.put("$__interval", stepSeconds + "s");
      variables.put("$__rate_interval", "1m");
      variables.put("$__range", Duration.between(from, to).toSeconds() + "s");
      for (JsonNode variable : dashboard.at("/templating/list")) {
        if (variable.get("type").asText().equals("query")) {
          variables.put("$" + variable.get("name").asText(), selectAll(variable));
        }
      }
    }

    JsonNode panel(String title) {
      return dashboard
          .get("panels")
          .valueStream()
          .filter(panel -> panel.get("title").asText().equals(title))
          .findFirst()
          .orElseThrow();
    }

    List<ShownTable.Query> tables() throws Exception {
      List<ShownTable.Query> tables = new ArrayList<>();
      for (JsonNode panel : dashboard.get("panels")) {
        if (panel.get("type").asText().equals("table")) {
          Map<String, JsonNode> results = new TreeMap<>();
          for (JsonNode target : panel.get("targets")) {
            results.put(target.get("refId").asText(), result(target));
          }
          tables.add(new ShownTable.Query(panel, results));
        }
      }
      return tables;
    }

    private String selectAll(JsonNode variable) throws Exception {
      Matcher query = LABEL_VALUES.matcher(variable.get("query").asText());
      assertTrue(query.matches(), variable::toString);
      List<String> values = new ArrayList<>();
      ask("label/" + query.group(2) + "/values", "match[]", query.group(1))
          .forEach(value -> values.add(value.asText()));
      assertFalse(values.isEmpty(), () -> "No values for " + variable);
      return variable.path("allValue").asText("(" + String.join("|", values) + ")");
    }

    void assertEveryQueryHasAResult() {
      List<Executable> checks = new ArrayList<>();
      for (JsonNode target : dashboard.findParents("expr")) {
        checks.add(() -> assertTrue(hasANumber(result(target)), () -> "No result for " + target));
      }
      assertFalse(checks.isEmpty());
      assertAll(checks);
    }

    private static boolean hasANumber(JsonNode result) {
      List<JsonNode> points = new ArrayList<>(result.findValues("value"));
      result.findValues("values").forEach(values -> values.forEach(points::add));
      return points.stream().anyMatch(point -> !point.get(1).asText().equals("NaN"));
    }

    JsonNode result(JsonNode target) throws Exception {
      String path = target.path("instant").asBoolean() ? "query" : "query_range";
      return ask(path, "query", target.get("expr").asText()).get("result");
    }

    private JsonNode ask(String path, String parameter, String promql) throws Exception {
      Map<String, Object> parameters = new HashMap<>(range);
      for (Map.Entry<String, String> variable : variables.entrySet()) {
        promql = promql.replace(variable.getKey(), variable.getValue());
      }
      parameters.put(parameter, promql);
      return prometheus.ask(path, parameters);
    }
  }
}
