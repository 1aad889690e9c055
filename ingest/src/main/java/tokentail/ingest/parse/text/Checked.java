package tokentail.ingest.parse.text;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Urls;

/** The checks on a value on its way from the input into an event. What fails them is absent. */
public final class Checked {
  public static final int LONGEST_TEXT = 200;
  public static final int MOST_EXTRAS = 32;
  private static final int LONGEST_URL = 4096;
  private static final double LARGEST_COUNT = 1e15;
  private static final Pattern KEYWORD = Pattern.compile("[\\w.-]{1,40}");

  private Checked() {}

  /** A finite number that is not negative. */
  public static @Nullable Double amount(double value) {
    return value >= 0 && Double.isFinite(value) ? Double.valueOf(Math.abs(value)) : null;
  }

  public static @Nullable Long count(double value) {
    return value >= 0 && value <= LARGEST_COUNT ? Long.valueOf(Math.round(value)) : null;
  }

  /** A name, without the credentials of any URL in it. */
  public static @Nullable String text(@Nullable String value) {
    if (value == null || value.isBlank()) {
      return null;
    }
    String text =
        Urls.withoutCredentials(value.substring(0, Math.min(value.length(), LONGEST_URL)).strip());
    if (text.length() <= LONGEST_TEXT) {
      return text;
    }
    boolean splitsPair = Character.isHighSurrogate(text.charAt(LONGEST_TEXT - 1));
    return text.substring(0, splitsPair ? LONGEST_TEXT - 1 : LONGEST_TEXT);
  }

  /** One word, such as a finish reason. A sentence in its place could be an error message. */
  public static @Nullable String keyword(@Nullable String value) {
    return value != null && KEYWORD.matcher(value).matches() ? value : null;
  }
}
