package tokentail.exporter.results;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import tokentail.events.text.Words;

/** What a benchmark measures. */
public enum Quantity {
  PREFILL("prefill", "tokens/s"),
  DECODE("decode", "tokens/s"),
  OUTPUT("output", "tokens/s"),
  TOTAL("total", "tokens/s"),
  REQUESTS("requests", "a second"),
  SPEED("speed of a request", "tokens/s"),
  SUCCESS("requests that succeeded", "%"),
  TTFT("TTFT", "s"),
  TPOT("time per token", "s"),
  DURATION("whole request", "s");

  private final String key = name().toLowerCase(Locale.ROOT);
  private final String title;
  private final String unit;

  Quantity(String title, String unit) {
    this.title = title;
    this.unit = unit;
  }

  public String title() {
    return title;
  }

  public String unit() {
    return unit;
  }

  public boolean isLatency() {
    return unit.equals("s");
  }

  /** Three digits and the unit, such as "34.3 tokens/s" or "283 ms". */
  public static String inWords(double value, String unit) {
    if (unit.equals("s") && value < 1) {
      return digits(1000 * value) + " ms";
    }
    return digits(value) + (unit.equals("%") ? "" : " ") + unit;
  }

  public static String digits(double value) {
    return value >= 100
        ? Words.amount(value)
        : BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  /** Its name in JSON, in stored state and in labels. */
  @Override
  public String toString() {
    return key;
  }
}
