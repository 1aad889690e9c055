package tokentail.cli;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;
import tokentail.events.Failure;
import tokentail.exporter.incidents.Objectives;
import tokentail.exporter.metrics.LabelText;
import tokentail.ingest.tail.PathPattern;
import tokentail.ingest.tail.SourceSpec;

/**
 * The YAML file of {@code --config}: any option, {@code sources} and {@code objectives}. It is
 * checked as a whole.
 */
final class ConfigFile {
  private static final Set<String> SOURCE_KEYS =
      Set.of(
          "paths",
          "path",
          "exclude",
          "server",
          "model",
          "labels",
          "timezone",
          "bare-unit",
          "probe");
  private static final Pattern CAPTURE = Pattern.compile("\\{([A-Za-z_]\\w*)}");

  private final Path path;
  private final JsonNode root;

  ConfigFile(Path path, Set<String> optionKeys) {
    this.path = path;
    try (InputStream input = Files.newInputStream(path)) {
      root =
          YAMLMapper.builder()
              .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .build()
              .readTree(input);
    } catch (JacksonException e) {
      String where = e.getLocation() == null ? "" : " near line " + e.getLocation().getLineNr();
      throw wrong(
          "not valid YAML"
              + where
              + " ("
              + e.getOriginalMessage().lines().findFirst().orElse("")
              + "): check the indentation, and put globs in quotes");
    } catch (IOException e) {
      throw new Failure(
          "cannot read the config file " + path + " (" + Failure.reason(e) + "): check --config",
          e);
    }
    if (!root.isMissingNode() && !root.isNull()) {
      checkKeys(
          root,
          Stream.concat(optionKeys.stream(), Stream.of("sources", "objectives"))
              .collect(Collectors.toSet()),
          "");
    }
    sources(ZoneOffset.UTC, List.of());
    objectives();
  }

  Objectives objectives() {
    return ObjectivesConfig.read(this, root.path("objectives"));
  }

  /** A list is given as its items joined by commas. */
  @Nullable String option(String key) {
    return root.hasNonNull(key) ? String.join(",", texts(root, key)) : null;
  }

  List<SourceSpec> sources(ZoneId zone, List<PathPattern> alwaysExcluded) {
    if (root.hasNonNull("sources") && !root.get("sources").isArray()) {
      throw wrong("sources must be a list: start each source with \"- paths:\"");
    }
    return root.path("sources")
        .valueStream()
        .map(source -> source(source, zone, alwaysExcluded))
        .toList();
  }

  private SourceSpec source(JsonNode source, ZoneId defaultZone, List<PathPattern> alwaysExcluded) {
    checkKeys(source, SOURCE_KEYS, " in a source");
    try {
      List<PathPattern> paths =
          Stream.of("paths", "path")
              .flatMap(key -> texts(source, key).stream())
              .map(PathPattern::new)
              .toList();
      if (paths.isEmpty()) {
        throw wrong("a source has no paths: give it \"paths: [FILE, FOLDER or GLOB]\"");
      }
      String zone = text(source, "timezone");
      return new SourceSpec(
          paths,
          Stream.concat(
                  texts(source, "exclude").stream().map(PathPattern::new), alwaysExcluded.stream())
              .toList(),
          template(source, "server", paths),
          template(source, "model", paths),
          labels(source, paths),
          zone == null ? defaultZone : Values.zone(zone),
          bareUnitSeconds(text(source, "bare-unit")),
          template(source, "probe", paths));
    } catch (IllegalArgumentException | TypeConversionException e) {
      throw wrong(String.valueOf(e.getMessage()));
    }
  }

  private Map<String, String> labels(JsonNode source, List<PathPattern> paths) {
    JsonNode given = source.path("labels");
    if (source.hasNonNull("labels") && !given.isObject()) {
      throw wrong("labels must be names with values, such as \"labels: {team: search}\"");
    }
    Map<String, String> labels = new HashMap<>();
    given
        .properties()
        .forEach(
            label ->
                labels.put(
                    label.getKey(),
                    Objects.requireNonNullElse(template(given, label.getKey(), paths), "")));
    Stream.concat(
            labels.keySet().stream(),
            paths.stream().flatMap(pattern -> pattern.captureNames().stream()))
        .forEach(
            name -> {
              if (LabelText.isReserved(name)) {
                throw wrong(
                    "the label \"" + name + "\" is one of tokentail's own: choose another name");
              }
              if (!name.matches("(?!__)[A-Za-z_]\\w*")) {
                throw wrong(
                    "\"" + name + "\" is not a Prometheus label name: use letters, digits and '_'");
              }
            });
    return labels;
  }

  private @Nullable String template(JsonNode parent, String key, List<PathPattern> paths) {
    String text = text(parent, key);
    CAPTURE
        .matcher(text == null ? "" : text)
        .results()
        .forEach(
            capture -> {
              if (!paths.stream()
                  .allMatch(pattern -> pattern.captureNames().contains(capture.group(1)))) {
                throw wrong(
                    key + " uses " + capture.group() + ": put it in every path of that source too");
              }
            });
    return text;
  }

  private double bareUnitSeconds(@Nullable String unit) {
    return switch (unit == null ? "s" : unit) {
      case "s", "seconds" -> 1;
      case "ms", "milliseconds" -> 0.001;
      default -> throw wrong("bare-unit is \"" + unit + "\": write s or ms");
    };
  }

  @Nullable String text(JsonNode parent, String key) {
    return parent.hasNonNull(key) ? scalar(parent.get(key), key) : null;
  }

  List<String> texts(JsonNode parent, String key) {
    JsonNode value = parent.path(key);
    return (value.isArray()
            ? value.valueStream()
            : Stream.ofNullable(parent.hasNonNull(key) ? value : null))
        .map(item -> scalar(item, key))
        .toList();
  }

  private String scalar(JsonNode value, String key) {
    if (value.isContainerNode()) {
      throw wrong(key + " must be plain text: put it in quotes");
    }
    return value.asText();
  }

  void checkKeys(JsonNode node, Set<String> known, String where) {
    if (!node.isObject()) {
      throw wrong("expected \"key: value\" lines" + where + ": see examples/tokentail.yml");
    }
    for (Map.Entry<String, JsonNode> entry : node.properties()) {
      String key = entry.getKey();
      if (!known.contains(key)) {
        String nearest =
            known.stream()
                .sorted()
                .max(Comparator.comparingDouble(candidate -> likeness(key, candidate)))
                .orElseThrow();
        throw wrong(
            "unknown key \""
                + key
                + "\""
                + where
                + ": "
                + (likeness(key, nearest) >= 0.4
                    ? "did you mean \"" + nearest + "\"?"
                    : "docs/commands.md lists the keys"));
      }
    }
  }

  /** The share of letter pairs that two words have in common. */
  private static double likeness(String typed, String known) {
    long shared =
        IntStream.range(1, typed.length())
            .filter(end -> known.contains(typed.substring(end - 1, end + 1)))
            .count();
    return 2.0 * shared / (typed.length() + known.length() - 2);
  }

  Failure wrong(String what) {
    return new Failure(path + ": " + what);
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
