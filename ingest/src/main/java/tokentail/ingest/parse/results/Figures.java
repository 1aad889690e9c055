package tokentail.ingest.parse.results;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.Verdict;
import tokentail.ingest.parse.json.Schema;

/**
 * The figures of one run, gathered from several lines. Only keys that its mapping reads are kept.
 */
final class Figures {
  final Map<String, String> values = new HashMap<>();
  private final String stateKey;
  private final Schema allowed;

  /** Where the run's first line is, or -1 while there has been none. */
  long offset;

  String prefix;

  Figures(String stateKey, Schema allowed, JsonNode state) {
    this.stateKey = stateKey;
    this.allowed = allowed;
    JsonNode saved = state.path(stateKey);
    offset = saved.path("offset").asLong(-1);
    prefix = saved.path("prefix").asText();
    saved
        .path("figures")
        .properties()
        .forEach(figure -> put(figure.getKey(), figure.getValue().asText()));
  }

  void begin(String linePrefix, long lineOffset) {
    prefix = linePrefix;
    offset = lineOffset;
  }

  boolean begun() {
    return offset >= 0;
  }

  boolean takes(String key) {
    return allowed.has(key);
  }

  void put(String key, @Nullable String value) {
    if (value != null && takes(key)) {
      values.put(key, value);
    }
  }

  /** Passes the run on, and starts afresh. */
  Verdict finish(Mapping mapping, Formats formats, Tables.Target target) {
    Results results = formats.read(mapping, values);
    Verdict verdict = target.give(prefix, offset, results);
    clear();
    return verdict;
  }

  void clear() {
    values.clear();
    begin("", -1);
  }

  void save(ObjectNode state) {
    if (begun() || !values.isEmpty()) {
      ObjectNode figures =
          state
              .putObject(stateKey)
              .put("offset", offset)
              .put("prefix", prefix)
              .putObject("figures");
      values.forEach(figures::put);
    }
  }
}
