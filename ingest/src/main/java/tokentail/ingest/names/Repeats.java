package tokentail.ingest.names;

import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files in which a benchmark tool repeats a run. aiperf and genai-perf write each summary as
 * JSON and as CSV, and aiperf writes it again for each phase, its warm-up included.
 */
public final class Repeats {
  private static final Pattern SUMMARY =
      Pattern.compile(
          "(.*?)(?:/phases/(?:warmup|profiling))?(/[^/]*_(?:aiperf|genai_perf))\\.(?:csv|json)");

  private Repeats() {}

  /** Whether this file repeats a JSON summary that {@code isRead} too. Paths start with a slash. */
  public static boolean isRepeat(String path, Predicate<String> isRead) {
    Matcher summary = path.contains("perf.") ? SUMMARY.matcher(path) : null;
    if (summary == null || !summary.matches()) {
      return false;
    }
    String original = summary.group(1) + summary.group(2) + ".json";
    return !original.equals(path) && isRead.test(original);
  }
}
