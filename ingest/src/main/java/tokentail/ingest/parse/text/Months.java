package tokentail.ingest.parse.text;

import java.time.Month;
import java.time.format.TextStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The short names of the months, in English and in 25 other languages. */
public final class Months {
  public static final int UNKNOWN = 0;

  private static final List<String> ENGLISH =
      List.of("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec");

  /** Loaded only for a log that needs it, since that takes a moment. */
  private static final class Others {
    static final Map<String, Integer> BY_NAME = load();

    /**
     * The C library's names differ from the JDK's in case and dots. A name that is two months is
     * unknown.
     */
    private static Map<String, Integer> load() {
      Map<String, Integer> months = new HashMap<>();
      for (String language :
          "cs da de el es fi fr hu id it ja ko nb nl pl pt ro ru sk sv th tr uk vi zh"
              .split(" ", -1)) {
        for (Month month : Month.values()) {
          for (TextStyle style : List.of(TextStyle.SHORT, TextStyle.SHORT_STANDALONE)) {
            String name = plain(month.getDisplayName(style, Locale.forLanguageTag(language)));
            for (String form : List.of(name, name.substring(0, Math.min(3, name.length())))) {
              months.merge(
                  form, month.getValue(), (one, other) -> one.equals(other) ? one : UNKNOWN);
            }
          }
        }
      }
      return months;
    }
  }

  private Months() {}

  /** From 1 for January, or {@link #UNKNOWN}. */
  public static int of(String name) {
    int english = ENGLISH.indexOf(name) + 1;
    return english != UNKNOWN ? english : Others.BY_NAME.getOrDefault(plain(name), UNKNOWN);
  }

  private static String plain(String name) {
    return name.toLowerCase(Locale.ROOT).replace(".", "");
  }
}
