package tokentail.cli.deploy;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.cli.deploy.LogFiles.decodeLine;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;

/** One visit to the page in Chromium, while a fleet of real log files grows behind it. */
@Tag("slow")
class StatusPageTest {
  private static final String HOSTILE = "<img src=x onerror=alert(1)>&amp;\"'";
  private static final String ROWS = "#servers tbody tr";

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
      explainsWhyItIsEmpty(browser);
      showsHostileNamesAsText(browser, logs);
      putsTheWorstOfAThousandFirst(browser, logs);
      filtersTheWholeFleet(browser);

      run.kill();
      browser.awaitTexts("#notice", notice -> notice.toString().contains("does not answer"));
    }
  }

  private static void explainsWhyItIsEmpty(Browser browser) throws Exception {
    browser.awaitTexts("#empty", text -> text.toString().contains("An agent is running"));
    assertEquals(List.of("up gpu-1 0 B 0 B"), browser.texts("#agents tbody tr"));
  }

  private static void showsHostileNamesAsText(Browser browser, Path logs) throws Exception {
    LogFiles.write(logs.resolve(HOSTILE + ".log"), decodeLine(12));
    LogFiles.write(
        logs.resolve("speed.jsonl"),
        "{\"tag\": \"<script>alert(1)</script>\", \"pp_tps\": 900, \"tg_tps\": 75.5}\n");

    String server = browser.awaitTexts(ROWS, rows -> rows.size() == 1).get(0);
    assertTrue(server.startsWith("serving " + HOSTILE + " gpu-1 – sglang 12 0 25% – 640"), server);
    assertEquals(
        List.of("<script>alert(1)</script> pp_tg speed gpu-1 – – 900 75.5 – – – 1"),
        browser.awaitTexts("#benchmarks tbody tr", rows -> !rows.isEmpty()));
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
        rows.get(0).matches("crashed oom Crashed at ..:.. UTC: out of memory node950 .*"),
        rows.get(0));

    browser.click("#servers .more button");
    browser.awaitTexts("#servers .more span", List.of("Showing 200 of 1,000.")::equals);
  }

  private static void filtersTheWholeFleet(Browser browser) throws Exception {
    browser.type("#filter", "NODE77 serving");
    browser.awaitTexts(ROWS, rows -> rows.size() == 10 && rows.get(9).contains("node779"));

    browser.click("#counts button");
    browser.awaitTexts(ROWS, rows -> rows.size() == 1 && rows.get(0).contains("node950"));

    browser.type("#filter", "100% & more");
    browser.awaitTexts("#empty", List.of("No server or result matches the filter.")::equals);
  }
}
