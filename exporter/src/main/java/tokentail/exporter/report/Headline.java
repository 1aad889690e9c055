package tokentail.exporter.report;

import java.util.List;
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

  static String of(
      Map<IncidentKind, Long> counts, List<ReportedServer> servers, List<ResultBlock> results) {
    if (servers.isEmpty()) {
      return results.isEmpty() ? "No server's log and no result was found." : onResults(results);
    }
    return onServers(counts, servers) + (results.isEmpty() ? "" : " " + onResults(results));
  }

  private static String onResults(List<ResultBlock> results) {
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
      return "No incident: " + servers.get(0).summary().replaceFirst("^no incident(, )?", "") + ".";
    }
    long cutShort = servers.stream().filter(ReportedServer::endsWithWorkInFlight).count();
    String ends =
        " %s with work in flight: %s."
            .formatted(
                cutShort == 1 ? "1 log ends" : cutShort + " logs end", ServerHistory.CUT_SHORT);
    return "No incident on " + all + "." + (cutShort == 0 ? "" : ends);
  }
}
