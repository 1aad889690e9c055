package tokentail.cli.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Project;
import tokentail.cli.Tokentail;
import tokentail.cli.demo.DemoFleet;

@Tag("slow")
class CompareCommandTest {
  @TempDir Path folder;

  private Path results(String name, String tag, double... decodeTps) throws IOException {
    StringBuilder lines = new StringBuilder();
    for (double tps : decodeTps) {
      lines.append("{\"tag\": \"%s\", \"pp_tps\": 900, \"tg_tps\": %s}\n".formatted(tag, tps));
    }
    return LogFiles.write(folder.resolve(name), lines.toString());
  }

  @Test
  void gatesOnTheThresholdAndNeverPassesWithNothingCompared() throws IOException {
    Path base = results("base/a.jsonl", "main", 70, 71, 69).getParent();
    Path slower = results("slower.jsonl", "branch", 56, 57, 55);
    Path summary = folder.resolve("summary.md");

    assertEquals(3, Tokentail.inProcess("compare", base, slower, "--output", summary).status());
    assertTrue(
        Files.readString(summary)
            .contains("| **decode** | **70 tokens/s** | **56 tokens/s** | **-20%** |"));
    assertEquals(0, Tokentail.inProcess("compare", base, slower, "--threshold=25%").status());
    assertEquals(
        1,
        Tokentail.inProcess("compare", base, Project.root().resolve("examples/logs/requests.jsonl"))
            .status());
    assertEquals(1, Tokentail.inProcess("compare", base, folder.resolve("typo")).status());
    assertEquals(2, Tokentail.inProcess("compare", base).status());
  }

  @Test
  void thePagesShowVerdictsFindingsAndSweeps() throws Exception {
    String hostile = "<img src=x>";
    Path base = results("base.jsonl", hostile, 70, 71, 30, 69);
    Path comparison = folder.resolve("compare.html");
    Path report = folder.resolve("report.html");
    Path logs = Files.createDirectory(folder.resolve("logs"));
    ZonedDateTime now = ZonedDateTime.now(ZoneOffset.UTC);
    new DemoFleet(logs, now).advanceTo(now.toInstant());
    Tokentail.inProcess("compare", base, base, "--output", comparison).succeeded();
    Tokentail.inProcess("report", base, logs.resolve("bench-sweep.json"), "--output", report)
        .succeeded();

    try (Browser browser = new Browser(folder)) {
      browser.open(comparison.toUri().toString());
      browser.awaitTexts(".badge", List.of("within noise", "within noise")::equals);
      assertEquals(List.of("pp_tg, " + hostile), browser.texts("h2"));

      browser.open(report.toUri().toString());
      browser.awaitTexts(
          ".finding",
          findings -> findings.toString().contains("outlier among 69 to 71 (" + hostile));
      assertEquals(1, browser.texts(".sweeps canvas").size());
    }
  }
}
