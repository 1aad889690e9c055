package tokentail.cli.deploy;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.Programs;
import tokentail.cli.Project;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;
import tokentail.cli.export.LocalPrometheus;

/** The compose example's Prometheus and Alertmanager, with its addresses moved to loopback. */
@Tag("slow")
class PagingTest {
  private static final Pattern LISTENING =
      Pattern.compile("Listening on.*address=(127.0.0.1:\\d+)");

  @TempDir Path folder;
  private final Queue<JsonNode> pages = new ConcurrentLinkedQueue<>();
  private HttpServer webhook;

  @BeforeEach
  void startWebhook() throws IOException {
    webhook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    webhook.createContext(
        "/page",
        exchange -> {
          pages.add(new JsonMapper().readTree(exchange.getRequestBody()));
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    webhook.start();
  }

  @AfterEach
  void stopWebhook() {
    webhook.stop(0);
  }

  @Test
  void aCrashInALogReachesTheWebhookWithItsSentenceAndLinks() throws Exception {
    Path log = LogFiles.write(folder.resolve("logs/chat & code.log"), LogFiles.decodeLine(12));
    try (Command alertmanager = alertmanager();
        Tokentail tokentail =
            Tokentail.start(
                "run",
                log.getParent(),
                "--host-name=gpu-7",
                "--bootstrap-servers=" + TestBroker.shared().bootstrapServers(),
                "--topic=" + TestBroker.shared().newTopic(),
                "--listen=127.0.0.1:0");
        LocalPrometheus prometheus = prometheus(tokentail, alertmanager)) {
      Metrics.await(tokentail, "llm_running_requests", 12);
      Await.until(
          "Prometheus to find Alertmanager",
          () -> !prometheus.ask("alertmanagers", Map.of()).get("activeAlertmanagers").isEmpty());
      Files.writeString(
          log,
          """
          [%1$tF %1$tT TP0] Scheduler hit an exception: Traceback (most recent call last):
          torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB
          """
              .formatted(LocalDateTime.now(ZoneId.systemDefault())),
          APPEND);

      JsonNode alerts = Await.until("a page", pages::peek, Objects::nonNull).get("alerts");
      assertEquals(1, alerts.size(), alerts::toString);
      assertEquals(
          Helm.YAML.readTree(
              """
              {alertname: LlmServerCrashed, severity: critical, reason: oom,
               host: gpu-7, server: chat & code, engine: sglang}
              """),
          alerts.at("/0/labels"));
      JsonNode annotations = alerts.at("/0/annotations");
      String summary = annotations.get("summary").asText();
      assertTrue(
          summary.matches("chat & code on gpu-7 .* at \\d\\d:\\d\\d.*out of memory"), summary);
      assertEquals(
          "http://127.0.0.1:9090/user/alerts.md#llmservercrashed",
          annotations.get("runbook_url").asText());
      assertEquals(
          "http://127.0.0.1:3000/d/tokentail-server?var-host=gpu-7&var-server=chat+%26+code",
          annotations.get("dashboard_url").asText());
    }
  }

  private Command alertmanager() throws IOException {
    String config =
        replace(
            example("alertmanager.yml"),
            "host.docker.internal:9095",
            "127.0.0.1:" + webhook.getAddress().getPort());
    return new Command(
        folder,
        Map.of(),
        Programs.require("prometheus-alertmanager"),
        "--config.file=" + Files.writeString(folder.resolve("alertmanager.yml"), config),
        "--storage.path=" + folder.resolve("alertmanager"),
        "--cluster.listen-address=",
        "--web.listen-address=127.0.0.1:0");
  }

  private LocalPrometheus prometheus(Tokentail tokentail, Command alertmanager) throws IOException {
    String address =
        Await.until(
            "Alertmanager",
            () ->
                LISTENING
                    .matcher(alertmanager.messages())
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group(1),
            Objects::nonNull);
    String config = replace(example("prometheus.yml"), "alertmanager:9093", address);
    config = replace(config, "tokentail:9477", URI.create(tokentail.url()).getAuthority());
    Path home = Files.createDirectory(folder.resolve("prometheus"));
    Files.copy(
        Project.root().resolve("grafana-dashboards/alerts/rules.yml"), home.resolve("rules.yml"));
    return new LocalPrometheus(home, config);
  }

  private static String example(String name) throws IOException {
    return Files.readString(Project.root().resolve("examples/compose").resolve(name));
  }

  private static String replace(String config, String address, String loopback) {
    assertTrue(config.contains(address), address);
    return config.replace(address, loopback);
  }
}
