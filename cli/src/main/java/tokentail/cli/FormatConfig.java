package tokentail.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;
import tokentail.events.EventType;
import tokentail.events.Failure;
import tokentail.exporter.metrics.LabelText;
import tokentail.ingest.parse.own.Condition;
import tokentail.ingest.parse.own.FormatSpec;
import tokentail.ingest.parse.own.OwnFormat;
import tokentail.ingest.parse.own.Pick;
import tokentail.ingest.parse.own.SourceFormats;
import tokentail.ingest.parse.own.Target;

/** Reads a source's {@code format} and {@code origin}. */
final class FormatConfig {
  private static final Set<String> KEYS =
      Set.of(
          "type",
          "pattern",
          "regex",
          "json",
          "logfmt",
          "event",
          "fields",
          "when",
          "failed",
          "labels",
          "engine",
          "every",
          "judge-speed");
  private static final Set<String> FIELD_KEYS =
      Set.of("from", "path", "key", "group", "minus", "unit", "layout");

  /** The short form of a field with a unit: {@code timing.ttft ms}. */
  private static final Pattern KEY_AND_UNIT = Pattern.compile("(\\S+)\\s+(?:in\\s+)?(\\S+)");

  private final ConfigFile file;
  private final JsonNode format;
  private final String where;

  private FormatConfig(ConfigFile file, JsonNode format, String where) {
    this.file = file;
    this.format =
        format.isTextual() ? JsonNodeFactory.instance.objectNode().set("type", format) : format;
    this.where = where;
  }

  /** {@code sourceLabels} tells the names of the labels that the source has already. */
  static SourceFormats read(ConfigFile file, JsonNode source, Predicate<String> sourceLabels) {
    String origin = requireNonNullElse(file.text(source, "origin"), "result");
    if (!origin.equals("log") && !origin.equals("result")) {
      throw file.wrong(
          "origin is \""
              + origin
              + "\": write log for live traffic, or result for a benchmark's records");
    }
    List<OwnFormat> formats = new ArrayList<>();
    JsonNode given = source.path("format");
    for (JsonNode format : items(given)) {
      String where = given.isArray() ? " in format " + (formats.size() + 1) : " in format";
      formats.add(new FormatConfig(file, format, where).format(sourceLabels));
    }
    return formats.isEmpty() && origin.equals("result")
        ? SourceFormats.NONE
        : new SourceFormats(formats, origin.equals("log"));
  }

  private static List<JsonNode> items(JsonNode value) {
    return value.isArray()
        ? value.valueStream().toList()
        : value.isMissingNode() || value.isNull() ? List.of() : List.of(value);
  }

  private OwnFormat format(Predicate<String> sourceLabels) {
    Set<String> known = new HashSet<>(KEYS);
    known.addAll(Target.byName().keySet());
    file.checkKeys(format, known, where);
    String pattern = file.text(format, format.has("regex") ? "regex" : "pattern");
    Map<String, JsonNode> fields = fields();
    JsonNode failed = requireNonNullElse(fields.remove("failed"), format.path("failed"));
    List<Pick> picks = new ArrayList<>();
    fields.forEach((name, value) -> picks.add(at(name, () -> pick(name, value))));
    String every = file.text(format, "every");
    if (format.has("judge-speed") && !format.get("judge-speed").isBoolean()) {
      throw wrong("judge-speed", "write true or false");
    }
    FormatSpec spec =
        new FormatSpec(
            syntax(pattern != null),
            pattern,
            event(),
            picks,
            conditions("when", format.path("when"), Condition::of),
            conditions("failed", failed, Condition::ofFailure),
            labels(sourceLabels),
            file.text(format, "engine"),
            every == null ? null : at("every", () -> Values.duration(every)),
            format.path("judge-speed").asBoolean());
    try {
      return new OwnFormat(spec);
    } catch (IllegalArgumentException e) {
      throw file.wrong(where.strip() + ", " + e.getMessage());
    }
  }

  private FormatSpec.Syntax syntax(boolean hasPattern) {
    String implied =
        format.has("logfmt") ? "logfmt" : hasPattern && !format.has("json") ? "pattern" : "json";
    FormatSpec.Syntax syntax =
        switch (requireNonNullElse(file.text(format, "type"), implied)) {
          case "json" -> FormatSpec.Syntax.JSON;
          case "logfmt" -> FormatSpec.Syntax.LOGFMT;
          case "pattern", "regex" -> FormatSpec.Syntax.PATTERN;
          default -> throw wrong("type", "write json, logfmt or pattern");
        };
    if (hasPattern != (syntax == FormatSpec.Syntax.PATTERN)) {
      throw wrong(
          "pattern",
          hasPattern ? "json and logfmt take none: select lines with \"when\"" : "it is missing");
    }
    return syntax;
  }

