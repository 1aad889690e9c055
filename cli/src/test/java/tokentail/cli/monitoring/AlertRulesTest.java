package tokentail.cli.monitoring;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tokentail.cli.Project;
import tokentail.exporter.detect.IncidentKind;

class AlertRulesTest {
  static List<Path> cases() throws IOException {
    return Shipped.filesIn("alerts/tests");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void passesPromtoolCases(Path file) throws Exception {
    Tool.run("promtool", "test", "rules", file);
  }

  @Test
  void everyAlertHasACaseInWhichItFires() throws IOException {
    Pattern alert = Pattern.compile("alertname=\"(\\w+)\"");
    Set<String> fired = new HashSet<>();
    for (Path file : cases()) {
      for (String labels : Shipped.YAML.readTree(file.toFile()).findValuesAsText("labels")) {
        alert.matcher(labels).results().forEach(found -> fired.add(found.group(1)));
      }
    }
    assertEquals(names(), fired);
  }

  @Test
  void everyAlertHasASeverityASummaryAndALinkToItsRunbook() throws IOException {
    for (JsonNode rule : Shipped.rules()) {
      String name = rule.get("alert").asText();
      assertTrue(rule.at("/labels/severity").asText().matches("critical|warning|info"), name);
      assertTrue(rule.at("/annotations/summary").isTextual(), name);
      String section = "#" + name.toLowerCase(Locale.ROOT);
      assertEquals("docs/alerts.md" + section, rule.at("/annotations/runbook").asText());
      assertTrue(rule.at("/annotations/runbook_url").asText().endsWith(section), name);
    }
  }

  @Test
  void everyAlertLinksToADashboardByVariablesThatItHas() throws IOException {
    Map<String, List<String>> variables = new HashMap<>();
    for (JsonNode dashboard : Shipped.dashboards()) {
      variables.put(
          dashboard.get("uid").asText(), dashboard.get("templating").findValuesAsText("name"));
    }
    for (JsonNode rule : Shipped.rules()) {
      String link = rule.at("/annotations/dashboard_url").asText();
      Matcher uid = Pattern.compile("/d/([\\w-]+)").matcher(link);
      assertTrue(uid.find(), rule::toString);
      List<String> known = variables.get(uid.group(1));
      assertNotNull(known, link);
      Matcher variable = Pattern.compile("var-(\\w+)=(\\{\\{ urlquery )?").matcher(link);
      while (variable.find()) {
        assertTrue(known.contains(variable.group(1)) && variable.group(2) != null, link);
      }
    }
  }

  @Test
  void everyKindOfIncidentHasAnAlert() throws IOException {
    Set<String> kinds = new HashSet<>();
    Pattern.compile("llm_incident_active\\{kind=~?\"(.+?)\"")
        .matcher(Files.readString(Shipped.file("alerts/rules.yml")))
        .results()
        .forEach(found -> kinds.addAll(List.of(found.group(1).split("\\|", -1))));
    assertEquals(Stream.of(IncidentKind.values()).map(Object::toString).collect(toSet()), kinds);
  }

  @Test
  void theRunbookHasAnEntryForEachAlertAndNoOther() throws IOException {
    String runbook = Files.readString(Project.root().resolve("docs/alerts.md"));
    Pattern heading = Pattern.compile("^### (\\w+)$", Pattern.MULTILINE);
    assertEquals(
        names(), heading.matcher(runbook).results().map(found -> found.group(1)).collect(toSet()));
  }

  private static Set<String> names() throws IOException {
    return Shipped.rules().stream().map(rule -> rule.get("alert").asText()).collect(toSet());
  }
}
