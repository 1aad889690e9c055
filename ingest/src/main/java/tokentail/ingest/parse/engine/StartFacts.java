package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;
import tokentail.ingest.parse.text.Line;

/**
 * The version and capacity settings that a server has printed and no event has carried yet. Their
 * lines also hold keys, so only a listed name's number and a well-formed version are taken.
 */
final class StartFacts {
  /** A name and its number, as Python, Rust, Go and C print them; or quoted text, to pass over. */
  private static final Pattern PAIR =
      Pattern.compile(
          "'?\\b([A-Za-z_]\\w*+)'? *+[=:] *+(?:Some\\(\\s*+)?(-?\\d{1,12}+(?:\\.\\d{1,20}+)?+)(?![\\w.])"
              + "|'(?:[^'\\\\]++|\\\\.)*+'?|\"(?:[^\"\\\\]++|\\\\.)*+\"?");

  private static final Pattern VERSION =
      Pattern.compile(
          "\\d{1,4}(?:\\.\\d{1,4}){1,3}(?:[.-]?(?:a|b|rc|post|dev)\\d{1,10}){0,3}"
              + "(?:\\+g[0-9a-f]{7,12})?(?![\\w])");

  /** A count that may have commas between its thousands. */
  private static final Pattern COUNT = Pattern.compile("\\d{1,12}+(?:,\\d{3}){0,3}+(?!\\w)");

  private final Map<String, Double> settings = new TreeMap<>();
  private @Nullable String version;

  /**
   * A list of settings, parted by spaces. {@code printed>name} gives one under another name than
   * the log's.
   */
  static Map<String, String> names(String list) {
    return Arrays.stream(list.split(" ", -1))
        .map(name -> name.split(">", -1))
        .collect(Collectors.toUnmodifiableMap(name -> name[0], name -> name[name.length - 1]));
  }

  /** Takes the listed settings from a text. Of namesakes, the later belong to nested objects. */
  void pairs(String text, Map<String, String> names) {
    Map<String, Double> found = new TreeMap<>();
    for (Matcher pair = PAIR.matcher(text); pair.find(); ) {
      String name = pair.group(1) == null ? null : names.get(pair.group(1));
      if (name != null) {
        found.putIfAbsent(name, Double.valueOf(pair.group(2)));
      }
    }
    settings.putAll(found);
  }

  /** Takes the count with which the line goes on, if it does. */
  void count(String name, Line line) {
    Matcher count = COUNT.matcher(line.excerpt());
    if (count.lookingAt()) {
      settings.put(name, Double.valueOf(count.group().replace(",", "")));
    }
  }

  /** Notes that something is switched on. */
  void flag(String name) {
    settings.put(name, 1.0);
  }

  /** Switches on each setting whose pattern the text has. */
  void flags(String text, Map<String, Pattern> patterns) {
    patterns.forEach(
        (name, pattern) -> {
          if (pattern.matcher(text).find()) {
            flag(name);
          }
        });
  }

  /** Takes the version with which the line goes on, if it does. */
  void version(Line line) {
    Matcher found = VERSION.matcher(line.excerpt());
    version = found.lookingAt() ? found.group() : version;
  }

  /** llama.cpp has builds instead of versions, and tags them in this way. */
  void build(long number) {
    version = "b" + number;
  }

  Lifecycle event(Lifecycle.State state) {
    return new Lifecycle(state, null, null, version, Map.copyOf(settings));
  }

  void clear() {
    version = null;
    settings.clear();
  }

  void save(ObjectNode saved) {
    if (version != null) {
      saved.put("version", version);
    }
    settings.forEach((name, value) -> saved.withObjectProperty("settings").put(name, value));
  }

  void restore(JsonNode saved) {
    version = saved.path("version").textValue();
    saved
        .path("settings")
        .properties()
        .forEach(setting -> settings.put(setting.getKey(), setting.getValue().asDouble()));
  }
}
