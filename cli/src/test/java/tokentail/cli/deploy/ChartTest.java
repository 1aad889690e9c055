package tokentail.cli.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.cli.deploy.Helm.ADDONS;
import static tokentail.cli.deploy.Helm.CHART;
import static tokentail.cli.deploy.Helm.KAFKA;
import static tokentail.cli.deploy.Helm.TOPICS;
import static tokentail.cli.deploy.Helm.YAML;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.cli.Project;
import tokentail.cli.Tokentail;
import tokentail.cli.Tokentail.Result;

@Tag("slow")
class ChartTest {
  private static final String AGENT = "DaemonSet/tokentail-ingest";
  private static final String EXPORTER = "Deployment/tokentail-exporter";
  private static final Path MONITORING = Project.root().resolve("grafana-dashboards");

  @TempDir Path folder;
  private Helm helm;

  @BeforeEach
  void findHelm() {
    helm = new Helm(folder);
  }

  @Test
  void passesStrictLint() throws Exception {
    for (String values : List.of("", KAFKA + ADDONS, KAFKA + TOPICS)) {
      Result lint = helm.run("lint", "--strict", CHART, helm.values(values));
      assertEquals(0, lint.status(), lint.out());
    }
  }

  @Test
  void needsNoOperatorByDefault() throws Exception {
    assertEquals(
        Set.of(
            AGENT,
            EXPORTER,
            "ConfigMap/tokentail-ingest",
            "ConfigMap/tokentail-exporter",
            "Service/tokentail",
            "ServiceAccount/tokentail"),
        helm.render(KAFKA).keySet());
  }

