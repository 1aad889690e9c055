package tokentail.exporter.labels;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Set;

/** Makes label names and values of text that anyone may have written. */
public final class LabelText {
  public static final int MAX_LENGTH = 200;

  /** Goes before a source's label whose own name cannot be used. */
  static final String RENAMED = "source_";

  /** The labels of our own series, and those that Prometheus gives a meaning. */
  private static final Set<String> RESERVED =
      Set.of(
          ("host server engine model worker state file reason method path status outcome origin tag"
                  + " workload concurrency tool request_rate run statistic le quantile")
              .split(" ", -1));

  private LabelText() {}

  public static boolean isReserved(String name) {
    return RESERVED.contains(name);
  }

  /** The snake_case name under which a source's label is exported. */
  public static String name(String raw) {
    String name = raw;
    if (!isSnakeCase(name)) {
      name =
          name.substring(0, Math.min(name.length(), MAX_LENGTH / 2))
              .replaceAll("(?<=[a-z])(?=[A-Z])", "_")
              .replaceAll("[^A-Za-z0-9_]", "_")
              .toLowerCase(Locale.ROOT);
    }
    boolean usable = !name.isEmpty() && name.charAt(0) >= 'a' && !RESERVED.contains(name);
    return usable ? name : RENAMED + name;
  }

  private static boolean isSnakeCase(String name) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (!((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_')) {
        return false;
      }
    }
    return name.length() <= MAX_LENGTH;
  }

  /**
   * The text without control characters or broken surrogates. One that is too long ends in a hash
   * of the whole, so that long names stay apart.
   */
  public static String value(String raw) {
    if (isPlain(raw)) {
      return raw;
    }
    String ending = isTooLong(raw) ? String.format(Locale.ROOT, "~%08x", raw.hashCode()) : "";
    StringBuilder text = new StringBuilder();
    raw.codePoints()
        .limit(MAX_LENGTH - ending.length())
        .map(c -> isPrintable(c) ? c : 0xFFFD)
        .forEach(text::appendCodePoint);
    return text.append(ending).toString();
  }

  /** A value as it stands between the quotes of Prometheus' and OpenMetrics' text. */
  public static String escaped(String value) {
    return value.indexOf('\\') < 0 && value.indexOf('"') < 0 && value.indexOf('\n') < 0
        ? value
        : value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
  }

  public static boolean isTooLong(String raw) {
    return raw.length() > MAX_LENGTH && raw.codePointCount(0, raw.length()) > MAX_LENGTH;
  }

  private static boolean isPlain(String raw) {
    for (int i = 0; i < raw.length(); i++) {
      if (!isPrintable(raw.charAt(i))) {
        return false;
      }
    }
    return raw.length() <= MAX_LENGTH;
  }

  private static boolean isPrintable(int c) {
    return !Character.isISOControl(c)
        && (c < Character.MIN_SURROGATE || c > Character.MAX_SURROGATE);
  }

  /** A number as a person would write it: 4, not 4.0. */
  public static String number(double value) {
    return value(BigDecimal.valueOf(value).stripTrailingZeros().toPlainString());
  }
}
