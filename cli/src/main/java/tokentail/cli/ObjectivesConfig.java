package tokentail.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;
import tokentail.events.Failure;
import tokentail.exporter.incidents.IncidentKind;
import tokentail.exporter.incidents.Objectives;
import tokentail.exporter.metrics.LabelText;
import tokentail.exporter.replay.Glob;

/** Reads the config file's {@code objectives}. */
final class ObjectivesConfig {
  private static final Set<String> KEYS =
      Set.of(
          "match", "slow-ratio", "min-speed", "max-queue-wait", "max-ttft", "peers-by", "ignore");

  private final ConfigFile file;
  private final JsonNode entry;

  /** Such as "objective 2", for messages. */
  private final String name;

  private ObjectivesConfig(ConfigFile file, JsonNode entry, int number) {
    this.file = file;
    this.entry = entry;
    this.name = "objective " + number;
  }

  static Objectives read(ConfigFile file, JsonNode list) {
    if (!list.isArray() && !list.isMissingNode() && !list.isNull()) {
      throw file.wrong("objectives must be a list: start each objective with \"- match:\"");
    }
    return new Objectives(
        IntStream.range(0, list.size())
            .mapToObj(i -> new ObjectivesConfig(file, list.get(i), i + 1).entry())
            .toList());
  }

  private Objectives.Entry entry() {
    file.checkKeys(entry, KEYS, " in " + name);
    return new Objectives.Entry(
        match(),
        number(
            "slow-ratio",
            ratio -> ratio > 0 && ratio < 1,
            "a share above 0 and below 1, such as 0.6"),
        number(
            "min-speed",
            speed -> speed >= 0 && Double.isFinite(speed),
            "tokens a second, such as 5"),
        duration("max-queue-wait"),
        duration("max-ttft"),
        entry.hasNonNull("peers-by")
            ? file.texts(entry, "peers-by").stream().map(label -> label("peers-by", label)).toList()
            : null,
        entry.hasNonNull("ignore")
            ? file.texts(entry, "ignore").stream().map(this::kind).collect(Collectors.toSet())
            : null);
  }

  private Map<String, Predicate<String>> match() {
    JsonNode labels = entry.path("match");
    if (entry.hasNonNull("match") && !labels.isObject()) {
      throw file.wrong(
          "match in " + name + " must be labels with globs, such as match: {model: \"code-*\"}");
    }
    Map<String, Predicate<String>> tests = new HashMap<>();
    for (Map.Entry<String, JsonNode> label : labels.properties()) {
      String glob = file.text(labels, label.getKey());
      if (glob == null) {
        throw file.wrong(
            "match in "
                + name
                + " gives no glob for "
                + label.getKey()
                + ": write \"*\" for any value");
      }
      try {
        tests.put(label("match", label.getKey()), new Glob(glob)::matches);
      } catch (IllegalArgumentException e) {
        throw file.wrong("match in " + name + ": " + e.getMessage());
      }
    }
    return tests;
  }

  /**
   * The name under which a label is exported, which for a source's label may differ from its key.
   */
  private String label(String key, String label) {
    if (!label.matches("[A-Za-z_]\\w*")) {
      throw wrong(key, label, "a label's name, such as model");
    }
    if (Set.of("host", "server", "engine", "model").contains(label)
        || (label.equals("worker") && key.equals("match"))) {
      return label;
    }
    if (LabelText.isReserved(label)) {
      throw wrong(
          key,
          label,
          "a label of a server: host, server, engine, model, or one of a source's labels");
    }
    return LabelText.name(label);
  }

  private IncidentKind kind(String text) {
    return Stream.of(IncidentKind.values())
        .filter(kind -> kind.toString().equals(text))
        .findFirst()
        .orElseThrow(
            () ->
                wrong(
                    "ignore",
                    text,
                    "a kind of incident: "
                        + Stream.of(IncidentKind.values())
                            .map(IncidentKind::toString)
                            .collect(Collectors.joining(", "))));
  }

  private @Nullable Double number(String key, Predicate<Double> valid, String expected) {
    String text = file.text(entry, key);
    if (text == null) {
      return null;
    }
    if (!text.matches("[0-9]*\\.?[0-9]+(?:[eE][-+]?[0-9]+)?")
        || !valid.test(Double.valueOf(text))) {
      throw wrong(key, text, expected);
    }
    return Double.valueOf(text);
  }

  private @Nullable Duration duration(String key) {
    String text = file.text(entry, key);
    try {
      return text == null ? null : Values.duration(text);
    } catch (TypeConversionException e) {
      throw file.wrong(key + " in " + name + ": " + e.getMessage());
    }
  }

  private Failure wrong(String key, String value, String expected) {
    return file.wrong(key + " in " + name + ": '" + value + "' is not " + expected);
  }
}
