package tokentail.cli.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.cli.deploy.Helm.ADDONS;
import static tokentail.cli.deploy.Helm.CHART;
import static tokentail.cli.deploy.Helm.KAFKA;
import static tokentail.cli.deploy.Helm.YAML;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.cli.Programs;
import tokentail.cli.Tokentail.Result;
import tokentail.exporter.detect.IncidentKind;

/** The chart's {@code objectives} and {@code alerts}. */
@Tag("slow")
class ChartAlertsTest {
  @TempDir Path folder;
  private Helm helm;

  @BeforeEach
  void findHelm() {
    helm = new Helm(folder);
  }

  @Test
  void objectivesGoIntoTheExportersConfigAndCanIgnoreEveryKind() throws Exception {
    String objectives =
        "objectives: [{match: {model: 'code-*'}, slow-ratio: 0.6, min-speed: 0}, {ignore: %s}]"
            .formatted(Arrays.toString(IncidentKind.values()));
    JsonNode configMap = helm.render(KAFKA + objectives).get("ConfigMap/tokentail-exporter");

    assertEquals(
        YAML.readTree(objectives).get("objectives"),
        YAML.readTree(configMap.at("/data/tokentail.yml").asText()).get("objectives"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          objectives: [{slowRatio: 0.6}]                       | slowRatio
          objectives: [{slow-ratio: 60}]                       | slow-ratio
          objectives: [{min-speed: -1}]                        | min-speed
          objectives: [{max-ttft: 20}]                         | max-ttft
          objectives: [{max-queue-wait: 0s}]                   | max-queue-wait
          objectives: [{ignore: [slwo]}]                       | slower_than_peers
          objectives: [{peers-by: [gpu type]}]                 | peers-by
          objectives: [{match: {gpu type: a}}]                 | gpu type
          alerts: {rules: {LlmSlow: {enabled: false}}}         | alerts.rules.LlmSlow: there is no such alert
          alerts: {rules: {LlmHighTtft: {severity: urgent}}}   | severity
          alerts: {rules: {LlmHighTtft: {disabled: true}}}     | disabled
          alerts: {grafanaUrl: grafana.test}                   | grafanaUrl
          """)
  void refusesMistakes(String values, String message) throws Exception {
    Result result = helm.template(CHART, KAFKA + values);
    assertEquals(1, result.status());
    assertTrue(result.err().contains(message), result.err());
  }

  @Test
  void changesTheRulesOfPrometheusAndGrafanaAlike() throws Exception {
    Map<String, JsonNode> objects =
        helm.render(
            KAFKA
                + ADDONS
                + """
                alerts:
                  runbookUrl: https://wiki.test/tokentail
                  grafanaUrl: https://ops.test/grafana/
                  rules:
                    LlmBenchmarkRegression: {enabled: false}
                    LlmServerOverloaded: {enabled: true, severity: critical}
                """);
    JsonNode prometheus = objects.get("PrometheusRule/tokentail").get("spec");
    JsonNode configMap = objects.get("ConfigMap/tokentail-grafana-alerts");
    JsonNode grafana = YAML.readTree(configMap.at("/data/tokentail-rules.yml").asText());

    for (Map<String, JsonNode> rules :
        List.of(byName(prometheus, "alert"), byName(grafana, "title"))) {
      assertFalse(rules.containsKey("LlmBenchmarkRegression"));
      assertEquals("warning", rules.get("LlmHighTtft").at("/labels/severity").asText());
      JsonNode overloaded = rules.get("LlmServerOverloaded");
      assertEquals(YAML.readTree("{severity: critical, summary: ''}"), overloaded.get("labels"));
      assertEquals(
          "https://wiki.test/tokentail#llmserveroverloaded",
          overloaded.at("/annotations/runbook_url").asText());
      assertEquals(
          "https://ops.test/grafana/d/tokentail-fleet?var-model={{ urlquery $labels.model }}",
          rules.get("LlmModelDown").at("/annotations/dashboard_url").asText());
    }
    assertFalse(
        grafana.findValuesAsText("name").contains("tokentail-benchmarks"), "An empty group");
    assertEquals("tokentail-llmbenchmarkregression", grafana.at("/deleteRules/0/uid").asText());
    Path file = Files.writeString(folder.resolve("rules.yml"), prometheus.toString());
    Command.run(folder, Programs.require("promtool"), "check", "rules", file).succeeded();
  }

  /** {@code helm upgrade --reuse-values} gives no defaults for values that the release lacks. */
  @Test
  void rendersWithoutEitherValue() throws Exception {
    assertEquals(
        helm.render(KAFKA + ADDONS),
        helm.render(KAFKA + ADDONS + "alerts: null\nobjectives: null"));
  }

  private static Map<String, JsonNode> byName(JsonNode file, String key) {
    Map<String, JsonNode> rules = new HashMap<>();
    file.findParents(key).forEach(rule -> rules.put(rule.get(key).asText(), rule));
    return rules;
  }
}
