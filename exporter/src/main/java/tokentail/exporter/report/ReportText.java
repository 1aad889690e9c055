package tokentail.exporter.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.pages.IncidentRow;
import tokentail.exporter.pages.ServerName;
import tokentail.exporter.pages.Terminal;

/**
 * A report for a terminal: the verdict, the incidents, the servers, and the files that gave
 * nothing.
 */
final class ReportText {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final Report report;
  private final Map<String, Long> namesakes;
  private final StringBuilder out = new StringBuilder();

  private ReportText(Report report) {
    this.report = report;
    namesakes =
        report.servers().stream()
            .collect(
                Collectors.groupingBy(server -> server.name().server(), Collectors.counting()));
  }

  static String time(Instant time) {
    return TIME.format(time);
  }

  static String of(Report report) {
    return new ReportText(report).write();
  }

  private String write() {
    out.append(Terminal.text(report.verdict())).append('\n');
    if (report.from() != null && report.to() != null) {
      out.append(
          "The logs run from %s to %s UTC.\n"
              .formatted(TIME.format(report.from()), TIME.format(report.to())));
    }
    report.incidents().forEach(this::incident);
    if (report.incidents().size() < Headline.total(report.counts())) {
      out.append(
          "\nNo more than %s incidents are listed.\n".formatted(Words.amount(EndedIncidents.MOST)));
    }
    section("Servers", report.servers().stream().map(this::row));
    report.results().forEach(block -> out.append('\n').append(ResultsText.of(block)));
    section(
        "Files that gave nothing, or not all that they hold",
        report.files().stream()
            .filter(file -> file.problem() != null)
            .map(
                file ->
                    List.of(
                        Terminal.text(
                            file.path() + ": " + file.reason() + ". " + file.cure() + "."))));
    return out.toString();
  }

  private List<String> row(ReportedServer server) {
    ServerName name = server.name();
    return List.of(
        name(name.server(), name.host(), name.labels()),
        Terminal.text(server.engine()),
        Terminal.text(server.model()),
        Terminal.text(server.summary()));
  }

  private void section(String title, Stream<List<String>> rows) {
    String table = Terminal.table(rows.toList());
    if (!table.isEmpty()) {
      out.append('\n').append(title).append('\n').append(table);
    }
  }

  private void incident(ReportedIncident incident) {
    IncidentRow row = incident.row();
    out.append(
        "\n%s  %s  %s%s\n  %s\n  %s"
            .formatted(
                TIME.format(row.start()),
                row.kind().inWords(),
                name(row.server(), row.host(), row.labels()),
                row.worker() == null ? "" : " " + Terminal.text(row.worker()),
                Terminal.text(row.summary()),
                length(incident)));
    estimate(incident.requestsAffected(), "request", "affected");
    estimate(incident.lostTokens(), "token", "lost");
    if (incident.costSince() != null
        && (incident.requestsAffected() != null || incident.lostTokens() != null)) {
      out.append(" since the range began");
    }
    if (incident.slowdown() != null) {
      out.append("; answers took ")
          .append(Words.amount(incident.slowdown()))
          .append(" times as long");
    }
    out.append("\n  ")
        .append(Terminal.text(row.file()))
        .append(incident.line() != null ? ":" + incident.line() : ", byte " + row.offset())
        .append('\n');
  }

  private static String length(ReportedIncident incident) {
    if (incident.seconds() == null) {
      return "Its log does not show for how long";
    }
    String length = Words.duration(incident.seconds().doubleValue());
    return incident.row().end() == null
        ? "Not over at its last line, after " + length
        : "Lasted " + length;
  }

  /** An estimate has two digits. */
  private void estimate(@Nullable Long count, String noun, String verb) {
    if (count != null) {
      double rough = BigDecimal.valueOf(count).round(new MathContext(2)).doubleValue();
      out.append("; about ").append(Words.count(rough, noun)).append(' ').append(verb);
    }
  }

  /** Namesakes are told apart by their host and labels. */
  private String name(String server, String host, Map<String, String> labels) {
    return Terminal.text(
        namesakes.getOrDefault(server, 1L) == 1
            ? server
            : Stream.concat(Stream.of(host), labels.values().stream())
                .collect(Collectors.joining(", ", server + " (", ")")));
  }
}
