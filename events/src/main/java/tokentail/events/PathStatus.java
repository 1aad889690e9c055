package tokentail.events;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What came of reading a path: one that the user gave, or one file.
 *
 * @param problem why it gave nothing, or not all that it holds; null if nothing is wrong
 */
public record PathStatus(
    String path, long files, long linesRead, long linesRecognised, @Nullable Problem problem) {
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
    NO_SUCH_PATH("there is no such path"),
    NO_FILES("no file is there"),
    EMPTY("it is empty"),
    UNKNOWN_FORMAT("it is not in a known format"),
    NOT_A_LOG("it is not text"),
    UNREADABLE("it is unreadable"),
    DAMAGED("it is damaged, and was read as far as it goes"),
    NESTED_ARCHIVE("it is an archive within an archive, which is not opened"),
    TOO_LARGE("it expands past the limit of 8 GiB or 100,000 members"),
    LEFT_OUT("its files are left out as too old, too many, or another agent's"),
    UNKEYED("its records are not keyed by node, so a server's lines are spread over partitions"),
    /** Stands for a problem whose name a later release added. */
    OTHER("it has a problem that this release does not know");

    private final String text = name().toLowerCase(Locale.ROOT);
    private final String explanation;

    Problem(String explanation) {
      this.explanation = explanation;
    }

    /** A few words that can follow the path and a colon. */
    public String explanation() {
      return explanation;
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
