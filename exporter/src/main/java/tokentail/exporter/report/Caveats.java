package tokentail.exporter.report;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import tokentail.events.Notice;
import tokentail.events.PathStatus;
import tokentail.events.text.Words;

/**
 * What a report could not see, which its headline must admit.
 *
 * @param incomplete whether input that might show an incident was left out or mixed up
 */
record Caveats(List<String> sentences, boolean incomplete) {
  private static final Set<PathStatus.Problem> PARTLY_READ =
      EnumSet.of(
          PathStatus.Problem.NO_SUCH_PATH,
          PathStatus.Problem.UNREADABLE,
          PathStatus.Problem.DAMAGED,
          PathStatus.Problem.NESTED_ARCHIVE,
          PathStatus.Problem.TOO_LARGE,
          PathStatus.Problem.LEFT_OUT);

  static Caveats of(List<PathStatus> files, List<ServerHistory> servers, boolean droppedServers) {
    List<String> sentences = new ArrayList<>();
    add(
        sentences,
        files.stream().filter(file -> PARTLY_READ.contains(file.problem())).count(),
        "%s could not be read, or not whole.",
        "path");
    add(
        sentences,
        having(servers, Notice.Kind.LOG_SHARED),
        "Several servers write to %s, where one can hide another's trouble: use journalctl -o json.",
        "log");
    if (droppedServers) {
      sentences.add("Servers past --max-servers were left out.");
    }
    boolean incomplete = !sentences.isEmpty();
    add(
        sentences,
        having(servers, Notice.Kind.LOG_GAP),
        "Lines are missing from %s, where the file has a hole.",
        "log");
    add(
        sentences,
        files.stream().filter(file -> file.problem() == PathStatus.Problem.NO_STATISTICS).count(),
        "There are no statistics in %s of a known engine.",
        "log");
    return new Caveats(sentences, incomplete);
  }

  private static long having(List<ServerHistory> servers, Notice.Kind notice) {
    return servers.stream().filter(server -> server.had(notice)).count();
  }

  private static void add(List<String> sentences, long count, String sentence, String noun) {
    if (count > 0) {
      sentences.add(sentence.replace("%s", Words.count((double) count, noun)));
    }
  }
}
