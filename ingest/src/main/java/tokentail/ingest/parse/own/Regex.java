package tokentail.ingest.parse.own;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A user's regular expression. RE2/J, which only this class loads, takes time linear in the text.
 */
final class Regex {
  private static final int MOST_INSTRUCTIONS = 5000;
  private static final int LONGEST_REPEAT = 1000;

  private final Pattern pattern;
  private final Map<String, Integer> groups;

  Regex(String text) {
    if (repeats(text) > LONGEST_REPEAT) {
      throw tooLarge();
    }
    try {
      pattern = Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          e.getDescription()
              + " at `"
              + e.getPattern()
              + "`: the syntax is RE2's, which has no look-around or back-references",
          e);
    }
    if (pattern.programSize() > MOST_INSTRUCTIONS) {
      throw tooLarge();
    }
    groups = pattern.namedGroups();
  }

  private static IllegalArgumentException tooLarge() {
    return new IllegalArgumentException(
        "it is too large: write + or * in place of long counted repeats");
  }

  /**
   * The product of the counts on groups. RE2/J writes nested repeats out, and would fill the heap.
   */
  private static double repeats(String text) {
    return java.util.regex.Pattern.compile("\\)\\{(?:\\d+,)?(\\d+),?}")
        .matcher(text)
        .results()
        .mapToDouble(count -> Math.max(1, Double.parseDouble(count.group(1))))
        .reduce(1, (a, b) -> a * b);
  }

  Set<String> groupNames() {
    return groups.keySet();
  }

  boolean isFoundIn(String text) {
    return pattern.matcher(text).find();
  }

  /** The named groups of the first match, or null. */
  Notation.@Nullable Found find(String text) {
    Matcher match = pattern.matcher(text);
    if (!match.find()) {
      return null;
    }
    return new Notation.Found(
        key -> groups.containsKey(key) ? match.group(key) : null,
        groups.values().stream().anyMatch(group -> match.end(group) == text.length()));
  }
}
