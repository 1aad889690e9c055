package tokentail.cli;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * This build beside a build of each release, on one Kafka. The data dir is made afresh each time,
 * since Kafka would expire the events of a committed one.
 */
@Tag("slow")
@ParameterizedClass
@ValueSource(strings = {"0847a7b", "48f71bf"})
class UpgradeTest {

  private static final Function<Object[], Tokentail> CURRENT = Tokentail::start;
  private static final Path SAMPLES = Project.root().resolve("examples/logs");

  @TempDir Path logs;
  @TempDir Path data;

  private final Function<Object[], Tokentail> release;

  UpgradeTest(String commit) {
    release = args -> Tokentail.released(commit, args);
  }

  @Test
  void aReleasedDataDirCarriesOnAsIfNothingHadChanged(@TempDir Path otherData) throws Exception {
    appendHalf(0);
    NumberedLog numbered = new NumberedLog(logs.resolve("numbered.log")).append(10);
    try (Tokentail released = run(release, data)) {
      awaitAll(released, 9);
      released.stop().succeeded();
    }
    Files.move(logs.resolve("sglang.log"), logs.resolve("sglang.log.1"));
    appendHalf(1);
    numbered.append(10);

    Map<String, String> upgraded;
    try (Tokentail current = run(CURRENT, data)) {
      upgraded = statesAndCounters(awaitAll(current, 19));
      assertTrue(Page.sum(current.metrics(), "llm_generation_tokens_total", "\"sglang\"") > 0);
      assertFalse(current.stop().succeeded().err().contains("warning"), current::err);
    }
    try (Tokentail unbroken = run(release, otherData)) {
      statesAndCounters(awaitAll(unbroken, 19))
          .forEach((series, value) -> assertCarriedOn(series, value, upgraded.get(series)));
      unbroken.stop().succeeded();
    }
    assertEquals(events(otherData), events(data));
  }

  @Test
  void eitherAgentWorksWithEitherExporterThroughAnUpgradeAndBack() throws Exception {
    String kafka = TestBroker.shared().bootstrapServers();
    String topic = TestBroker.shared().newTopic();
    Object[] ingest = {
      "ingest", logs, "--bootstrap-servers", kafka, "--topic", topic, "--partitions", 1
    };
    Object[] export = {
      "export",
      "--listen",
      "127.0.0.1:0",
      "--bootstrap-servers",
      kafka,
      "--topic",
      topic,
      "--partitions",
      1
    };
    NumberedLog numbered = new NumberedLog(logs.resolve("numbered.log"));
    String access =
        "[2026-03-02 10:00:00] INFO:     127.0.0.1:5000 - \"POST /generate HTTP/1.1\" 200 OK\n";
    int round = 0;
    for (var agentAndExporter :
        List.of(List.of(release, CURRENT), List.of(CURRENT, release), List.of(release, CURRENT))) {
      round++;
      numbered.append(10);
      Files.writeString(logs.resolve("access.log"), access, CREATE, APPEND);
      try (Tokentail agent = agentAndExporter.get(0).apply(ingest);
          Tokentail exporter = agentAndExporter.get(1).apply(export)) {
        Page.await(exporter, 10 * round - 1, "llm_used_tokens", "\"numbered\"");
        String page = Page.await(exporter, round, "llm_http_requests_total");
        assertEquals(0, Page.sum(page, "tokentail_exporter_skipped_records_total"));
        String said = agent.stop().succeeded().err() + exporter.stop().succeeded().err();
        assertFalse(said.contains("warning"), said);
      }
    }
    try (Committed committed = new Committed(kafka, topic)) {
      committed.assertHolds(numbered);
    }
  }

  private Tokentail run(Function<Object[], Tokentail> build, Path dataDir) {
    return build.apply(
        new Object[] {
          "run",
          logs,
          "--data-dir",
          dataDir,
          "--listen",
          "127.0.0.1:0",
          "--idle-after",
          "1h",
          "--timezone",
          "UTC"
        });
  }

  /** Appends the first or the second half of the lines of each sample. */
  private void appendHalf(int half) throws IOException {
    try (Stream<Path> samples = Files.list(SAMPLES)) {
      for (Path sample : samples.toList()) {
        List<String> lines = Files.readAllLines(sample);
        int middle = (lines.size() + 1) / 2;
        Files.write(
            logs.resolve(sample.getFileName()),
            half == 0 ? lines.subList(0, middle) : lines.subList(middle, lines.size()),
            CREATE,
            APPEND);
      }
    }
  }

  /** The page once all that the agent has to send has reached it. A heartbeat comes after that. */
  private static String awaitAll(Tokentail run, int lastNumber) {
    Page.await(run, lastNumber, "llm_used_tokens", "\"numbered\"");
    String first = Page.await(run, 0, "tokentail_ingest_lag_bytes");
    double seen = Page.sum(first, "tokentail_exporter_events_total");
    return Await.until(
        "a later record",
        run::metrics,
        page ->
            Page.sum(page, "tokentail_exporter_events_total") > seen
                && Page.sum(page, "tokentail_agent_lag_bytes") == 0);
  }

  /** The releases' estimate of SGLang's generated tokens is a little lower than today's. */
  private static void assertCarriedOn(String series, String released, String upgraded) {
    double tolerance = series.matches("llm_generation_tokens_total.*sglang.*") ? 0.005 : 0;
    assertNotNull(upgraded, series);
    assertEquals(
        Double.parseDouble(released),
        Double.parseDouble(upgraded),
        tolerance * Double.parseDouble(released),
        series);
  }

  private static Map<String, String> statesAndCounters(String page) {
    Map<String, String> samples = new TreeMap<>();
    page.lines()
        .filter(line -> line.matches("llm_(server_state|\\w+_(total|count|sum|bucket))\\{.*"))
        .forEach(
            line ->
                samples.put(
                    line.substring(0, line.lastIndexOf(' ')).replace(",}", "}"),
                    line.substring(line.lastIndexOf(' '))));
    return samples;
  }

  /** Each server's events in order, by their type and place. */
  private static Map<String, List<String>> events(Path dataDir) throws IOException {
    Map<String, List<String>> events = new TreeMap<>();
    for (String line :
        Tokentail.run("replay", "--data-dir", dataDir).succeeded().out().lines().toList()) {
      var event = new ObjectMapper().readTree(line);
      events
          .computeIfAbsent(event.get("server").asText(), server -> new ArrayList<>())
          .add(event.get("type") + " " + event.get("model") + " " + event.get("offset"));
    }
    return events;
  }
}
