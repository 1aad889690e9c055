package tokentail.cli.deploy;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.cli.deploy.LogFiles.decodeLine;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;
import tokentail.cli.demo.DemoFleet;

/** One visit to the page in Chromium, while a fleet of real log files grows behind it. */
@Tag("slow")
class StatusPageTest {
  private static final String HOSTILE = "<img src=x onerror=alert(1)>&amp;\"'";
  private static final String ROWS = "#servers tbody tr";

  private static final String PLOTTED_FROM = "document.querySelector('#plots').dataset.from";

  @TempDir Path folder;

  @Test
  void followsAFleetFromNoServerToAThousand() throws Exception {
    Path logs = Files.createDirectory(folder.resolve("logs"));
    try (Browser browser = new Browser(folder);
        Tokentail run =
            Tokentail.start(
                "run",
                logs,
                "--bootstrap-servers=" + TestBroker.shared().bootstrapServers(),
                "--topic=" + TestBroker.shared().newTopic(),
                "--host-name=gpu-1",
                "--idle-after=1h",
                "--listen=127.0.0.1:0")) {
      browser.open(run.url());
      explainsWhyItIsEmpty(browser, logs);
      showsHostileNamesAsText(browser, logs);
      putsTheWorstOfAThousandFirst(browser, logs);
      keepsSelectionAndFocusWhileItChanges(browser, logs);
      sortsAndFiltersTheWholeFleet(browser);
      showsFiguresOnAPhone(browser);

      run.kill();
      browser.awaitTexts(
          "#notice",
          notice -> notice.toString().matches(".*does not answer.* from ..:..:.. UTC.*"));
      assertFalse(browser.texts(ROWS).isEmpty());
      browser.evaluate("scrollTo(0, 5000)");
      assertEquals(
          0,
          browser
              .evaluate("document.querySelector('#notice').getBoundingClientRect().top")
              .asInt());
    }
  }

  @Test
  void aServersAddressShowsItsHoursAndIncidentsAfterARestart() throws Exception {
    Path logs = Files.createDirectory(folder.resolve("logs"));
    ZonedDateTime start = ZonedDateTime.now(ZoneId.systemDefault()).minusMinutes(20);
    new DemoFleet(logs, start, Duration.ofMinutes(10)).advanceTo(Instant.now());
    Object[] command = {
      "run",
      logs.resolve("chat-2.log"),
      "--data-dir",
      folder.resolve("data"),
      "--listen=127.0.0.1:0"
    };
    try (Browser browser = new Browser(folder)) {
      String address;
      String from;
      try (Tokentail first = Tokentail.start(command)) {
        browser.open(first.url());
        browser.awaitTexts(
            "#incidents tbody tr", rows -> rows.toString().matches(".slow chat-2 .* \\d+ min."));
        browser.click("#servers tbody a");
        browser.awaitTexts("#plots .u-title", titles -> titles.size() == 4);
        address = browser.evaluate("location.hash").asText();
        from = browser.evaluate(PLOTTED_FROM).asText();
        first.stop().succeeded();
      }
      try (Tokentail second = Tokentail.start(command)) {
        browser.open(second.url() + "/" + address);
        browser.awaitTexts("#incidents .badge", List.of("slow")::equals);
        assertEquals(from, browser.evaluate(PLOTTED_FROM).asText());
      }
    }
  }

  private static void explainsWhyItIsEmpty(Browser browser, Path logs) throws Exception {
    browser.awaitTexts(
        "#empty", text -> text.toString().contains("logs gives nothing: no file is there"));
    assertEquals(List.of("up gpu-1 0 B 0 B"), browser.texts("#agents tbody tr"));
    LogFiles.write(logs.resolve("notes.txt"), "nothing that a server would say\n");
    browser.awaitTexts("#empty", text -> text.toString().contains("not in a known format"));
  }

