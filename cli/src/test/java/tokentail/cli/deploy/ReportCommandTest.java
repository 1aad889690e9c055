package tokentail.cli.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;
import tokentail.cli.demo.DemoFleet;

/** Reports on 20 minutes of the demo's fleet, after 10 healthy ones. */
@Tag("slow")
class ReportCommandTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String HOSTILE = "<!--<script><img src=x onerror=alert(1)>&amp;'";
  private static final Object[] SAME = {"--timezone=UTC", "--host-name=gpu-1"};

  @TempDir static Path folder;
  private static Path logs;
  private static JsonNode report;

  @BeforeAll
  static void writeLogs() throws Exception {
    logs = Files.createDirectory(folder.resolve("logs"));
    ZonedDateTime start = ZonedDateTime.now(ZoneOffset.UTC).minusDays(2);
    new DemoFleet(logs, start, Duration.ofMinutes(10)).advanceTo(start.plusMinutes(20).toInstant());
    Files.copy(logs.resolve("docs-1.log"), logs.resolve(HOSTILE + ".log"));
    Files.writeString(logs.resolve("notes.txt"), "PLANTED: nothing that a server would say\n");
    report = JSON.readTree(report(logs, "--format=json").succeeded().out());
  }

  private static Tokentail.Result report(Object... args) {
    return Tokentail.inProcess(
        Stream.of(new Object[] {"report"}, SAME, args).flatMap(Stream::of).toArray());
  }

  private static List<String> incidents(JsonNode json, String... keys) {
    return json.path("incidents")
        .valueStream()
        .map(
            incident ->
                Stream.of(keys)
                    .map(key -> incident.path(key).asText())
                    .collect(Collectors.joining(" ")))
        .sorted()
        .toList();
  }

  @Test
  void findsTheIncidentsAndPointsAtTheirLines() throws Exception {
    assertEquals(
        List.of(
            "agent-1 overloaded",
            "chat-2 slow",
            "chat-3 slower_than_peers",
            "code-2 stalled",
            "search-1 cache_full",
            "search-2 crashed"),
        incidents(report, "server", "kind"));
    for (JsonNode incident : report.path("incidents")) {
      String before =
          Files.readString(Path.of(incident.path("file").asText()))
              .substring(0, incident.path("offset").asInt());
      assertEquals(before.lines().count() + 1, incident.path("line").asLong());
    }
  }

  @Test
  void anArchiveAndKafkaGiveTheSameIncidents() throws Exception {
    Path archive = folder.resolve("night.zip");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive));
        Stream<Path> files = Files.list(logs)) {
      for (Path file : files.toList()) {
        zip.putNextEntry(new ZipEntry("night/" + file.getFileName()));
        Files.copy(file, zip);
      }
    }
    String kafka = "--bootstrap-servers=" + TestBroker.shared().bootstrapServers();
    String topic = "--topic=" + TestBroker.shared().newTopic();
    Tokentail.run("ingest", "--once", logs, kafka, topic, SAME[0], SAME[1]).succeeded();

    String[] keys = {"server", "kind", "start", "end", "summary", "offset", "lost_tokens"};
    assertEquals(
        incidents(report, keys),
        incidents(JSON.readTree(report(archive, "--format=json").succeeded().out()), keys));
    assertEquals(
        incidents(report, keys),
        incidents(JSON.readTree(report(kafka, topic, "--format=json").succeeded().out()), keys));
  }

  @Test
  void failsOnTheKindsItIsToldToUnderTheObjectivesItIsGiven() throws Exception {
    Path log = logs.resolve("chat-2.log");
    Path config =
        Files.writeString(
            folder.resolve("lenient.yml"),
            "sources: [{paths: ['%s'], labels: {team: batch}}]\nobjectives: [{match: {team: batch}, ignore: [slow]}]"
                .formatted(logs));
    Tokentail.Result slow = report(log, "--fail-on=crashed,slow");

    assertEquals(3, slow.status(), slow.err());
    assertTrue(slow.out().startsWith("1 incident on 1 server: 1 slow.\n"), slow.out());
    assertEquals(0, report(log, "--fail-on=crashed").status());
    assertEquals(0, report(log, "--fail-on=any", "--config", config).status());
    assertEquals(2, report(log, "--fail-on=slwo").status());
  }

  @Test
  void saysWhyAPathGaveNothing() throws Exception {
    Path empty = Files.createDirectory(folder.resolve("empty"));
    Tokentail.Result result = report(empty, folder.resolve("typo"), logs.resolve("notes.txt"));

    assertEquals(1, result.status());
    for (String reason :
        List.of(
            "empty: no file is there",
            "typo: there is no such path",
            "notes.txt: it is not in a known format")) {
      assertTrue(result.out().contains(reason), result.out());
    }
  }

  @Test
  void thePageIsOneFileWithATimelineAndLinkedPlots() throws Exception {
    Path page = folder.resolve("report.html");
    report(logs, "--output", page).succeeded();
    assertFalse(Files.readString(page).contains("PLANTED"));

    try (Browser browser = new Browser(folder)) {
      browser.open(page.toUri().toString());
      browser.awaitTexts(
          "#timeline a[title]", names -> names.size() == 11 && names.contains(HOSTILE));
      assertEquals(6, browser.texts("#incidents tbody tr").size());
      assertEquals(List.of(), browser.texts("main img"));
      assertEquals(0, browser.evaluate("performance.getEntriesByType('resource').length").asInt());

      browser.click("#incidents a[href*='chat-2']");
      browser.awaitTexts("#plots .u-title", titles -> titles.size() == 4);
      assertEquals(3, browser.texts("#capacity tbody tr").size());
      zoomsInEveryWay(browser);
      redrawsInTheDarkAndForPrint(browser);
      returnsToTheSamePlace(browser);

      browser.resize(390, 800);
      Await.until(
          "a narrow page",
          () -> browser.evaluate("document.documentElement.scrollWidth").asInt(),
          width -> width <= 390);
    }
  }

  private static void zoomsInEveryWay(Browser browser) throws Exception {
    String range = "JSON.stringify(document.querySelector('#plots').dataset)";
    JsonNode whole = browser.evaluate(range);
    browser.click("#incidents a[href*='?from=']");
    JsonNode linked =
        Await.until("a zoom", () -> browser.evaluate(range), shown -> !shown.equals(whole));
    browser.drag("#plots .u-over");
    JsonNode dragged =
        Await.until("a drag", () -> browser.evaluate(range), shown -> !shown.equals(linked));
    browser.swipe("#plots .u-over");
    JsonNode swiped =
        Await.until("a swipe", () -> browser.evaluate(range), shown -> !shown.equals(dragged));
    browser.evaluate("location.reload()");
    Await.until("the same zoom", () -> browser.evaluate(range), swiped::equals);
    browser.click("button[data-zoom=All]");
    assertEquals(whole, browser.evaluate(range));
  }

  private static void redrawsInTheDarkAndForPrint(Browser browser) throws Exception {
    String picture = "document.querySelector('#plots canvas').toDataURL()";
    JsonNode light = browser.evaluate(picture);
    browser.darken();
    Await.until("dark plots", () -> browser.evaluate(picture), drawn -> !drawn.equals(light));
    browser.evaluate("dispatchEvent(new Event('beforeprint'))");
    assertEquals(
        "rgb(27, 33, 41)", browser.evaluate("getComputedStyle(document.body).color").asText());
    assertEquals(
        680, browser.evaluate("document.querySelector('#plots .u-wrap').clientWidth").asInt());
    browser.evaluate("dispatchEvent(new Event('afterprint'))");
  }

  private static void returnsToTheSamePlace(Browser browser) throws Exception {
    browser.click("h1 a");
    browser.awaitTexts("#servers tbody tr", rows -> rows.size() == 11);
    browser.click("[data-sort=tokens]");
    List<String> order = browser.texts("#servers tbody tr");
    browser.evaluate("scrollTo(0, 400)");
    browser.click("#servers tbody a");
    browser.awaitTexts("#name", names -> !names.isEmpty());
    browser.evaluate("history.back()");
    browser.awaitTexts("#servers tbody tr", order::equals);
    Await.until("the same place", () -> browser.evaluate("scrollY").asInt(), y -> y == 400);
    browser.click("#servers tbody a");
    browser.awaitTexts("#name", names -> !names.isEmpty());
  }
}
