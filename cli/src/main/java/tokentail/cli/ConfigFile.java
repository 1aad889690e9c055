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
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Failure;
import tokentail.exporter.incidents.Objectives;
import tokentail.ingest.tail.PathPattern;

/**
 * The YAML file of {@code --config}: any option, {@code sources} and {@code objectives}. It is
 * checked as a whole.
 */
final class ConfigFile {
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

  SourcesConfig sources(ZoneId zone, List<PathPattern> alwaysExcluded) {
    return new SourcesConfig(this, root.path("sources"), zone, alwaysExcluded);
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