  private @Nullable EventType event() {
    String event = file.text(format, "event");
    return event == null
        ? null
        : switch (event) {
          case "request" -> EventType.REQUEST;
          case "decode_batch", "decode", "batch" -> EventType.DECODE_BATCH;
          case "prefill_batch", "prefill" -> EventType.PREFILL_BATCH;
          default -> throw wrong("event", "write request, decode_batch or prefill_batch");
        };
  }

  /** Fields stand under {@code fields}, under the notation's name, or in the format itself. */
  private Map<String, JsonNode> fields() {
    Set<String> known = new HashSet<>(Target.byName().keySet());
    Map<String, JsonNode> fields = new LinkedHashMap<>();
    format.properties().stream()
        .filter(entry -> known.contains(entry.getKey()))
        .forEach(entry -> fields.put(entry.getKey(), entry.getValue()));
    known.add("failed");
    for (String key : List.of("fields", "json", "logfmt")) {
      if (format.hasNonNull(key) && !format.get(key).isBoolean()) {
        file.checkKeys(format.get(key), known, " under " + key + where);
        format.get(key).properties().forEach(entry -> fields.put(entry.getKey(), entry.getValue()));
      }
    }
    return fields;
  }

  private Pick pick(String name, JsonNode value) {
    if (value.isObject()) {
      file.checkKeys(value, FIELD_KEYS, " under " + name + where);
      List<String> from =
          Stream.of("from", "path", "key", "group")
              .flatMap(key -> file.texts(value, key).stream())
              .toList();
      return new Pick(
          name,
          from.isEmpty() ? List.of(name) : from,
          file.text(value, "minus"),
          file.text(value, "unit"),
          file.text(value, "layout"));
    }
    Matcher withUnit = KEY_AND_UNIT.matcher(value.asText());
    return withUnit.matches()
        ? new Pick(name, List.of(withUnit.group(1)), null, withUnit.group(2), null)
        : new Pick(name, items(value).stream().map(JsonNode::asText).toList(), null, null, null);
  }

  private List<Condition> conditions(
      String key, JsonNode given, Function<String, Condition> parse) {
    List<Condition> conditions = new ArrayList<>();
    for (JsonNode item : items(given)) {
      if (!item.isObject()) {
        conditions.add(at(key, () -> parse.apply(item.asText())));
      }
      for (Map.Entry<String, JsonNode> entry : item.properties()) {
        List<String> values = file.texts(item, entry.getKey());
        conditions.add(
            values.size() == 1 && values.get(0).matches("(?:[<>~]|[!=]=|!~).*")
                ? at(key, () -> parse.apply(entry.getKey() + " " + values.get(0)))
                : Condition.oneOf(entry.getKey(), values));
      }
    }
    return conditions;
  }

  private Map<String, String> labels(Predicate<String> sourceLabels) {
    JsonNode given = format.path("labels");
    Map<String, String> labels = new LinkedHashMap<>();
    if (given.isObject()) {
      given
          .properties()
          .forEach(
              label ->
                  labels.put(
                      label.getKey(),
                      requireNonNullElse(file.text(given, label.getKey()), label.getKey())));
    } else {
      file.texts(format, "labels")
          .forEach(key -> labels.put(key.substring(key.lastIndexOf('.') + 1), key));
    }
    for (String name : labels.keySet()) {
      if (LabelText.isReserved(name) || name.equals("node") || sourceLabels.test(name)) {
        throw wrong(
            "labels",
            "\""
                + name
                + "\" is one of tokentail's own labels or of the source's: choose another name");
      }
      if (!name.matches("[A-Za-z]\\w{0,63}")) {
        throw wrong(
            "labels",
            "\"" + name + "\" is not a Prometheus label name: use letters, digits and '_'");
      }
    }
    return labels;
  }

  private <T> T at(String key, Supplier<T> reading) {
    try {
      return reading.get();
    } catch (IllegalArgumentException | TypeConversionException e) {
      throw wrong(key, String.valueOf(e.getMessage()));
    }
  }

  private Failure wrong(String key, String what) {
    return file.wrong(where.strip() + ", " + key + ": " + what);
  }
}
