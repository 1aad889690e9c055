package tokentail.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.metrics.LabelText;
import tokentail.ingest.tail.PathPattern;
import tokentail.ingest.tail.SourceSpec;
import tokentail.ingest.tail.find.ServerTemplate;

/** The keys that every kind of source has, which say what its logs are. */
final class SourceDescription {
  static final Set<String> KEYS =
      Set.of("server", "model", "labels", "timezone", "bare-unit", "format", "origin");
  private static final Pattern CAPTURE = Pattern.compile("\\{([A-Za-z_]\\w*)}");

  private final ConfigFile config;
  private final JsonNode source;
  private final ZoneId defaultZone;

  SourceDescription(ConfigFile config, JsonNode source, ZoneId defaultZone) {
    this.config = config;
    this.source = source;
    this.defaultZone = defaultZone;
  }

  /** For a source that is not files, whose logs each have the given captures. */
  ServerTemplate template(List<String> captures) {
    String cure =
        captures.isEmpty()
            ? "this source captures nothing"
            : "this source has only {" + String.join("}, {", captures) + "}";
    return spec(List.of(), List.of(), new Captures(captures::contains, cure)).search().template();
  }

  SourceSpec files(List<PathPattern> paths, List<PathPattern> exclude) {
    paths.forEach(pattern -> pattern.captureNames().forEach(this::checkLabelName));
    return spec(
        paths,
        exclude,
        new Captures(
            name -> paths.stream().allMatch(pattern -> pattern.captureNames().contains(name)),
            "put it in every path of that source too"));
  }

  /** The names that a text may have in braces, and what to say of any other. */
  private record Captures(Predicate<String> known, String cure) {}

  private SourceSpec spec(List<PathPattern> paths, List<PathPattern> exclude, Captures captures) {
    String zone = config.text(source, "timezone");
    return new SourceSpec(
        paths,
        exclude,
        text(source, "server", captures),
        text(source, "model", captures),
        labels(captures),
        zone == null ? defaultZone : Values.zone(zone),
        bareUnitSeconds(config.text(source, "bare-unit")),
        text(source, "probe", captures),
        FormatConfig.read(
            config,
            source,
            name -> source.path("labels").has(name) || captures.known().test(name)));
  }

  private Map<String, String> labels(Captures captures) {
    JsonNode given = source.path("labels");
    if (source.hasNonNull("labels") && !given.isObject()) {
      throw config.wrong("labels must be names with values, such as \"labels: {team: search}\"");
    }
    Map<String, String> labels = new HashMap<>();
    for (Map.Entry<String, JsonNode> label : given.properties()) {
      checkLabelName(label.getKey());
      labels.put(
          label.getKey(), Objects.requireNonNullElse(text(given, label.getKey(), captures), ""));
    }
    return labels;
  }

  private void checkLabelName(String name) {
    if (LabelText.isReserved(name)) {
      throw config.wrong(
          "the label \"" + name + "\" is one of tokentail's own: choose another name");
    }
    if (!name.matches("(?!__)[A-Za-z_]\\w*")) {
      throw config.wrong(
          "\"" + name + "\" is not a Prometheus label name: use letters, digits and '_'");
    }
  }

  private @Nullable String text(JsonNode parent, String key, Captures captures) {
    String text = config.text(parent, key);
    Matcher capture = CAPTURE.matcher(text == null ? "" : text);
    while (capture.find()) {
      if (!captures.known().test(capture.group(1))) {
        throw config.wrong(key + " uses " + capture.group() + ": " + captures.cure());
      }
    }
    return text;
  }

  private double bareUnitSeconds(@Nullable String unit) {
    return switch (unit == null ? "s" : unit) {
      case "s", "seconds" -> 1;
      case "ms", "milliseconds" -> 0.001;
      default -> throw config.wrong("bare-unit is \"" + unit + "\": write s or ms");
    };
  }
}
