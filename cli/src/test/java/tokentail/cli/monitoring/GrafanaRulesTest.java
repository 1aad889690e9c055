package tokentail.cli.monitoring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import org.junit.jupiter.api.Test;

/** Derives Grafana's alert file from the Prometheus rules. {@code -Dregenerate} writes it. */
class GrafanaRulesTest {
  private static final Path GRAFANA_RULES = Shipped.file("alerts/grafana-rules.yml");
  private static final String HEADER =
      """
      # Generated from rules.yml, for Grafana's provisioning/alerting/ folder. To regenerate:
      #   mvn -q -pl cli -am test -Dtest=GrafanaRulesTest -Dsurefire.failIfNoSpecifiedTests=false -Dregenerate
      """;

  @Test
  void agreesWithThePrometheusRules() throws IOException {
    String generated = HEADER + Shipped.YAML.writeValueAsString(convert());
    if (Boolean.getBoolean("regenerate")) {
      Files.writeString(GRAFANA_RULES, generated);
    }
    assertEquals(generated, Files.readString(GRAFANA_RULES), "Out of date: see its first lines");
  }

  @Test
  void keepsToGrafanasLimits() throws IOException {
    Set<String> uids = new HashSet<>();
    for (JsonNode group : convert().get("groups")) {
      assertTrue(group.get("interval").asText().matches("\\d+(0s|m)"), "A multiple of 10 s");
      for (JsonNode rule : group.get("rules")) {
        String uid = rule.get("uid").asText();
        assertTrue(uid.length() <= 40 && uids.add(uid), uid);
        assertFalse(rule.get("labels").toString().contains("$"), "Grafana expands $ in labels");
        assertFalse(rule.get("annotations").toString().contains("$externalLabels"), uid);
        assertFalse(rule.at("/data/0/model/expr").asText().contains("ALERTS"), uid);
      }
    }
    assertEquals(Shipped.rules().size(), uids.size());
  }

  private static JsonNode convert() throws IOException {
    ObjectNode file = Shipped.YAML.createObjectNode().put("apiVersion", 1);
    ArrayNode groups = file.putArray("groups");
    for (JsonNode group : Shipped.read("alerts/rules.yml").get("groups")) {
      ArrayNode rules =
          groups
              .addObject()
              .put("name", group.get("name").asText())
              .put("folder", "tokentail")
              .put("interval", group.get("interval").asText())
              .putArray("rules");
      for (JsonNode rule : group.get("rules")) {
        convert(rule, rules.addObject());
      }
    }
    return file;
  }

  /** Grafana has no external labels, but knows its own address. */
  private static String template(String prometheus) {
    return prometheus
        .replace("$value", "$values.A.Value")
        .replaceAll("\\{\\{ or \\$externalLabels.tokentail_runbook_url \"(.+?)\" }}", "$1")
        .replaceAll(
            "or \\$externalLabels.tokentail_grafana_url \".+?\"",
            Matcher.quoteReplacement("externalURL | reReplaceAll \"/$\" \"\""));
  }

  private static void convert(JsonNode rule, ObjectNode to) throws IOException {
    String name = rule.get("alert").asText();
    to.put("uid", "tokentail-" + name.toLowerCase(Locale.ROOT)).put("title", name);
    to.put("condition", "B").put("for", rule.path("for").asText("0s"));
    if (rule.has("keep_firing_for")) {
      to.set("keepFiringFor", rule.get("keep_firing_for"));
    }
    // As in Prometheus, no result means healthy, and any result fires whatever its value.
    to.put("noDataState", "OK").put("execErrState", "Error");
    // As in Prometheus, a rule's label wins over a result's, so an empty one blanks the sentence.
    to.set("labels", rule.get("labels"));
    ObjectNode annotations = to.putObject("annotations");
    for (var annotation : rule.get("annotations").properties()) {
      annotations.put(annotation.getKey(), template(annotation.getValue().asText()));
    }
    String source = Shipped.read("provisioning/datasources.yml").at("/datasources/0/uid").asText();
    ObjectNode query = Shipped.YAML.createObjectNode();
    query.put("refId", "A").put("datasourceUid", source);
    query.putObject("relativeTimeRange").put("from", 600).put("to", 0);
    query
        .putObject("model")
        .put("refId", "A")
        .put("instant", true)
        .put("range", false)
        .set("expr", rule.get("expr"));
    ObjectNode condition = Shipped.YAML.createObjectNode();
    condition.put("refId", "B").put("datasourceUid", "__expr__");
    condition
        .putObject("model")
        .put("refId", "B")
        .put("type", "math")
        .put("expression", "is_number($A) || is_nan($A) || is_inf($A)");
    to.putArray("data").addAll(List.of(query, condition));
  }
}
