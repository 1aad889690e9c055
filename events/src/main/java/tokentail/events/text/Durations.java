package tokentail.events.text;

import java.math.BigDecimal;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads durations as people and programs write them: {@code 30s}, {@code 38.4µs}, {@code 1h30m}.
 */
public final class Durations {
  /** How many of each make a second. Go writes the micro sign, and others the Greek letter. */
  private static final Map<String, Double> PER_SECOND =
      Map.ofEntries(
          Map.entry("ns", 1e9),
          Map.entry("us", 1e6),
          Map.entry("µs", 1e6),
          Map.entry("μs", 1e6),
          Map.entry("ms", 1e3),
          Map.entry("s", 1.0),
          Map.entry("sec", 1.0),
          Map.entry("seconds", 1.0),
          Map.entry("m", 1 / 60.0),
          Map.entry("h", 1 / 3600.0),
          Map.entry("d", 1 / 86_400.0),
          Map.entry("w", 1 / 604_800.0));

  private static final Pattern PART =
      Pattern.compile("\\G(\\d{1,20}(?:\\.\\d{1,30})?(?:[eE][-+]?\\d{1,3})?) *([a-zµμ]+)");

  /** A number as it was written, and how many of its unit make a second. */
  public record Part(String number, double perSecond) {
    /** 38.4 ms is 0.0384, where a division gives 0.038399999999999997. */
    private double exactSeconds() {
      return perSecond > 1
          ? new BigDecimal(number).movePointLeft((int) Math.log10(perSecond)).doubleValue()
          : Double.parseDouble(number) * Math.rint(1 / perSecond);
    }
  }

  private Durations() {}

  /** How many of this unit make a second, or NaN if it is no unit of time. */
  public static double perSecond(String unit) {
    return PER_SECOND.getOrDefault(unit, Double.NaN);
  }

  /** The seconds, or NaN if the text is anything but numbers with units. */
  public static double seconds(String text) {
    return sum(text, Part::exactSeconds);
  }

  /** The same, with another way to turn each part into seconds. */
  public static double sum(String text, ToDoubleFunction<Part> seconds) {
    Matcher part = PART.matcher(text);
    double total = 0;
    int end = 0;
    while (part.find() && PER_SECOND.containsKey(part.group(2))) {
      total += seconds.applyAsDouble(new Part(part.group(1), perSecond(part.group(2))));
      end = part.end();
    }
    return end > 0 && end == text.length() ? total : Double.NaN;
  }
}
