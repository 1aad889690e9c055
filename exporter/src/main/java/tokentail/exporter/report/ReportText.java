package tokentail.exporter.report;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.advice.Advice;
import tokentail.exporter.pages.AdviceRow;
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
    Map<String, ReportedGroup> groups = new HashMap<>();
    report
        .groups()
        .forEach(group -> group.group().incidents().forEach(id -> groups.put(id, group)));
    Map<Object, List<ReportedIncident>> together =
        report.incidents().stream()
            .collect(
                Collectors.groupingBy(
                    incident ->
                        requireNonNullElse(
                            (Object) groups.get(incident.row().id()), incident.row().id()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    together.forEach(
        (cause, incidents) -> {
          if (cause instanceof ReportedGroup group) {
            group(group, incidents);
          } else {
            incidents.forEach(this::incident);
          }
        });
    if (report.incidents().size() < Headline.total(report.counts())) {
      out.append(
          "\nNo more than %s incidents are listed.\n".formatted(Words.amount(EndedIncidents.MOST)));
    }
    if (!report.advice().isEmpty()) {
      out.append("\nAdvice\n");
      report.advice().forEach(this::advice);
    }
    section("Servers", report.servers().stream().map(this::row));
    if (!report.models().isEmpty()) {
      out.append(UsageTable.text(report.models()));
    }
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

  private void group(ReportedGroup group, List<ReportedIncident> incidents) {
    out.append('\n').append(Terminal.text(group.group().summary()));
    estimate(group.requestsAffected(), "request", "affected");
    estimate(group.lostTokens(), "token", "lost");
    out.append('\n');
    int start = out.length();
    incidents.forEach(this::incident);
    out.replace(
        start, out.length(), out.substring(start).replace("\n\n", "\n").stripLeading().indent(2));
  }

  private void advice(AdviceRow row) {
    Advice advice = row.advice();
    ServerName first = row.name();
    String others =
        row.alsoOn().isEmpty() ? "" : " and " + Words.count(row.alsoOn().size(), "other replica");
    out.append(
        "  %s%s: %s.\n    %s.%s\n"
            .formatted(
                name(first.server(), first.host(), first.labels()),
                others,
                advice.summary()
                    + (advice.busyShare() < 1
                        ? " (" + Words.percent(advice.busyShare()) + " of its work)"
                        : ""),
                advice.change(),
                advice.gain() == null ? "" : " Likely gain: " + advice.gain() + "."));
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
        .append(
            incident.line() != null
                ? ":" + incident.line()
                : row.offset() > 0 ? ", byte " + row.offset() : "")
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
