package tokentail.cli.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;

/** The real program, a page on loopback, and for pods a real API server. */
@Tag("slow")
class ScrapeTest {
  @TempDir Path folder;
  private final AtomicLong tokens = new AtomicLong(1000);
  private final Set<String> asked = ConcurrentHashMap.newKeySet();
  private HttpServer engine;
  private int port;

  @BeforeEach
  void listen() throws IOException {
    engine = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    engine.createContext(
        "/",
        exchange -> {
          asked.add(
              exchange.getRequestURI()
                  + " "
                  + exchange.getRequestHeaders().getFirst("Authorization"));
          exchange.getResponseHeaders().set("Location", "/elsewhere");
          exchange.sendResponseHeaders(
              exchange.getRequestURI().getPath().equals("/moved") ? 302 : 200, 0);
          exchange
              .getResponseBody()
              .write(
                  "vllm:num_requests_running{model_name=\"m\"} 3\nvllm:generation_tokens_total{model_name=\"m\"} %d\n"
                      .formatted(tokens.get())
                      .getBytes(UTF_8));
          exchange.close();
        });
    engine.start();
    port = engine.getAddress().getPort();
  }

  @AfterEach
  void stop() {
    engine.stop(0);
  }

  private Tokentail run(Map<String, String> environment, String topic, String yaml)
      throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("tokentail.yml"),
            yaml.replace("PORT", "" + port).replace("DIR", folder.toString()));
    return Tokentail.start(
        List.of(),
        environment,
        "run",
        "--config",
        config,
        "--listen=127.0.0.1:0",
        "--bootstrap-servers",
        TestBroker.shared().bootstrapServers(),
        "--topic",
        topic,
        "--partitions=1");
  }

  private static void awaitSample(Tokentail run, String regex) {
    Await.until(
        regex,
        run::metrics,
        page -> page.lines().anyMatch(line -> line.matches(regex + "(\\.0)?")));
  }

  @Test
  void tokensAreExactThroughAKillOfTheAgentAndADeadServerIsDown() throws Exception {
    Files.writeString(folder.resolve("token"), "PLANTED\n");
    String topic = TestBroker.shared().newTopic();
    String yaml =
        "sources: [{metrics: ['http://127.0.0.1:PORT', 'http://127.0.0.1:PORT/moved'], bearer-token-file: DIR/token}]";
    try (Tokentail run = run(Map.of(), topic, yaml)) {
      awaitSample(run, "llm_running_requests.*model=\"m\".* 3");
      run.awaitMessage("/moved: it is not the metrics page of a known engine");
      Await.until(
          "the status to say so",
          () ->
              Tokentail.inProcess("status", run.url())
                  .out()
                  .contains("/moved: it is not the metrics page"));
    }
    tokens.addAndGet(234);
    try (Tokentail run = run(Map.of(), topic, yaml)) {
      awaitSample(run, "llm_generation_tokens_total.* 234");
      engine.stop(0);
      awaitSample(run, "llm_incident_active.*crashed.* 1");
      assertFalse((run.err() + run.metrics()).contains("PLANTED"));
    }
    assertEquals(Set.of("/metrics Bearer PLANTED", "/moved Bearer PLANTED"), asked);
  }

  @Test
  void aReportOfAUrlNeedsNoKafka() {
    String out =
        Tokentail.run("report", "http://127.0.0.1:" + port + "/metrics", "--for=1s")
            .succeeded()
            .out();
    assertTrue(
        out.contains("127.0.0.1:" + port + "  vllm  m") && out.contains("up to 3 running"), out);
  }

  @Test
  void podsAreFoundByLabelThroughAnOutageAndEachIsOneServer() throws Exception {
    try (KubernetesApi api = new KubernetesApi(folder)) {
      api.start();
      api.kubectl("create", "namespace", "observe").succeeded();
      api.kubectl("create", "serviceaccount", "default").succeeded();
      pod(api, "chat-0", "app: chat");
      pod(api, "chat-0-1", "app: chat, leaderworkerset.sigs.k8s.io/worker-index: '1'");
      pod(api, "other", "app: other");
      pod(api, "code", "app: code");
      try (Tokentail run =
          run(
              Map.of("KUBECONFIG", Helm.kubeconfig(folder).toString()),
              TestBroker.shared().newTopic(),
              """
          sources:
            - {kubernetes: {selector: app=chat}, metrics: 'http://{pod_ip}:PORT/metrics', paths: ['DIR/pods/*/*/*.log']}
            - {kubernetes: {selector: app=code, namespace: observe}, metrics: 'http://{pod_ip}:PORT/metrics'}
          """)) {
        awaitSample(run, "llm_running_requests.*observe/chat-0/llm.* 3");
        awaitSample(run, "llm_running_requests.*observe/code/llm.* 3");
        assertEquals(
            2, run.metrics().lines().filter(line -> line.startsWith("llm_server_info")).count());

        api.stopServer();
        run.awaitMessage("the API server cannot be asked");
        tokens.addAndGet(7);
        awaitSample(run, "llm_generation_tokens_total.*observe/code/llm.* 7");
        api.startServer();
        api.kubectl("delete", "pod/code", "pod/chat-0", "--wait=false").succeeded();
        awaitSample(run, "llm_server_state.*observe/code/llm.*stopped.* 1");
        awaitSample(run, "llm_server_state.*observe/chat-0/llm.*stopped.* 1");
        assertFalse(run.metrics().contains("llm_incident_active{"));
      }
    }
  }

  /** Does what kubelet would: gives the pod an address and a log. */
  private void pod(KubernetesApi api, String name, String labels) throws Exception {
    api.create(
            "apiVersion: v1\nkind: Pod\nmetadata: {name: %s, labels: {%s}}\nspec: {containers: [{name: llm, image: llm}]}"
                .formatted(name, labels))
        .succeeded();
    api.kubectl(
            "patch",
            "pod/" + name,
            "--subresource=status",
            "--patch={\"status\":{\"podIP\":\"127.0.0.1\"}}")
        .succeeded();
    Files.writeString(
        Files.createDirectories(folder.resolve("pods/observe_" + name + "_0a/llm"))
            .resolve("0.log"),
        Instant.now()
            + " stdout F INFO:     127.0.0.1:1 - \"POST /v1/completions HTTP/1.1\" 200 OK\n");
  }
}
