package tokentail.ingest.once;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.events.EventType;
import tokentail.events.PathStatus.Problem;
import tokentail.events.text.Printable;
import tokentail.events.text.Words;
import tokentail.ingest.source.Findings;

/** Puts what was found in one file into words. */
record Explanation(String file, Findings found, @Nullable Problem problem, LineNumbers numbers) {
  private static final int MOST_SERVERS = 20;

  String text() {
    StringBuilder text = new StringBuilder(printable(file)).append('\n');
    if (found.lines() > 0) {
      rows(text, "Wrappers", List.of(listed(found.wrappers)));
      rows(text, "Engine", List.of(listed(found.engines)));
    }
    rows(text, "Results", results());
    rows(text, "Servers", servers());
    rows(text, "Lines", lines());
    rows(text, "Near misses", nearMisses());
    rows(text, "Problem", problem == null ? List.of() : List.of(describe(problem)));
    rows(text, "For more", Hints.of(found));
    return text.toString();
  }

  private List<String> results() {
    if (!found.resultFormats.isEmpty()) {
      return List.of(listed(found.resultFormats));
    }
    boolean own = found.engines.isEmpty() && found.events.containsKey(EventType.REQUEST);
    return own ? List.of("request records") : List.of();
  }

  private List<String> servers() {
    List<String> rows = new ArrayList<>();
    found.servers.stream()
        .limit(MOST_SERVERS)
        .map(server -> server.get(0) + (server.get(1).isEmpty() ? "" : " on " + server.get(1)))
        .forEach(rows::add);
    if (found.servers.size() > MOST_SERVERS) {
      rows.add("and " + (found.servers.size() - MOST_SERVERS) + " more");
    }
    return rows;
  }

  private List<String> lines() {
    List<String> rows = new ArrayList<>(List.of(found.lines() + " read"));
    found.events.forEach(
        (type, tally) ->
            rows.add(
                tally.lines()
                    + " gave "
                    + type
                    + (tally.count() == tally.lines() ? "" : " (" + tally.count() + " events)")));
    if (found.lines() > 0) {
      rows.add(found.linesWithoutEvent() + " gave no event");
    }
    return rows;
  }

  private List<String> nearMisses() {
    List<String> rows = new ArrayList<>();
    found.nearMisses.forEach(
        (reason, tally) -> {
          List<String> first = tally.firstOffsets().stream().map(this::place).distinct().toList();
          long more = tally.lines() - tally.firstOffsets().size();
          rows.add(
              Words.plural(first.size(), "line")
                  + " "
                  + String.join(", ", first)
                  + (more > 0 ? " and " + more + " more" : "")
                  + ": "
                  + reason);
        });
    return rows;
  }

  private String place(long offset) {
    Long line = numbers.lineAt(file, offset);
    return line == null ? "at byte " + offset : line.toString();
  }

  private static String describe(Problem problem) {
    return switch (problem) {
      case EMPTY -> "it is empty: check that the server's output goes there, stderr too";
      case UNKNOWN_FORMAT -> "no line is in a known format";
      case NOT_A_LOG -> "it is not a log";
      default -> problem.toString().toLowerCase(Locale.ROOT).replace('_', ' ');
    };
  }

  private static String listed(Set<String> names) {
    return names.isEmpty() ? "none" : String.join(", ", names);
  }

  private static void rows(StringBuilder text, String heading, List<String> rows) {
    for (int i = 0; i < rows.size(); i++) {
      text.append(
          String.format("  %-13s%s\n", i == 0 ? heading + ":" : "", printable(rows.get(i))));
    }
  }

  private static String printable(String text) {
    return Printable.of(text, '?');
  }
}
