package tokentail.exporter.notify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.events.text.Durations;
import tokentail.exporter.detect.IncidentKind;

/**
 * What a shipped Prometheus rule says of its alert. It is read from the rules' own file, so that
 * both ways of paging agree.
 *
 * @param waitsForBacklog whether the alert is held back while its agent has a backlog
 */
record AlertRule(
    String name, Severity severity, long waitMillis, boolean waitsForBacklog, List<String> kinds) {
  private static final Pattern KINDS =
      Pattern.compile("llm_incident_active\\{kind=~?\"([\\w|]+)\"");
  private static final List<AlertRule> ALL = read();

  /** The rule for one server's incident. The file has it before any rule on a whole model. */
  static AlertRule of(IncidentKind kind) {
    return ALL.stream()
        .filter(rule -> rule.kinds.contains(kind.toString()))
        .findFirst()
        .orElseThrow();
  }

  static AlertRule named(String name) {
    return ALL.stream().filter(rule -> rule.name.equals(name)).findFirst().orElseThrow();
  }

  private static List<AlertRule> read() {
    try (InputStream file = AlertRule.class.getResourceAsStream("rules.yml")) {
      return new YAMLMapper()
          .readTree(file).findParents("alert").stream().map(AlertRule::from).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static AlertRule from(JsonNode rule) {
    String expression = rule.path("expr").asText();
    Matcher kinds = KINDS.matcher(expression);
    return new AlertRule(
        rule.path("alert").asText(),
        Severity.valueOf(rule.at("/labels/severity").asText().toUpperCase(Locale.ROOT)),
        (long) (1000 * Durations.seconds(rule.path("for").asText("0s"))),
        expression.contains("tokentail_agent_lag_bytes"),
        kinds.find() ? List.of(kinds.group(1).split("\\|", -1)) : List.of());
  }
}
