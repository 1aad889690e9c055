package tokentail.cli.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.events.EventType;
import tokentail.events.Source;
import tokentail.exporter.labels.LabelText;
import tokentail.ingest.parse.own.Condition;
import tokentail.ingest.parse.own.FieldMapping;
import tokentail.ingest.parse.own.FieldNames;
import tokentail.ingest.parse.own.FormatSpec;
import tokentail.ingest.parse.own.OwnFormat;

/** One of a source's formats. The keys that are left as trees each have several forms. */
record FormatEntry(
    @Nullable String type,
    @Nullable String pattern,
    @Nullable String event,
    @Nullable JsonNode fields,
    @Nullable JsonNode when,
    @Nullable JsonNode failed,
    @Nullable JsonNode labels,
    @Nullable String engine,
    @Nullable String every,
    boolean judgeSpeed) {
  /** The short form of a field with a unit: {@code timing.ttft ms}. */
  private static final Pattern KEY_AND_UNIT = Pattern.compile("(\\S+)\\s+(?:in\\s+)?(\\S+)");

  /** The long form of a field. */
  record FieldEntry(
      @Nullable List<String> from,
      @Nullable String minus,
      @Nullable String unit,
      @Nullable String layout) {}

  /**
   * Reads a format, or the name of a type that stands for one.
   *
   * @param name such as "format 2", for messages
   * @param sourceLabels tells the names of the labels that the source has already
   */
  static OwnFormat read(JsonNode format, String name, Predicate<String> sourceLabels) {
    String in = "in " + name + ", ";
    FormatEntry entry =
        Binder.bind(
            format.isTextual() ? Binder.YAML.createObjectNode().set("type", format) : format,
            FormatEntry.class,
            " in " + name,
            Map.of("judge-speed", in + "judge-speed: write true or false"));
    List<FieldMapping> fields = entry.mappings(name);
    return Binder.at(in, () -> new OwnFormat(entry.spec(fields, sourceLabels)));
  }

  private FormatSpec spec(List<FieldMapping> mappings, Predicate<String> sourceLabels) {
    return new FormatSpec(
        syntax(),
        pattern,
        eventType(),
        mappings,
        Binder.at("when: ", () -> conditions(when, Condition::of)),
        Binder.at("failed: ", () -> conditions(failed, Condition::ofFailure)),
        Binder.at("labels: ", () -> labelKeys(sourceLabels)),
        engine,
        every == null
            ? null
            : Binder.at("every: ", () -> OptionValues.duration(requireNonNull(every))),
        judgeSpeed);
  }

  private FormatSpec.Syntax syntax() {
    FormatSpec.Syntax syntax =
        switch (requireNonNullElse(type, pattern == null ? "json" : "pattern")) {
          case "json" -> FormatSpec.Syntax.JSON;
          case "logfmt" -> FormatSpec.Syntax.LOGFMT;
          case "pattern" -> FormatSpec.Syntax.PATTERN;
          default -> throw new IllegalArgumentException("type: write json, logfmt or pattern");
        };
    if ((pattern != null) != (syntax == FormatSpec.Syntax.PATTERN)) {
      throw new IllegalArgumentException(
          pattern != null
              ? "pattern: json and logfmt take none: select lines with \"when\""
              : "pattern: it is missing");
    }
    return syntax;
  }

  private @Nullable EventType eventType() {
    return event == null
        ? null
        : FieldNames.EVENTS.stream()
            .filter(known -> known.toString().equals(event))
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "event: write request, decode_batch or prefill_batch"));
  }

  private List<FieldMapping> mappings(String format) {
    if (fields == null || fields.isNull()) {
      return List.of();
    }
    Binder.checkKeys(fields, FieldNames.all().keySet(), " under fields in " + format);
    return fields
        .propertyStream()
        .map(field -> mapping(field.getKey(), field.getValue(), format))
        .toList();
  }

  private static FieldMapping mapping(String name, JsonNode value, String format) {
    Matcher withUnit = KEY_AND_UNIT.matcher(value.asText());
    FieldEntry field;
    if (value.isObject()) {
      field = Binder.bind(value, FieldEntry.class, " under " + name + " in " + format, Map.of());
    } else if (withUnit.matches()) {
      field = new FieldEntry(List.of(withUnit.group(1)), null, withUnit.group(2), null);
    } else {
      field = new FieldEntry(Binder.texts(value, name), null, null, null);
    }
    return Binder.at(
        "in " + format + ", " + name + ": ",
        () ->
            new FieldMapping(
                name,
                requireNonNullElse(field.from(), List.of(name)),
                field.minus(),
                field.unit(),
                field.layout()));
  }

  private static List<Condition> conditions(
      @Nullable JsonNode given, Function<String, Condition> parse) {
    List<Condition> conditions = new ArrayList<>();
    for (JsonNode item : Binder.items(given)) {
      if (!item.isObject()) {
        conditions.add(parse.apply(item.asText()));
      }
      for (Map.Entry<String, JsonNode> entry : item.properties()) {
        List<String> values = Binder.texts(entry.getValue(), entry.getKey());
        conditions.add(
            values.size() == 1 && values.get(0).matches("(?:[<>~]|[!=]=|!~).*")
                ? parse.apply(entry.getKey() + " " + values.get(0))
                : Condition.oneOf(entry.getKey(), values));
      }
    }
    return conditions;
  }

  /** The key of each label, by its name. */
  private Map<String, String> labelKeys(Predicate<String> sourceLabels) {
    Map<String, String> keys = new LinkedHashMap<>();
    if (labels != null && labels.isObject()) {
      labels.forEachEntry(
          (name, key) -> keys.put(name, Binder.texts(key, name).stream().findFirst().orElse(name)));
    } else {
      Binder.texts(labels, "labels")
          .forEach(key -> keys.put(key.substring(key.lastIndexOf('.') + 1), key));
    }
    for (String name : keys.keySet()) {
      if (LabelText.isReserved(name) || name.equals(Source.NODE) || sourceLabels.test(name)) {
        throw new IllegalArgumentException(
            "\""
                + name
                + "\" is one of tokentail's own labels or of the source's: choose another name");
      }
      if (!name.matches("[A-Za-z]\\w{0,63}")) {
        throw new IllegalArgumentException(
            "\"" + name + "\" is not a Prometheus label name: use letters, digits and '_'");
      }
    }
    return keys;
  }
}
