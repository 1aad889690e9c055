package tokentail.exporter.report;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import tokentail.events.text.Words;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.pages.ResultBlock;

/** The sentence with which a report begins. */
final class Headline {
  private Headline() {}

  static long total(Map<IncidentKind, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  /** {@code allLines} are the times of the input's lines, in the range or not. */
  static String of(
      Map<IncidentKind, Long> counts,
      List<ReportedServer> servers,
      List<ResultBlock> results,
      Caveats caveats,
      LongSummaryStatistics allLines) {
    List<String> sentences = new ArrayList<>();
    if (!servers.isEmpty()) {
      sentences.add(
          counts.isEmpty() && caveats.incomplete()
              ? "No incident in the part that could be judged."
              : onServers(counts, servers));
    }
    if (!results.isEmpty()) {
      sentences.add(onResults(results));
    }
    if (sentences.isEmpty()) {
      sentences.add(
          allLines.getCount() == 0
              ? "No server's figures and no result were found."
              : "Nothing was logged in that range. The input runs from %s to %s UTC."
                  .formatted(
                      ReportText.time(Instant.ofEpochMilli(allLines.getMin())),
                      ReportText.time(Instant.ofEpochMilli(allLines.getMax()))));
    }
    sentences.addAll(caveats.sentences());
    return String.join(" ", sentences);
  }

  private static String onResults(List<ResultBlock> results) {
    long failed = results.stream().filter(ResultBlock::mostlyFailed).count();
    if (failed > 0) {
      return "Most requests failed in runs of " + Words.count((double) failed, "benchmark") + ".";
    }
    int findings = results.stream().mapToInt(block -> block.findings().size()).sum();
    return "%s in the results of %s."
        .formatted(
            findings == 0 ? "Nothing stands out" : Words.count(findings, "finding"),
            Words.count(results.size(), "benchmark"));
  }

  private static String onServers(Map<IncidentKind, Long> counts, List<ReportedServer> servers) {
    String all = Words.count(servers.size(), "server");
    if (!counts.isEmpty()) {
      long troubled = servers.stream().filter(server -> server.incidents() > 0).count();
      return "%s on %s: %s."
          .formatted(
              Words.count((double) total(counts), "incident"),
              troubled == servers.size() ? all : troubled + " of " + all,
              counts.entrySet().stream()
                  .map(kind -> kind.getValue() + " " + kind.getKey().inWords())
                  .collect(Collectors.joining(", ")));
    }
    if (servers.size() == 1) {
      String rest = servers.get(0).summary().replaceFirst("^no incident(, )?", "");
      return "No incident" + (rest.isEmpty() || rest.startsWith(".") ? "" : ": ") + rest + ".";
    }
    long cutShort = servers.stream().filter(ReportedServer::endsWithWorkInFlight).count();
    String ends =
        " %s with work in flight: %s."
            .formatted(
                cutShort == 1 ? "1 log ends" : cutShort + " logs end", ServerSummary.CUT_SHORT);
    long failed =
        servers.stream().mapToLong(server -> requireNonNullElse(server.failedRequests(), 0L)).sum();
    return "No incident on "
        + all
        + (failed == 0 ? "." : ", and " + Words.count((double) failed, "failed request") + ".")
        + (cutShort == 0 ? "" : ends);
  }
}
