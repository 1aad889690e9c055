package tokentail.exporter.report;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import tokentail.events.text.Words;

/** The sentence with which a report begins. */
final class Verdict {
  private Verdict() {}

  static long incidents(JsonNode report) {
    return report.path("counts").valueStream().mapToLong(JsonNode::asLong).sum();
  }

  static String of(JsonNode report) {
    JsonNode results = report.path("results");
    if (report.path("servers").isEmpty()) {
      return results.isEmpty() ? "No server's log and no result was found." : onResults(results);
    }
    return onServers(report) + (results.isEmpty() ? "" : " " + onResults(results));
  }

  private static String onResults(JsonNode results) {
    long findings = results.valueStream().mapToLong(block -> block.path("findings").size()).sum();
    return "%s in the results of %s."
        .formatted(
            findings == 0 ? "Nothing stands out" : Words.count((double) findings, "finding"),
            Words.count(results.size(), "benchmark"));
  }

  private static String onServers(JsonNode report) {
    JsonNode servers = report.path("servers");
    long incidents = incidents(report);
    String all = Words.count(servers.size(), "server");
    if (incidents > 0) {
      long troubled =
          servers.valueStream().filter(server -> server.path("incidents").asLong() > 0).count();
      return "%s on %s: %s."
          .formatted(
              Words.count((double) incidents, "incident"),
              troubled == servers.size() ? all : troubled + " of " + all,
              report
                  .path("counts")
                  .propertyStream()
                  .map(kind -> kind.getValue().asLong() + " " + kind.getKey().replace('_', ' '))
                  .collect(joining(", ")));
    }
    if (servers.size() == 1) {
      return "No incident: "
          + servers.get(0).path("summary").asText().replaceFirst("^no incident(, )?", "")
          + ".";
    }
    long cutShort =
        servers
            .valueStream()
            .filter(server -> server.path("ends_with_work_in_flight").asBoolean())
            .count();
    return "No incident on "
        + all
        + "."
        + (cutShort == 0
            ? ""
            : " %s with work in flight: %s."
                .formatted(
                    cutShort == 1 ? "1 log ends" : cutShort + " logs end", ServerRecord.CUT_SHORT));
  }
}