  @Test
  void readsTopicsInPlaceOfTheDaemonSet() throws Exception {
    Map<String, JsonNode> objects = helm.render(KAFKA + TOPICS);
    assertFalse(objects.containsKey(AGENT));
    JsonNode agents = objects.get("StatefulSet/tokentail-ingest").get("spec");
    assertEquals(3, agents.get("replicas").asInt());
    JsonNode pod = agents.at("/template/spec");
    assertTrue(pod.at("/securityContext/runAsNonRoot").asBoolean());
    assertEquals(List.of(), pod.findValues("hostPath"));
    assertEquals("--host-name=$(POD_NAME)", pod.at("/containers/0/args/1").asText());
    assertEquals(List.of("spec.nodeName", "metadata.name"), pod.findValuesAsText("fieldPath"));
    assertEquals(List.of("logs-client"), pod.findValuesAsText("secretName"));
    assertTrue(pod.findValuesAsText("mountPath").contains("/etc/tokentail/topics/logs-client"));
    assertEquals(
        YAML.readTree(
            """
            - kafka-topic: logs
            - kafka-topic: gpu-logs
              bootstrap-servers: logs.test:9093
              kafka-config: /etc/tokentail/topics/logs-client/client.properties
              labels: {team: search}
            """),
        YAML.readTree(objects.get("ConfigMap/tokentail-ingest").at("/data/tokentail.yml").asText())
            .get("sources"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          kafka: {}                                                   | kafka.bootstrapServers is not set
          kafka: {bootstrapServer: k}                                 | bootstrapServer
          {kafka: {bootstrapServers: k}, ingest: {pods: []}}          | nothing to read
          {kafka: {bootstrapServers: k}, exporter: {replicas: many}}  | replicas
          ingest: {extraHostPaths: [{path: relative}]}                | extraHostPaths
          ingest: {fromKafka: {topics: [{topic: logs}]}}              | topics
          {kafka: {bootstrapServers: k}, ingest: {extraHostPaths: [{path: /a}], fromKafka: {topics: [{name: a}]}}} | no host paths
          """)
  void refusesMistakes(String values, String message) throws Exception {
    Result result = helm.template(CHART, values);
    assertEquals(1, result.status());
    assertTrue(result.err().contains(message), result.err());
  }

  @Test
  void podsHaveLeastPrivilegeAndWriteOnlyToTmp() throws Exception {
    Map<String, JsonNode> objects =
        helm.render(
            """
            kafka: {bootstrapServers: k, existingSecret: kafka-client}
            ingest: {extraHostPaths: [{path: /data/results}]}
            """);
    for (String workload : List.of(AGENT, EXPORTER)) {
      JsonNode pod = objects.get(workload).at("/spec/template/spec");
      assertFalse(pod.path("enableServiceLinks").asBoolean(true));
      assertFalse(pod.path("automountServiceAccountToken").asBoolean(true));
      assertEquals(List.of("kafka-client"), pod.findValuesAsText("secretName"));
      assertEquals("ALL", pod.at("/containers/0/securityContext/capabilities/drop/0").asText());
      for (JsonNode mount : pod.at("/containers/0/volumeMounts")) {
        boolean tmp = mount.get("mountPath").asText().equals("/tmp");
        assertEquals(!tmp, mount.path("readOnly").asBoolean(), mount::toString);
      }
    }
  }

  @Test
  void agentToleratesGpuNodes() throws Exception {
    JsonNode tolerations = helm.render(KAFKA).get(AGENT).at("/spec/template/spec/tolerations");
    assertTrue(tolerations.findValuesAsText("key").contains("nvidia.com/gpu"));
  }

  @Test
  void agentIsEvictedBeforeAScaleDownUnlessTheUserSaysOtherwise() throws Exception {
    String key = "cluster-autoscaler.kubernetes.io/enable-ds-eviction";
    String own = "ingest: {podAnnotations: {%s: 'false'}}".formatted(key);
    assertEquals("true", helm.render(KAFKA).get(AGENT).findPath(key).textValue());
    assertEquals("false", helm.render(KAFKA + own).get(AGENT).findPath(key).textValue());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          initContainers: [{name: iam, image: jars}]       | emptyDir              | 1
          volume: {persistentVolumeClaim: {claimName: j}}  | persistentVolumeClaim | 0
          """)
  void pluginsReachTheClassPathOfBothPods(String plugins, String source, int fillers)
      throws Exception {
    Map<String, JsonNode> objects =
        helm.render("kafka: {bootstrapServers: k, plugins: {%s}}".formatted(plugins));
    for (String workload : List.of(AGENT, EXPORTER)) {
      JsonNode pod = objects.get(workload).at("/spec/template/spec");
      JsonNode main = pod.at("/containers/0");
      assertTrue(named("plugins", pod.get("volumes")).has(source));
      assertEquals(
          named("plugins", main.get("volumeMounts")).get("mountPath"),
          named("TOKENTAIL_CLASSPATH", main.get("env")).get("value"));
      assertEquals(fillers, pod.path("initContainers").size());
      for (JsonNode filler : pod.path("initContainers")) {
        assertEquals(
            YAML.readTree("[{name: plugins, mountPath: /plugins}]"), filler.get("volumeMounts"));
        assertEquals(main.get("securityContext"), filler.get("securityContext"));
      }
    }
  }

  @Test
  void changedConfigRollsOnlyThePodsThatReadIt() throws Exception {
    Map<String, JsonNode> before = helm.render(KAFKA);
    Map<String, JsonNode> agent = helm.render(KAFKA + "ingest: {pods: [{namespace: llm}]}");
    Map<String, JsonNode> exporter = helm.render(KAFKA + "exporter: {options: {idle-after: 1m}}");

    assertNotEquals(before.get(AGENT), agent.get(AGENT));
    assertEquals(before.get(EXPORTER), agent.get(EXPORTER));
    assertEquals(before.get(AGENT), exporter.get(AGENT));
    assertNotEquals(before.get(EXPORTER), exporter.get(EXPORTER));
  }

  @Test
  void monitorSelectsTheExporterAndKeepsOurLabels() throws Exception {
    Map<String, JsonNode> objects = helm.render(KAFKA + ADDONS);
    JsonNode monitor = objects.get("ServiceMonitor/tokentail");
    JsonNode service = objects.get("Service/tokentail");

    assertEquals("monitoring", monitor.at("/metadata/labels/release").asText());
    assertTrue(monitor.at("/spec/endpoints/0/honorLabels").asBoolean());
    assertEquals(service.at("/spec/ports/0/name"), monitor.at("/spec/endpoints/0/port"));
    assertSelects(monitor.at("/spec/selector/matchLabels"), service);
    assertSelects(service.at("/spec/selector"), objects.get(EXPORTER).at("/spec/template"));
  }

  @Test
  void rulesAndDashboardsAreTheProjectsOwn() throws Exception {
    Map<String, JsonNode> objects = helm.render(KAFKA + ADDONS);

    assertEquals(
        YAML.readTree(MONITORING.resolve("alerts/rules.yml").toFile()),
        objects.get("PrometheusRule/tokentail").get("spec"));
    assertEquals(
        YAML.readTree(MONITORING.resolve("alerts/grafana-rules.yml").toFile()),
        grafanaRules(objects));
    for (String name : List.of("fleet", "server", "benchmarks", "pipeline")) {
      JsonNode configMap = objects.get("ConfigMap/tokentail-dashboard-" + name);
      assertEquals("1", configMap.at("/metadata/labels/grafana_dashboard").textValue());
      assertEquals(
          Files.readString(MONITORING.resolve("dashboards/" + name + ".json")).strip(),
          configMap.at("/data/tokentail-" + name + ".json").asText().strip());
    }
  }

  @Test
  void grafanaRulesQueryTheChosenDataSource() throws Exception {
    JsonNode rules =
        grafanaRules(helm.render(KAFKA + "grafanaAlerts: {enabled: true, datasourceUid: mimir}"));

    assertEquals(Set.of("mimir", "__expr__"), Set.copyOf(rules.findValuesAsText("datasourceUid")));
    assertFalse(rules.findValuesAsText("uid").contains("prometheus"));
  }

  @Test
  void packageStandsAlone() throws Exception {
    helm.run("package", CHART, "--destination", folder).succeeded();
    Path archive = folder.resolve("tokentail-" + System.getProperty("tokentail.version") + ".tgz");

    assertEquals(
        helm.template(CHART, KAFKA + ADDONS).succeeded().out(),
        helm.template(archive, KAFKA + ADDONS).succeeded().out());
  }

  private static JsonNode grafanaRules(Map<String, JsonNode> objects) throws Exception {
    JsonNode configMap = objects.get("ConfigMap/tokentail-grafana-alerts");
    return YAML.readTree(configMap.at("/data/tokentail-rules.yml").asText());
  }

  private static JsonNode named(String name, JsonNode list) {
    return list.valueStream()
        .filter(item -> item.path("name").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private static void assertSelects(JsonNode selector, JsonNode object) {
    assertFalse(selector.isEmpty());
    assertTrue(object.at("/metadata/labels").properties().containsAll(selector.properties()));
  }

  @Test
  void receiversAndStrimzisLoginComeFromTheirSecrets() throws Exception {
    Map<String, JsonNode> objects =
        helm.render(
            """
        kafka: {bootstrapServers: k, strimzi: {caSecret: ca, userSecret: user, authentication: scram-sha-512}}
        notify: [{existingSecret: hook, format: slack}]
        objectives: [{ignore: any, until: "2030-01-01T00:00:00Z"}]
        exporter: {extraVolumes: [{name: more, emptyDir: {}}], extraVolumeMounts: [{name: more, mountPath: /more}]}
        """);
    JsonNode pod = objects.get(EXPORTER).at("/spec/template/spec");
    assertEquals(List.of("hook", "ca", "user"), pod.findValuesAsText("secretName"));
    assertTrue(
        pod.findValuesAsText("mountPath")
            .containsAll(
                List.of("/more", "/etc/tokentail/notify/hook", "/etc/tokentail/strimzi/user")));

    JsonNode files = objects.get("ConfigMap/tokentail-exporter").get("data");
    UnaryOperator<String> mounted =
        name -> files.get(name).asText().replace("/etc/tokentail", folder.toString());
    Files.writeString(
        Files.createDirectories(folder.resolve("notify/hook")).resolve("url"),
        "http://127.0.0.1:9/hook\n");
    Path config =
        Files.writeString(folder.resolve("tokentail.yml"), mounted.apply("tokentail.yml"));
    assertTrue(
        Tokentail.inProcess("check", "--config", config)
            .succeeded()
            .out()
            .contains("Receiver slack-1"));

    Files.writeString(
        Files.createDirectories(folder.resolve("strimzi/user")).resolve("sasl.jaas.config"),
        "the login");
    Properties client = new Properties();
    client.put("bootstrap.servers", "127.0.0.1:9");
    client.load(new StringReader(mounted.apply("strimzi.properties")));
    assertEquals(
        "the login", new AdminClientConfig(client).getPassword("sasl.jaas.config").value());
  }

  @Test
  void podsCanBeScrapedWithNoDaemonSetAndOnlyTheRightToWatchThem() throws Exception {
    Map<String, JsonNode> objects =
        helm.render(
            KAFKA
                + "ingest: {scrape: [{selector: app=chat, metrics: 'http://{pod_ip}:8000/metrics'}]}");
    assertFalse(objects.containsKey(AGENT) || objects.toString().contains("hostPath"));
    assertEquals(
        "[{\"apiGroups\":[\"\"],\"resources\":[\"pods\"],\"verbs\":[\"list\",\"watch\"]}]",
        objects.get("ClusterRole/observe-tokentail").get("rules").toString());
    assertTrue(
        objects
            .get("StatefulSet/tokentail-ingest")
            .at("/spec/template/spec/automountServiceAccountToken")
            .asBoolean());
    assertFalse(
        objects.get(EXPORTER).at("/spec/template/spec/automountServiceAccountToken").asBoolean());
    assertTrue(objects.get("ConfigMap/tokentail-ingest").toString().contains("selector: app=chat"));
    assertTrue(
        helm.render(KAFKA + "ingest: {pods: [{selector: app=chat}]}")
            .containsKey("ClusterRole/observe-tokentail"));
  }
}
