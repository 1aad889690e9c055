package tokentail.ingest.parse.own;

import tokentail.events.text.Durations;
import tokentail.ingest.parse.text.Line;

/** Reads numbers that may carry a unit: {@code 12}, {@code 1.5s}, {@code 1m30s}, {@code 45%}. */
final class Amounts {

  private Amounts() {}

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
    // Divide, and never multiply by the inverse: stored checksums depend on the last digit.
    return Durations.sum(last, part -> number(part.number()) / part.perSecond());
  }

  /** A share of 1, or NaN. */
  static double share(String text, boolean percent) {
    boolean signed = text.endsWith("%");
    Line line = Line.of(signed ? text.substring(0, text.length() - 1).strip() : text);
    double value = line.number(signed || percent ? 2 : 0);
    return line.isEmpty() ? value : Double.NaN;
  }
}
