package tokentail.ingest.parse.results;

import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as spreadsheets write them: {@code 1,210.5}, {@code 1.210,5}, {@code 1 210,5}. */
final class CellNumbers {
  private static final int LONGEST = 64;

  /** A spread follows its sign, or any other symbol that stands apart between two numbers. */
  private static final Pattern SPREAD_OR_SPACE =
      Pattern.compile("(?:±|\\+/-| \\P{ASCII}+ \\d).*|[\\h'’]");

  private static final Pattern PLAIN = Pattern.compile("-?\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?");
  private static final Pattern AMBIGUOUS = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern COMMA_GROUPS =
      Pattern.compile("[1-9]\\d{0,2}(?:,\\d{3})+(?:\\.\\d+)?");
  private static final Pattern POINT_GROUPS =
      Pattern.compile("[1-9]\\d{0,2}(?:\\.\\d{3})+(?:,\\d+)?");
  private static final Pattern COUNT =
      Pattern.compile(
          ".*(?:[tT]okens|_token_count|_len|_ns)|total_requests|n_.*|pp|tg|concurrency");

  private CellNumbers() {}

  static boolean isNumber(String cell) {
    return plain(cell, "", ',', advice -> {}) != null;
  }

  /** The number as JSON would have it, less any {@code ± 3.1}, or null if the cell is none. */
  static @Nullable String plain(
      String cell, String column, char separator, Consumer<String> advice) {
    if (cell.length() > LONGEST) {
      return null;
    }
    String text = SPREAD_OR_SPACE.matcher(cell).replaceAll("");
    if (AMBIGUOUS.matcher(text).matches()) {
      text =
          groupsThousands(text, column, separator, advice)
              ? text.replace(",", "").replace(".", "")
              : text;
    } else if (COMMA_GROUPS.matcher(text).matches()) {
      text = text.replace(",", "");
    } else if (POINT_GROUPS.matcher(text).matches()) {
      text = text.replace(".", "");
    }
    text = text.replace(',', '.').replaceFirst("^\\+", "").replaceFirst("^\\.", "0.");
    return PLAIN.matcher(text).matches() ? text : null;
  }

  /** Settles {@code 1,234} and {@code 1.234} by the column and the separator, or says its guess. */
  private static boolean groupsThousands(
      String text, String column, char separator, Consumer<String> advice) {
    boolean comma = text.contains(",");
    if (COUNT.matcher(column).matches()) {
      return comma || separator == ';' || !text.endsWith("000");
    }
    boolean thousands = comma && separator == ',';
    if (comma != (separator == ';')) {
      advice.accept(
          "%s has numbers like %s, which is read as %s: if that is wrong, save them with a decimal point and no thousands separator"
              .formatted(
                  column, comma ? "1,234" : "1.234", thousands ? "1234" : "a little over 1"));
    }
    return thousands;
  }
}
