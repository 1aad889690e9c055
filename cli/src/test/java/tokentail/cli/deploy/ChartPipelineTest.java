package tokentail.cli.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tokentail.cli.deploy.LogFiles.decodeLine;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;

/** Runs what the chart renders with the real program. A folder stands for the pods' mounts. */
@Tag("slow")
class ChartPipelineTest {
  private static final String VALUES =
      """
      kafka: {bootstrapServers: '%s', topic: %s, existingSecret: kafka-client}
      ingest:
        pods:
          - {namespace: llm, name: 'sglang-*', labels: {team: search}}
          - {namespace: '{namespace}', name: '{ray,tokentail}-*'}
        excludePods: [{container: istio-proxy}]
        extraHostPaths: [{path: /data/results, files: ['**/*.jsonl'], server: bench}]
        options: {max-files: 2000000}
      exporter: {options: {idle-after: 10m}}
      objectives:
        - {match: {model: 'code-*'}, slow-ratio: 0.6, min-speed: 5, peers-by: [model, gpu]}
        - {match: {team: search}, max-queue-wait: 1m30s, max-ttft: 20s, ignore: [slow, decay]}
      """;

  @TempDir Path node;

  @Test
  void exportsTheChosenPodsAndNoOthers() throws Exception {
    TestBroker broker = TestBroker.shared();
    Map<String, JsonNode> objects =
        new Helm(node).render(VALUES.formatted(broker.bootstrapServers(), broker.newTopic()));
    Instant now = Instant.now();
    podLog("llm_sglang-0_7f3a/server", now, 12);
    podLog("research_ray-head_09c1/worker", now, 5);
    podLog("llm_sglang-0_7f3a/istio-proxy", now, 1);
    podLog("llm_router-0_55d2/server", now, 1);
    podLog("observe_tokentail-ingest-x7k2p_b810/ingest", now, 1);
    podLog("llm_sglang-yesterday_c4e9/server", now.minus(Duration.ofDays(1)), 1);
    LogFiles.write(
        node.resolve("data/results/today/speed.jsonl"), "{\"pp_tps\": 900, \"tg_tps\": 75}\n");
    LogFiles.write(
        node.resolve("etc/tokentail/kafka/client.properties"), "security.protocol=PLAINTEXT\n");

    try (Tokentail agent = start(objects, "DaemonSet", "tokentail-ingest");
        Tokentail exporter = start(objects, "Deployment", "tokentail-exporter")) {
      String running = "llm_running_requests";
      Metrics.await(exporter, running, 12, "host=gpu-7", "team=search");
      Metrics.await(exporter, running, 5, "namespace=research");
      Metrics.await(exporter, "llm_benchmark_decode_tokens_per_second", 75, "run=last");
      Metrics.await(exporter, "tokentail_agent_lag_bytes", 0, "host=gpu-7");
      assertEquals(
          Set.of("llm/sglang-0/server", "research/ray-head/worker", "bench"),
          Metrics.servers(exporter));

      awaitProbes(agent, objects.get("DaemonSet/tokentail-ingest"));
      awaitProbes(exporter, objects.get("Deployment/tokentail-exporter"));
    }
  }

  private void podLog(String container, Instant time, int running) throws Exception {
    LogFiles.write(
        node.resolve("var/log/pods/" + container + "/0.log"),
        time + " stderr F " + decodeLine(running));
  }

  private Tokentail start(Map<String, JsonNode> objects, String kind, String name)
      throws Exception {
    String config = objects.get("ConfigMap/" + name).at("/data/tokentail.yml").asText();
    Path configFile = LogFiles.write(node.resolve(name + ".yml"), onNode(config));
    List<String> args = new ArrayList<>();
    for (JsonNode arg :
        objects.get(kind + "/" + name).at("/spec/template/spec/containers/0/args")) {
      args.add(
          onNode(arg.asText())
              .replace("/etc/tokentail/config/tokentail.yml", configFile.toString())
              .replace("$(NODE_NAME)", "gpu-7")
              .replace("0.0.0.0:9477", "127.0.0.1:0"));
    }
    return Tokentail.start(args.toArray());
  }

  private String onNode(String text) {
    return text.replaceAll("/var/log/pods|/data/results|/etc/tokentail/kafka", node + "$0");
  }

  private static void awaitProbes(Tokentail pod, JsonNode workload) {
    List<JsonNode> probes = workload.findValues("httpGet");
    assertEquals(3, probes.size());
    for (JsonNode probe : probes) {
      String path = probe.get("path").asText();
      Await.until(path, () -> pod.get(path).statusCode() == 200);
    }
  }
}
