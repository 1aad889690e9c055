package tokentail.exporter.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static tokentail.exporter.report.Terminal.text;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.MathContext;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tokentail.events.text.Words;

/**
 * A report for a terminal: the verdict, the incidents, the servers, and the files that gave
 * nothing.
 */
final class ReportText {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final JsonNode report;
  private final Map<String, Long> namesakes;
  private final StringBuilder out = new StringBuilder();

  private ReportText(JsonNode report) {
    this.report = report;
    this.namesakes =
        report
            .path("servers")
            .valueStream()
            .collect(groupingBy(server -> server.path("server").asText(), Collectors.counting()));
  }

  static String of(JsonNode report) {
    return new ReportText(report).write();
  }

  private String write() {
    out.append(text(report.path("verdict"))).append('\n');
    if (report.has("from")) {
      out.append(
          "The logs run from %s to %s UTC.\n"
              .formatted(time(report.get("from")), time(report.get("to"))));
    }
    report.path("incidents").forEach(this::incident);
    if (report.path("incidents").size() < Verdict.incidents(report)) {
      out.append(
          "\nNo more than %s incidents are listed.\n".formatted(Words.amount(Episodes.MOST)));
    }
    section(
        "Servers",
        report
            .path("servers")
            .valueStream()
            .map(
                server ->
                    List.of(
                        name(server),
                        text(server.path("engine")),
                        text(server.path("model")),
                        text(server.path("summary")))));
    report.path("results").forEach(block -> out.append('\n').append(ResultsText.of(block)));
    section(
        "Files that gave nothing, or not all that they hold",
        report
            .path("files")
            .valueStream()
            .filter(file -> file.has("problem"))
            .map(file -> List.of(text(file.path("path")) + ": " + text(file.path("reason")))));
    return out.toString();
  }

  private void section(String title, Stream<List<String>> rows) {
    String table = Terminal.table(rows.toList());
    if (!table.isEmpty()) {
      out.append('\n').append(title).append('\n').append(table);
    }
  }

  private void incident(JsonNode incident) {
    out.append('\n')
        .append(time(incident.get("start")))
        .append("  ")
        .append(text(incident.path("kind")).replace('_', ' '))
        .append("  ")
        .append(name(incident))
        .append(incident.has("worker") ? " " + text(incident.get("worker")) : "")
        .append("\n  ")
        .append(text(incident.path("summary")))
        .append("\n  ")
        .append(length(incident));
    if (incident.has("requests_affected")) {
      out.append("; about ")
          .append(Words.count(rough(incident.get("requests_affected")), "request"))
          .append(" affected");
    }
    if (incident.has("lost_tokens")) {
      out.append("; about ")
          .append(Words.count(rough(incident.get("lost_tokens")), "token"))
          .append(" lost");
    }
    out.append("\n  ")
        .append(text(incident.path("file")))
        .append(
            incident.has("line") ? ":" + incident.get("line") : ", byte " + incident.get("offset"))
        .append('\n');
  }

  private static String length(JsonNode incident) {
    String length = Words.duration(incident.path("seconds").asDouble());
    return incident.has("end")
        ? "Lasted " + length
        : incident.has("seconds")
            ? "Lasted " + length + ", until its log ends"
            : "Its log does not show for how long";
  }

  /** An estimate has two digits. */
  private static double rough(JsonNode estimate) {
    return estimate.decimalValue().round(new MathContext(2)).doubleValue();
  }

  /** Namesakes are told apart by their host and labels. */
  private String name(JsonNode server) {
    String name = text(server.path("server"));
    return namesakes.getOrDefault(server.path("server").asText(), 1L) == 1
        ? name
        : Stream.concat(Stream.of(server.path("host")), server.path("labels").valueStream())
            .map(Terminal::text)
            .collect(joining(", ", name + " (", ")"));
  }

  private static String time(JsonNode time) {
    return TIME.format(Instant.parse(time.asText()));
  }
}