  private static void showsHostileNamesAsText(Browser browser, Path logs) throws Exception {
    LogFiles.write(logs.resolve(HOSTILE + ".log"), decodeLine(12));
    LogFiles.write(
        logs.resolve("speed.jsonl"),
        "{\"tag\": \"<script>alert(1)</script>\", \"pp_tps\": 900, \"tg_tps\": 75.5}\n");

    String server = browser.awaitTexts(ROWS, rows -> rows.size() == 1).get(0);
    assertTrue(server.startsWith("serving " + HOSTILE + " gpu-1 – sglang 12 0 25% – 640"), server);
    assertEquals(
        List.of("<script>alert(1)</script> 1 900 75.5"),
        browser.awaitTexts("#results tbody tr", rows -> !rows.isEmpty()));
    assertEquals(List.of(), browser.texts("main img"));
    browser.awaitTexts("#servers path.line[d^=M]", plots -> plots.size() == 1);
  }

  private static void putsTheWorstOfAThousandFirst(Browser browser, Path logs) throws Exception {
    for (int i = 1; i < 1000; i++) {
      LogFiles.write(logs.resolve("node%03d.log".formatted(i)), decodeLine(i));
    }
    Files.writeString(
        logs.resolve("node950.log"),
        "Scheduler hit an exception: Traceback\ntorch.OutOfMemoryError: CUDA out of memory.\n",
        APPEND);

    browser.awaitTexts("#counts button", List.of("1 crashed", "999 serving")::equals);
    List<String> rows = browser.texts(ROWS);
    assertEquals(100, rows.size());
    assertTrue(
        rows.get(0).matches("crashed Crashed at ..:.. UTC: out of memory node950 .*"), rows.get(0));

    browser.click("#servers .more button");
    browser.awaitTexts("#servers .more span", List.of("Showing 200 of 1,000.")::equals);
  }

  private static void keepsSelectionAndFocusWhileItChanges(Browser browser, Path logs)
      throws Exception {
    browser.evaluate(
        """
        getSelection().selectAllChildren(document.querySelector('#servers a[href$=node005]'));
        document.querySelector('[data-condition=serving]').focus()""");
    Files.writeString(
        logs.resolve("node950.log"),
        "The server is fired up and ready to roll!\n" + decodeLine(3),
        APPEND);
    browser.awaitTexts("#counts button", List.of("1,000 serving")::equals);
    Files.writeString(
        logs.resolve("node950.log"), "Fatal Python error: Segmentation fault\n", APPEND);

    browser.awaitTexts(ROWS, rows -> rows.get(0).contains("a segmentation fault"));
    assertEquals("node005", browser.evaluate("getSelection().toString()").asText());
    assertEquals("999 serving", browser.evaluate("document.activeElement.innerText").asText());
  }

  private static void showsFiguresOnAPhone(Browser browser) throws Exception {
    browser.type("#filter", "node");
    browser.awaitTexts(ROWS, rows -> rows.size() > 10);
    browser.resize(390, 800);
    JsonNode box =
        browser.evaluate(
            "document.querySelector(`#servers td[data-title='Tokens/s']`).getBoundingClientRect().toJSON()");
    assertTrue(box.path("width").asInt() > 0 && box.path("right").asInt() <= 390, box.toString());
  }

  private static void sortsAndFiltersTheWholeFleet(Browser browser) throws Exception {
    browser.click("[data-sort=running]");
    browser.awaitTexts(ROWS, rows -> rows.get(0).contains("node999"));
    browser.click("[data-condition=crashed]");
    browser.awaitTexts(ROWS, rows -> rows.size() == 1 && rows.get(0).contains("node950"));
    browser.click("[data-condition=crashed]");

    browser.type("#filter", "NODE77 serving");
    browser.awaitTexts(ROWS, rows -> rows.size() == 10 && rows.get(0).contains("node779"));

    browser.type("#filter", "100% & more");
    browser.awaitTexts("#empty", List.of("No server or result matches the filter.")::equals);
  }
}
