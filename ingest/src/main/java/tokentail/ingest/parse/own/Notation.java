package tokentail.ingest.parse.own;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.text.Line;

/** How a format's records are written. */
interface Notation {
  /**
   * The most bytes that a pattern sees, that a logfmt value keeps, or that precede a JSON object.
   */
  int LONGEST_TEXT = 64 * 1024;

  /**
   * A record in a line.
   *
   * @param open whether a value ends with the line, and so would be wrong if the line were cut
   */
  record Found(Keyed values, boolean open) {}

  /** Leaves the line's position as it is. */
  @Nullable Found find(Line line);

  static Line head(Line line) {
    return line.part(line.at(), Math.min(line.end(), line.at() + LONGEST_TEXT));
  }

  static String text(Line line, int from, int to) {
    return new String(line.bytes(), from, to - from, UTF_8);
  }

  static Notation of(Regex pattern) {
    return line -> pattern.find(text(line, line.at(), head(line).end()));
  }
}
