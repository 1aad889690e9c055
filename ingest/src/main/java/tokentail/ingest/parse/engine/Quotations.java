package tokentail.ingest.parse.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Pattern;
import tokentail.ingest.parse.text.Bytes;

/**
 * Tells a logger's prefix from the start of a message. An error message can end in a client's text,
 * so what looks like a record behind one is none.
 */
final class Quotations {
  /**
   * Two words of a sentence, or one before a colon. Levels are in capitals, and loggers have dots.
   */
  private static final Pattern MESSAGE =
      Pattern.compile("(?<![\\w.\\[-])(?:[A-Z]?[a-z]++ [a-z]++[ :=]|[A-Z][a-z]\\w*+: )");

  private static final Pattern EXCEPTION = Pattern.compile("(?:Error|Exception)[:(]");

  private Quotations() {}

  /** Whether a message has begun between a line's first stamp, or its start, and this place. */
  static boolean followsMessage(byte[] bytes, int from, int at) {
    return mayHoldWords(bytes, from, at) && MESSAGE.matcher(text(bytes, from, at)).find();
  }

  /** The same for what precedes a stamp, where a wrapper's prefix may have any words. */
  static boolean followsException(byte[] bytes, int from, int at) {
    return Bytes.indexOf(bytes, from, at, 'E') < at
        && EXCEPTION.matcher(text(bytes, from, at)).find();
  }

  /** Most lines have only ranks there. */
  private static boolean mayHoldWords(byte[] bytes, int from, int to) {
    for (int at = from; at < to; at++) {
      if (bytes[at] >= 'a' && bytes[at] <= 'z') {
        return true;
      }
    }
    return false;
  }

  private static String text(byte[] bytes, int from, int to) {
    return new String(bytes, from, to - from, ISO_8859_1);
  }
}
