package tokentail.exporter.pages;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tokentail.events.text.Words;

/** The live page for a terminal of 80 columns. It is written from the page's own JSON. */
public final class StatusText {
  private static final int COLUMNS = 80;
  private static final int NAME_COLUMNS = 26;
  private static final int MOST_ROWS = 15;
  private static final int MOST_PATHS = 3;

  private final StringBuilder out = new StringBuilder();

  private StatusText() {}

  public static String of(JsonNode status) {
    return new StatusText().write(status);
  }

  private String write(JsonNode status) {
    if (!status.path("ready").asBoolean()) {
      paragraph("", "The exporter has not caught up with Kafka, so servers may be missing.");
    }
    status.path("undelivered").forEach(problem -> paragraph("", problem.asText() + "."));
    JsonNode totals = status.path("totals");
    paragraph(
        "",
        totals.path("servers").asInt() == 0
            ? "No servers."
            : "%s: %s. %s tokens/s."
                .formatted(
                    Words.count(totals.path("servers").asInt(), "server"),
                    counts(status),
                    figure(totals, "throughput")));
    models(status.path("models"));
    status.at("/groups/rows").forEach(group -> paragraph("\n", group.path("summary").asText()));
    List<JsonNode> troubled =
        status.at("/servers/rows").valueStream().filter(server -> server.has("incidents")).toList();
    for (JsonNode server : troubled.subList(0, Math.min(MOST_ROWS, troubled.size()))) {
      paragraph("\n", server.path("server").asText() + " on " + server.path("host").asText());
      server
          .path("incidents")
          .forEach(
              incident ->
                  paragraph(
                      "  ",
                      incident.path("kind").asText().replace('_', ' ')
                          + ": "
                          + incident.path("summary").asText()));
    }
    if (troubled.size() > MOST_ROWS) {
      paragraph("\n", "More servers are in trouble. The live page lists all.");
    }
    String silent =
        status
            .at("/agents/rows")
            .valueStream()
            .filter(agent -> agent.path("state").asText().equals("silent"))
            .map(agent -> agent.path("host").asText())
            .collect(Collectors.joining(", "));
    if (!silent.isEmpty()) {
      paragraph("\n", "Silent agents: " + silent);
    }
    status
        .at("/paths/rows")
        .valueStream()
        .filter(path -> path.hasNonNull("reason"))
        .limit(MOST_PATHS)
        .forEach(
            path ->
                paragraph("\n", path.path("path").asText() + ": " + path.path("reason").asText()));
    return out.toString();
  }

  private void models(JsonNode models) {
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("Model", "Tokens/s", "Running", "Queued", "Replicas")));
    models
        .path("rows")
        .valueStream()
        .limit(MOST_ROWS)
        .forEach(
            model ->
                rows.add(
                    List.of(
                        Terminal.cut(Terminal.text(model.path("model").asText()), NAME_COLUMNS),
                        figure(model, "throughput"),
                        figure(model, "running"),
                        figure(model, "queued"),
                        counts(model))));
    if (rows.size() > 1) {
      out.append('\n');
      Terminal.table(rows)
          .lines()
          .forEach(line -> out.append(Terminal.cut(line.substring(2), COLUMNS)).append('\n'));
    }
    if (models.path("total").asInt() > MOST_ROWS) {
      paragraph("", "and " + (models.path("total").asInt() - MOST_ROWS) + " more models");
    }
  }

  private static String counts(JsonNode parent) {
    return parent
        .path("counts")
        .propertyStream()
        .map(count -> count.getValue() + " " + count.getKey())
        .collect(Collectors.joining(", "));
  }

  private static String figure(JsonNode parent, String key) {
    return Words.amount(Math.rint(parent.path(key).asDouble()));
  }

  /** The lead is an indent, or a line break for a blank line above. */
  private void paragraph(String lead, String text) {
    String indent = lead.equals("\n") ? "" : lead;
    int room = COLUMNS - indent.length();
    out.append(indent.isEmpty() ? lead : "");
    Pattern.compile(".{1," + room + "}(?: +|$)|.{" + room + "}")
        .matcher(Terminal.text(text))
        .results()
        .forEach(line -> out.append(indent).append(line.group().stripTrailing()).append('\n'));
  }
}
