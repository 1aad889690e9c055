package tokentail.events;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What came of reading a path: one that the user gave, or one file.
 *
 * @param problem why it gave nothing, or not all that it holds; null if nothing is wrong
 */
public record PathStatus(
    String path, long files, long linesRead, long linesRecognised, @Nullable Problem problem) {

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
    TOO_LARGE("it expands past the limit of 8 GiB or 100,000 members");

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
