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
import java.time.Duration;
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
      # Generated from rules.yml, for Grafana's provisioning/alerting/ folder (12.1.2 or later). To regenerate:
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

  @Test
  void aSeriesThatGoesIsKeptFiringAsLongAsInPrometheus() throws IOException {
    for (JsonNode group : Shipped.read("alerts/grafana-rules.yml").get("groups")) {
      Duration interval = duration(group.get("interval").asText());
      for (JsonNode rule : group.get("rules")) {
        long missed = rule.path("missing_series_evals_to_resolve").asLong();
        assertEquals(
            duration(rule.path("keepFiringFor").asText("0s")),
            interval.multipliedBy(missed - 1),
            rule.get("title").asText());
      }
    }
  }

  @Test
  void composeRunsAGrafanaThatReadsKeepFiringFor() throws IOException {
    JsonNode compose = Shipped.read("../examples/compose/compose.yml");
    String tag = compose.at("/services/grafana/image").asText().replace("grafana/grafana:", "");
    assertTrue(Runtime.Version.parse(tag).compareTo(Runtime.Version.parse("12.1.2")) >= 0, tag);
  }

  private static Duration duration(String prometheus) {
    return Duration.parse("PT" + prometheus);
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
        convert(rule, duration(group.get("interval").asText()), rules.addObject());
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

  private static void convert(JsonNode rule, Duration interval, ObjectNode to) throws IOException {
    String name = rule.get("alert").asText();
    to.put("uid", "tokentail-" + name.toLowerCase(Locale.ROOT)).put("title", name);
    to.put("condition", "B").put("for", rule.path("for").asText("0s"));
    if (rule.has("keep_firing_for")) {
      to.set("keepFiringFor", rule.get("keep_firing_for"));
    }
    // Grafana applies keepFiringFor when a rule has no result at all. A series that goes while
    // others stay is resolved by this count, from the last evaluation that had it.
    Duration kept = duration(rule.path("keep_firing_for").asText("0s"));
    to.put("missing_series_evals_to_resolve", kept.dividedBy(interval) + 1);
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
    // $A stands once: an operator between two of them would pair each series with every other
    // whose labels are a subset of its own, and the duplicates would fail the rule.
    condition
        .putObject("model")
        .put("refId", "B")
        .put("type", "math")
        .put("expression", "is_null($A) == 0");
    to.putArray("data").addAll(List.of(query, condition));
  }
}
