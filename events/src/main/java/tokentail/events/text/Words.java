package tokentail.events.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Numbers, counts and times as they stand in a sentence. */
public final class Words {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private Words() {}

  public static String time(long millis) {
    return TIME.format(Instant.ofEpochMilli(millis));
  }

  /** Such as 0.25, 2.5, 25 or 2,500. */
  public static String amount(double value) {
    return value >= 10 || !Double.isFinite(value)
        ? String.format(Locale.ROOT, "%,.0f", value)
        : BigDecimal.valueOf(value).round(new MathContext(2)).stripTrailingZeros().toPlainString();
  }

  /** Such as "1 request" or "2,500 requests". */
  public static String count(double count, String noun) {
    long whole = Math.round(count);
    return String.format(Locale.ROOT, "%,d %s", whole, plural(whole, noun));
  }

  /** Such as "2500 events", for messages that a script may read. */
  public static String plainCount(long count, String noun) {
    return count + " " + plural(count, noun);
  }

  public static String plural(long count, String noun) {
    return noun + (count == 1 ? "" : noun.endsWith("ch") ? "es" : "s");
  }

  public static String percent(double ratio) {
    return Math.round(100 * ratio) + "%";
  }

  public static String duration(double seconds) {
    return seconds < 120
        ? amount(seconds) + " s"
        : seconds < 7200 ? amount(seconds / 60) + " min" : amount(seconds / 3600) + " h";
  }
}
