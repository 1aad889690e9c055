package tokentail.ingest.parse.own;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Line;

/**
 * Reads a JSON object, by itself or after a logger's prefix: {@code INFO gateway {"ttft": 0.2}}.
 */
final class JsonKeys implements Notation {
  /** A prefix may have braces of its own. */
  private static final int MOST_TRIES = 3;

  private final Map<String, JsonPath> paths = new HashMap<>();
  private final Schema schema;

  JsonKeys(Set<String> keys) {
    keys.forEach(key -> paths.put(key, JsonPath.anyNesting(key)));
    schema = Schema.of(paths());
  }

  List<JsonPath> paths() {
    return List.copyOf(paths.values());
  }

  @Override
  public @Nullable Found find(Line whole) {
    Line line = whole.part(whole.at(), whole.end());
    for (int i = 0; i < MOST_TRIES; i++) {
      int brace = line.indexOf("{", LONGEST_TEXT);
      if (brace < 0) {
        break;
      }
      line.moveTo(brace);
      Json document = Json.parse(line, schema);
      if (document != null) {
        return new Found(of(document), false);
      }
      if (line.peek(1) == '"') {
        break; // The next brace is inside a broken record, and starts only a part of it.
      }
      line.moveTo(brace + 1);
    }
    return null;
  }

  Keyed of(Json document) {
    return key -> text(document.get(requireNonNull(paths.get(key))));
  }

  private static @Nullable String text(Json value) {
    String text = value.text();
    if (text != null || !value.exists()) {
      return text;
    }
    if (value.isTrue() || value.isFalse()) {
      return String.valueOf(value.isTrue());
    }
    if (!Double.isNaN(value.number())) {
      return BigDecimal.valueOf(value.number()).toPlainString();
    }
    return value.isSomething() ? Keyed.CONTAINER : null;
  }
}
