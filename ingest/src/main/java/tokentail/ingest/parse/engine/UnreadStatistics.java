package tokentail.ingest.parse.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.events.Unrecognised;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Line;

/**
 * Counts the lines of one server that look like its periodic statistics and give no record, as
 * after an upgrade that changed their form. Other unread lines prove nothing: an idle server's log
 * also grows, with health checks and warnings.
 */
final class UnreadStatistics {
  /**
   * A working server prints this many other lines between two records, so they are not searched.
   */
  private static final int UNSEARCHED = 10;

  private static final int LINES_PER_EVENT = 10;
  private static final int LONGEST = 400;
  private static final int LEAST_FIGURES = 3;
  private static final boolean[] SEPARATORS = Bytes.table("[ :=|,]");
  private static final Pattern RATE =
      Pattern.compile(
          "throughput|\\bt(?:put|ps)\\b|_t(?:put|ps)\\b|tok(?:ens?)?(?:/s|_per_s)|per token");
  private static final Pattern RUNNING = Pattern.compile("running|active|in.?flight");
  private static final Pattern QUEUE = Pattern.compile("queue|waiting|pending");

  private int unread;
  private int alike;

  /**
   * Notes a line that gave no record. Returns an event for every tenth that looks like statistics.
   */
  @Nullable Unrecognised note(Line line) {
    if (unread < UNSEARCHED) {
      unread++;
    } else if (looksLikeStatistics(line) && ++alike == LINES_PER_EVENT) {
      alike = 0;
      return new Unrecognised(LINES_PER_EVENT);
    }
    return null;
  }

  /** Notes a line of statistics that was read. */
  void reset() {
    unread = 0;
    alike = 0;
  }

  /** The search ends at a quotation mark, because prompts quote logs. */
  static boolean looksLikeStatistics(Line line) {
    byte[] bytes = line.bytes();
    int limit = Math.min(line.end(), line.at() + LONGEST);
    int end = Bytes.indexOf(bytes, line.at(), Bytes.indexOf(bytes, line.at(), limit, '"'), '\'');
    int figures = 0;
    for (int at = line.at() + 1; at < end && figures < LEAST_FIGURES; at++) {
      if (SEPARATORS[bytes[at - 1] & 0xff] && Bytes.isDigit(bytes[at])) {
        figures += isNamed(bytes, line.at(), at) ? 1 : 0;
      }
    }
    if (figures < LEAST_FIGURES) {
      return false;
    }
    String text =
        new String(bytes, line.at(), end - line.at(), ISO_8859_1).toLowerCase(Locale.ROOT);
    // A rate in bytes is a transfer's or a download's.
    return (RATE.matcher(text).find() && !text.contains("b/s"))
        || (RUNNING.matcher(text).find() && QUEUE.matcher(text).find());
  }

  /**
   * Whether the digit starts a number that has a name before it, as in {@code running: 3}. A
   * stamp's parts do not.
   */
  private static boolean isNamed(byte[] bytes, int start, int digit) {
    int at = digit - 1;
    while (at >= start && SEPARATORS[bytes[at] & 0xff]) {
      at--;
    }
    return at >= start && at < digit - 1 && (bytes[at] == ')' || Character.isLetter(bytes[at]));
  }

  void save(ObjectNode state) {
    if (unread > 0) {
      state.put("unread", unread).put("unread_statistics", alike);
    }
  }

  void restore(JsonNode state) {
    unread = Math.max(0, state.path("unread").asInt());
    alike = Math.floorMod(state.path("unread_statistics").asInt(), LINES_PER_EVENT);
  }
}
