package tokentail.ingest.parse.own;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Line;

/** Reads numbers that may carry a unit: {@code 12}, {@code 1.5s}, {@code 1m30s}, {@code 45%}. */
final class Amounts {
  /** How many of each make a second. Go writes the micro sign, and others the Greek letter. */
  private static final Map<String, Double> PER_SECOND =
      Map.of(
          "ns",
          1e9,
          "us",
          1e6,
          "µs",
          1e6,
          "μs",
          1e6,
          "ms",
          1e3,
          "s",
          1.0,
          "sec",
          1.0,
          "seconds",
          1.0,
          "m",
          1 / 60.0,
          "h",
          1 / 3600.0);

  private Amounts() {}

  /** How many of this unit make a second, or NaN if it is no unit of time. */
  static double perSecond(String unit) {
    return PER_SECOND.getOrDefault(unit, Double.NaN);
  }

  /** The number, or NaN if the text is anything more. */
  static double number(String text) {
    Line line = Line.of(text);
    double value = line.number();
    return line.isEmpty() ? value : Double.NaN;
  }

  /**
   * Seconds, or NaN. Of nginx's {@code 0.2, 1.4}, one for each upstream tried, it takes the last.
   */
  static double seconds(String text, double barePerSecond) {
    String last = text.substring(text.lastIndexOf(", ") + 1).strip();
    double bare = number(last);
    if (!Double.isNaN(bare) || last.isEmpty()) {
      return bare / barePerSecond;
    }
    Line line = Line.of(last);
    double sum = 0;
    while (!line.isEmpty() && !Double.isNaN(sum)) {
      double value = line.number();
      line.skipSpaces();
      int start = line.at();
      while (!line.isEmpty() && !Bytes.isDigit(line.peek())) {
        line.moveTo(line.at() + 1);
      }
      sum += value / perSecond(requireNonNullElse(line.text(start, line.at()), ""));
    }
    return sum;
  }

  /** A share of 1, or NaN. */
  static double share(String text, boolean percent) {
    boolean signed = text.endsWith("%");
    Line line = Line.of(signed ? text.substring(0, text.length() - 1).strip() : text);
    double value = line.number(signed || percent ? 2 : 0);
    return line.isEmpty() ? value : Double.NaN;
  }
}
