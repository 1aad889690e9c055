package tokentail.ingest.parse.own;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Field;
import tokentail.events.text.Durations;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Dates;

/** Where the value of one field is, and how it is read. */
public final class FieldMapping {
  /** What the keys of prompts, answers and credentials are called. */
  private static final Pattern PRIVATE =
      Pattern.compile(
          "(?i)(?:.*\\.)?(?:prompts?|messages|content|text|input|output|completion|response|answer|choices"
              + "|(?:request_|response_)?body|key|token|auth"
              // A credential's name has many prefixes, as in user_api_key and x-goog-api-key.
              + "|.*(?:authorization|cookies?|password|passwd|secret|credentials?|bearer|jwt"
              + "|(?:api|access|secret|private|subscription|auth|master|license|virtual)[_-]?keys?"
              + "|(?:api|access|auth|refresh|session|security|bearer|secret|hf)[_-]?token))");

  final Field target;
  private final List<String> from;
  private final @Nullable String minus;
  private final boolean percent;
  private final Stamps stamps;

  /** For each key of {@code from}. NaN if the source's {@code bare-unit} decides. */
  private final double[] perSecond;

  /**
   * Throws {@link IllegalArgumentException} if the parts do not suit the field.
   *
   * @param name the field's name, one of {@link FieldNames#all}
   * @param from keys, of which the first with a value is taken
   * @param minus the key of a value to subtract, such as a request's start
   */
  public FieldMapping(
      String name,
      List<String> from,
      @Nullable String minus,
      @Nullable String unit,
      @Nullable String layout) {
    target = requireNonNull(FieldNames.all().get(name));
    this.from = List.copyOf(from);
    this.minus = minus;
    percent = "%".equals(unit) || "percent".equals(unit);
    stamps = new Stamps(layout);
    if (from.isEmpty()) {
      throw new IllegalArgumentException("say where its value is, as in \"from: KEY\"");
    }
    if (layout != null && target.kind != Field.Kind.TIME) {
      throw new IllegalArgumentException("only time has a layout");
    }
    if (minus != null && target.kind != Field.Kind.SECONDS) {
      throw new IllegalArgumentException("only a field in seconds can have minus");
    }
    if (target.kind == Field.Kind.TEXT) {
      from.forEach(FieldMapping::refusePrivate);
    }
    perSecond =
        from.stream()
            .mapToDouble(key -> unit == null ? unitInNames(name, key) : checked(unit))
            .toArray();
  }

  /** Throws {@link IllegalArgumentException} for a key whose text must not leave the parser. */
  static void refusePrivate(String key) {
    if (PRIVATE.matcher(key).matches()) {
      throw new IllegalArgumentException(
          "\""
              + key
              + "\" is named like a prompt, an answer or a credential, which are never copied: take a short name from another key");
    }
  }

  private double checked(String unit) {
    String expected =
        switch (target.kind) {
          case SECONDS, TIME ->
              Double.isNaN(Durations.perSecond(unit)) ? "write s, ms, us or ns" : null;
          case SHARE -> percent ? null : "write \"%\", or leave it out for a share of 1";
          default -> "this field takes none";
        };
    if (expected != null) {
      throw new IllegalArgumentException("unit is \"" + unit + "\": " + expected);
    }
    return Durations.perSecond(unit);
  }

  /** The log's key knows best. The field's own {@code _seconds} says nothing of the log. */
  private static double unitInNames(String field, String key) {
    double ofKey = unitInName(key);
    return Double.isNaN(ofKey) && !field.endsWith("_seconds") ? unitInName(field) : ofKey;
  }

  private static double unitInName(String name) {
    String[] words = name.split("[_.-]|(?<=[a-z])(?=[A-Z])", -1);
    return words.length < 2
        ? Double.NaN
        : Durations.perSecond(words[words.length - 1].toLowerCase(Locale.ROOT));
  }

  Stream<String> keys() {
    return Stream.concat(from.stream(), Stream.ofNullable(minus));
  }

  /** A string, a number as a double, a time as a long, or null. */
  @Nullable Object read(Keyed record, Dates dates, double bareUnitSeconds) {
    for (int key = 0; key < from.size(); key++) {
      String text = record.scalar(from.get(key));
      if (text != null) {
        return value(text, perSecond[key], record, dates, bareUnitSeconds);
      }
    }
    return null;
  }

  private @Nullable Object value(
      String text, double perSecond, Keyed record, Dates dates, double bareUnitSeconds) {
    return switch (target.kind) {
      case TEXT -> Checked.text(text);
      case TIME -> Long.valueOf(stamps.read(text, dates));

      case SHARE -> Checked.amount(Amounts.share(text, percent));
      case SECONDS -> Checked.amount(seconds(text, perSecond, record, dates, bareUnitSeconds));
      default -> Checked.amount(Amounts.number(text));
    };
  }

  private double seconds(
      String text, double perSecond, Keyed record, Dates dates, double bareUnitSeconds) {
    double unit = Double.isNaN(perSecond) ? 1 / bareUnitSeconds : perSecond;
    if (minus == null) {
      return Amounts.seconds(text, unit);
    }
    String start = requireNonNullElse(record.get(minus), "");
    double difference = Amounts.seconds(text, unit) - Amounts.seconds(start, unit);
    if (!Double.isNaN(perSecond) && !Double.isNaN(difference)) {
      return difference;
    }
    long endMillis = stamps.read(text, dates);
    long startMillis = stamps.read(start, dates);
    return endMillis == Dates.NONE || startMillis == Dates.NONE
        ? difference
        : (endMillis - startMillis) / 1000.0;
  }
}
