package tokentail.ingest.parse.own;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.text.Statuses;

/** A test of one value: {@code status >= 500}, {@code path ~ ^/v1/}, or a key by itself. */
public final class Condition {
  private static final Pattern FORM =
      Pattern.compile("\\s*([^\\s=!<>~]+)\\s*(?:(==?|!=|>=|<=|>|<|!?~)\\s*(\\S.*?))?\\s*");
  private static final Pattern STATUS_KEY =
      Pattern.compile("(?i).*(?:status|status_?code|state|outcome|result|level)|code");
  private static final Set<String> NOTHING = Set.of("false", "no", "0", "none");

  final String key;
  private final Predicate<@Nullable String> test;

  private Condition(String key, Predicate<@Nullable String> test) {
    this.key = key;
    this.test = test;
  }

  /** A key by itself must have a value. Throws {@link IllegalArgumentException} for a mistake. */
  public static Condition of(String text) {
    return parse(text, key -> Condition::isSomething);
  }

  /** The same, but a key by itself is read by its name: as a status, a success flag or an error. */
  public static Condition ofFailure(String text) {
    return parse(
        text,
        key -> {
          if (STATUS_KEY.matcher(key).matches()) {
            return Statuses::isFailure;
          }
          return key.matches("(?:.*\\.)?(?:ok|success)")
              ? value -> value != null && !isSomething(value)
              : Condition::isSomething;
        });
  }

  /** Holds if the key has any of these values. */
  public static Condition oneOf(String key, List<String> values) {
    return new Condition(key, value -> values.stream().anyMatch(wanted -> same(value, wanted)));
  }

  private static Condition parse(String text, Function<String, Predicate<@Nullable String>> bare) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new IllegalArgumentException("'" + text + "' is not a condition such as status >= 500");
    }
    String key = form.group(1);
    return new Condition(
        key, form.group(2) == null ? bare.apply(key) : test(form.group(2), form.group(3)));
  }

  private static Predicate<@Nullable String> test(String operator, String operand) {
    if (operand.matches("[^\"']*\\s(?:and|or|&&|\\|\\|)\\s.*[=<>~].*")) {
      throw new IllegalArgumentException(
          "'" + operand + "' holds a second condition: write them as a list");
    }
    String wanted = operand.replaceFirst("^([\"'])(.*)\\1$", "$2");
    return switch (operator) {
      case "=", "==" -> value -> same(value, wanted);
      case "!=" -> value -> !same(value, wanted);
      case "~", "!~" -> {
        Regex regex = new Regex(wanted);
        boolean found = operator.equals("~");
        yield value -> (value != null && regex.isFoundIn(value)) == found;
      }
      default -> comparison(operator, wanted);
    };
  }

  private static Predicate<@Nullable String> comparison(String operator, String operand) {
    double limit = Amounts.number(operand);
    if (Double.isNaN(limit)) {
      throw new IllegalArgumentException(operator + " needs a number, not '" + operand + "'");
    }
    return value -> {
      double number = value == null ? Double.NaN : Amounts.number(value);
      return (operator.endsWith("=") && number == limit)
          || (operator.startsWith(">") ? number > limit : number < limit);
    };
  }

  private static boolean same(@Nullable String value, String wanted) {
    return value == null
        ? wanted.isEmpty() || wanted.equals("null")
        : value.equalsIgnoreCase(wanted) || Amounts.number(value) == Amounts.number(wanted);
  }

  private static boolean isSomething(@Nullable String value) {
    return value != null && !NOTHING.contains(value.toLowerCase(Locale.ROOT));
  }

  boolean isOnClientError(Keyed record) {
    return Statuses.isClientError(record.get(key)) && holds(record);
  }

  boolean holds(Keyed record) {
    return test.test(record.get(key));
  }
}
