package tokentail.cli.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;
import tokentail.exporter.prometheus.Metric;

/** The real program, from two log files to a real Prometheus. */
@Tag("slow")
class ReplayCommandTest {
  private static final Instant START = Instant.parse("2024-03-02T00:00:00Z");
  private static final String END = "2024-03-02T03:00:00Z";
  private static final String TOPIC = TestBroker.shared().newTopic();

  @TempDir static Path logs;
  @TempDir Path folder;

  /** Three hours of a line every 10 s, whose running requests are 1 + the minute it is stamped. */
  @BeforeAll
  static void ingest() throws IOException {
    StringBuilder log = new StringBuilder();
    for (int second = 0; second <= 3 * 3600; second += 10) {
      String stamp = START.plusSeconds(second).toString().replace('T', ' ').replace("Z", "");
      log.append("[" + stamp + " TP0] Decode batch. #running-req: " + (1 + second / 60))
          .append(
              ", #token: 900, token usage: 0.25, gen throughput (token/s): 80.50, #queue-req: 0\n");
    }
    Files.writeString(logs.resolve("a.log"), log);
    Files.writeString(logs.resolve("b.log"), "A second server\n" + log);
    Tokentail.run(args("ingest", "--once", logs, "--timezone", "UTC")).succeeded();
  }

  @Test
  void printsTheEventsThatParseGives() {
    String parsed = Tokentail.inProcess("parse", logs, "--timezone", "UTC").succeeded().out();
    String replayed = Tokentail.run(args("replay")).succeeded().out();

    assertEquals(2 * 1081, replayed.lines().count());
    assertEquals(comparable(parsed), comparable(replayed));
  }

  @Test
  void backfillsPrometheusWithEverySample() throws Exception {
    Path file = folder.resolve("history.om");
    Tokentail.run(
            args("replay", "--format", "openmetrics", "--output", file, "--label", "cluster=a"))
        .succeeded();
    LocalPrometheus.promtool(
        "", "tsdb", "create-blocks-from", "openmetrics", file, folder.resolve("data"));

    try (var prometheus = new LocalPrometheus(folder, "")) {
      assertHoldsTheLogs(prometheus);
      long written =
          Files.readAllLines(file).stream().filter(line -> !line.startsWith("#")).count();
      assertEquals(written, storedSamples(prometheus));
    }
  }

  @Test
  void remoteWriteFillsAnEmptyPrometheusAndNamesTheCureWhenSamplesAreTooOld() throws Exception {
    try (var prometheus = new LocalPrometheus(folder, "")) {
      String url = prometheus.url + "/api/v1/write";
      String said =
          Tokentail.run(args("replay", "--remote-write", url, "--label", "cluster=a"))
              .succeeded()
              .err();

      assertHoldsTheLogs(prometheus);
      assertTrue(said.contains("Sent " + storedSamples(prometheus) + " samples"), said);

      Tokentail.Result again =
          Tokentail.run(args("replay", "--remote-write", url, "--label", "cluster=b"));
      assertEquals(1, again.status());
      assertTrue(again.err().contains("out_of_order_time_window"), again.err());
    }
  }

  @Test
  void playsHistoryToItsEnd() throws Exception {
    try (var replay =
        Tokentail.start(
            args(
                "replay",
                "--serve",
                "--speed",
                7200,
                "--listen",
                "127.0.0.1:0",
                "--server",
                "a"))) {
      Await.until(
          "the last line", () -> Page.of(replay.metrics()).sum("llm_running_requests") == 181);

      assertEquals(200, replay.get("/readyz").statusCode());
      String page = replay.get("/status.json").body();
      assertTrue(page.contains("\"last_event_age_seconds\":0"), page);
      replay.stop().succeeded();
    }
  }

  @Test
  void saysWhenARangeIsEmptyOrPastRetention() {
    Tokentail.Result result =
        Tokentail.run(args("replay", "--from", "2020-01-01", "--to", "2020-01-02 08:00"))
            .succeeded();

    assertEquals("", result.out());
    assertTrue(result.err().contains("older than the retention"), result.err());
    assertTrue(
        result.err().contains("no events in this range, though there are some from " + START),
        result.err());
  }

  @Test
  void oldLogsThatWereJustLoadedNeedNoWarning() {
    Tokentail.Result result =
        Tokentail.run(args("replay", "--from", START, "--output", "/dev/stdout")).succeeded();

    assertEquals(2 * 1081, result.out().lines().count());
    assertFalse(result.err().contains("warning"), result.err());
  }

  @Test
  void aSignalLeavesAnEarlierOutputAsItWas() throws IOException {
    Path file = Files.writeString(folder.resolve("history.om"), "earlier");
    try (var replay =
        Tokentail.start(
            args("replay", "--format", "openmetrics", "--step", "10ms", "--output", file))) {
      Await.until("the draft", () -> folder.toFile().list().length == 2);
      assertNotEquals(0, replay.stop().status());
    }

    assertEquals("earlier", Files.readString(file));
    assertEquals(List.of("history.om"), List.of(folder.toFile().list()));
  }

  @Test
  void refusesWrongUsageInOneLine() {
    for (List<String> wrong :
        List.of(
            List.of("--from", "yesterday"),
            List.of("--from", "1h", "--to", "2h"),
            List.of("--label", "host=x"))) {
      Tokentail.Result result = Tokentail.run(args("replay", wrong.toArray()));

      assertEquals(2, result.status(), result.err());
      assertEquals(1, result.err().lines().count(), result.err());
      assertTrue(result.err().contains(wrong.get(0)), result.err());
      assertFalse(result.err().contains("Exception"), result.err());
    }
  }

  private static void assertHoldsTheLogs(LocalPrometheus prometheus) throws IOException {
    assertEquals(
        8,
        prometheus.query("llm_running_requests{server='a',cluster='a'}", "2024-03-02T00:07:00Z"));
    assertEquals(151, prometheus.query("llm_running_requests{server='b'}", "2024-03-02T02:30:15Z"));
    assertEquals(80.5, prometheus.query("llm_generation_tokens_per_second{server='b'}", END));
    assertEquals(
        80.5, prometheus.query("rate(llm_generation_tokens_total{server='b'}[1h])", END), 0.5);
  }

  private static long storedSamples(LocalPrometheus prometheus) throws IOException {
    long samples = 0;
    for (Metric metric : Metric.values()) {
      samples +=
          (long)
              prometheus.query("sum(count_over_time(" + metric.text() + "[4h])) or vector(0)", END);
    }
    return samples;
  }

  /** The events in sorted order, less what tells when and how they were read. */
  private static List<String> comparable(String events) {
    return events
        .replaceAll(",\"observed_at\":\"[^\"]+\"|,\"backfill\":true", "")
        .lines()
        .sorted()
        .toList();
  }

  private static Object[] args(String command, Object... more) {
    return Stream.concat(
            Stream.of(
                command,
                "--bootstrap-servers",
                TestBroker.shared().bootstrapServers(),
                "--topic",
                TOPIC),
            Stream.of(more))
        .toArray();
  }
}
