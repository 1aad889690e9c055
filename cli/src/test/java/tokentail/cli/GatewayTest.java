package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the detector makes of logs in the user's own formats. */
@Tag("slow")
class GatewayTest {
  private static final int SECONDS = 3600;

  @TempDir Path folder;
  private final long start = Instant.now().getEpochSecond() - SECONDS;

  @Test
  void failuresAndLateTokensAlertThoughSpreadOverManyTenants() throws Exception {
    write("failing.log", 1, i -> request(i, i % 2 == 0 ? 200 : 502, 0.2, 2));
    write("late.log", 1, i -> request(i, 200, 90, 95));
    // The traffic moves to an upstream of a fifth of the speed.
    write("mixed.log", 1, i -> request(i, 200, 0.2, i < SECONDS / 2 ? 2 : 10));
    Path config = config("origin: log, format: {type: logfmt, labels: [tenant, upstream]}");

    assertEquals(Set.of("failing failing", "late high_ttft"), incidents(config));
    try (Tokentail run =
        Tokentail.start(
            "run",
            "--config",
            config,
            "--data-dir",
            folder.resolve("data"),
            "--listen",
            "127.0.0.1:0")) {
      Page.await(run, SECONDS, "llm_requests_total", "server=\"failing\"");
      Page.await(run, 1, "llm_incident_active", "kind=\"failing\"");
      Page.await(run, 1, "llm_incident_active", "kind=\"high_ttft\"");
      String page = run.metrics();
      assertEquals(
          SECONDS - 20 * SECONDS / 300,
          Page.sum(
              page.lines()
                  .filter(line -> line.contains("tenant=\"other\""))
                  .collect(Collectors.joining("\n")),
              "llm_requests_total",
              "server=\"failing\""));
      assertTrue(page.lines().noneMatch(line -> line.contains("upstream=\"other\"")));
    }
  }

  @Test
  void batchLinesShowASlowAndAStalledServer() throws IOException {
    write("slow.log", 10, i -> batch(i, i < SECONDS / 2 ? 400 : 150));
    write("hung.log", 10, i -> batch(i, i < SECONDS / 2 ? 400 : 0));
    assertEquals(
        Set.of("slow slow", "hung stalled"),
        incidents(config("format: {type: logfmt, every: 10s}")));
  }

  private String request(int second, int status, double ttft, double duration) {
    return "ts=%s status=%s ttft=%s duration=%s completion_tokens=100 tenant=t%s upstream=u%s"
        .formatted(start + second, status, ttft, duration, second % 300, second % 2);
  }

  private String batch(int second, int tps) {
    return "ts=%s running_requests=8 queued_requests=0 token_usage=0.2 generation_tps=%s"
        .formatted(start + second, tps);
  }

  private void write(String name, int step, IntFunction<String> line) throws IOException {
    Files.write(
        folder.resolve(name),
        IntStream.iterate(0, i -> i < SECONDS, i -> i + step).mapToObj(line).toList());
  }

  private Path config(String keys) throws IOException {
    return Files.writeString(
        folder.resolve("c.yml"), "sources: [{paths: '" + folder + "/*.log', " + keys + "}]");
  }

  private static Set<String> incidents(Path config) throws IOException {
    String report =
        Tokentail.inProcess(
                "report", config.resolveSibling("*.log"), "--config", config, "--format", "json")
            .succeeded()
            .out();
    return new ObjectMapper()
        .readTree(report)
        .get("incidents")
        .valueStream()
        .map(incident -> incident.get("server").asText() + " " + incident.get("kind").asText())
        .collect(Collectors.toSet());
  }
}
