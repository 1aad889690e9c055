package tokentail.events;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What came of reading a path: one that the user gave, or one file.
 *
 * @param engine whose log it is, if it has no statistics. It is not sent in heartbeats
 * @param problem why it gave nothing, or not all that it holds; null if nothing is wrong
 */
public record PathStatus(
    String path,
    long files,
    long linesRead,
    long linesRecognised,
    @Nullable Problem problem,
    @Nullable String engine) {
  public PathStatus(
      String path, long files, long linesRead, long linesRecognised, @Nullable Problem problem) {
    this(path, files, linesRead, linesRecognised, problem, null);
  }

  /** The most that one agent reports. */
  public static final int MOST_ROWS = 100;

  private static final int LONGEST_PATH = 512;
  private static final int MOST_PATH_CHARS = 16_384;

  /** As many as a heartbeat may hold, problems first. A very long path loses its start. */
  public static List<PathStatus> bounded(List<PathStatus> all) {
    List<PathStatus> kept = new ArrayList<>();
    int chars = 0;
    for (PathStatus row :
        all.stream()
            .sorted(Comparator.comparing(each -> each.problem == null))
            .limit(MOST_ROWS)
            .toList()) {
      int excess = row.path.codePointCount(0, row.path.length()) - LONGEST_PATH;
      String path =
          excess <= 0
              ? row.path
              : "…" + row.path.substring(row.path.offsetByCodePoints(0, excess + 1));
      chars += path.length();
      if (chars > MOST_PATH_CHARS) {
        break;
      }
      kept.add(new PathStatus(path, row.files, row.linesRead, row.linesRecognised, row.problem));
    }
    return List.copyOf(kept);
  }

  /** Later releases add to this list. */
  public enum Problem {
    NO_SUCH_PATH("there is no such path", "Check its spelling, and in a container its mount"),
    NO_FILES("no file is there", "Check the glob and any exclude"),
    EMPTY("it is empty", "Redirect the server's stderr as well as its stdout"),
    UNKNOWN_FORMAT("it is not in a known format", "Run tokentail parse --explain on it"),
    NO_STATISTICS(
        "it has no statistics and no requests",
        "Run tokentail parse --explain on it, which names the flags that its server needs"),
    NOT_A_LOG("it is not text", "If it is an archive, unpack it or give it to tokentail report"),
    UNREADABLE("it is unreadable", "Let tokentail's user read it and list its folder"),
    DAMAGED("it is damaged, and was read as far as it goes", "Fetch it again"),
    NESTED_ARCHIVE(
        "it is an archive within an archive, which is not opened", "Unpack the outer one"),
    TOO_LARGE("it expands past the limit of 8 GiB or 100,000 members", "Unpack it, or split it"),
    LEFT_OUT(
        "its files are left out as too old, too many, or another agent's",
        "Raise --ignore-older or --max-files, or stop the other agent"),
    UNKEYED(
        "its records are not keyed by node, so a server's lines are spread over partitions",
        "Have the shipper key each record by its node"),
    NOT_AN_ENGINE(
        "it is not the metrics page of a known engine",
        "Check its port and path, and start SGLang with --enable-metrics or llama.cpp with --metrics"),
    NO_ANSWER("it does not answer", "Check its address, the network, and for https its ca-file"),
    BAD_SELECTOR("it does not understand the selector", "Write it as for kubectl --selector"),
    NOT_ALLOWED(
        "it refuses tokentail",
        "Check the source's bearer-token-file, or on Kubernetes the right to list and watch pods"),
    /** Stands for a problem whose name a later release added. */
    OTHER("it has a problem that this release does not know", "Upgrade the exporter");

    private final String text = name().toLowerCase(Locale.ROOT);
    private final String explanation;

    private final String cure;

    Problem(String explanation, String cure) {
      this.cure = cure;
      this.explanation = explanation;
    }

    /** A few words that can follow the path and a colon. */
    public String explanation() {
      return explanation;
    }

    /** What to do about it, as a sentence with no full stop. */
    public String cure() {
      return cure;
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
