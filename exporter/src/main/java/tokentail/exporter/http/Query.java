package tokentail.exporter.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.labels.Labels;

/**
 * What a page asks {@code /status.json} for, as in {@code
 * filter=chat&condition=slow&sort=queued&limit=200}.
 */
record Query(Map<String, String> parameters) {
  private static final int DEFAULT_ROWS = 100;
  private static final int MOST_ROWS = 2000;

  static Query of(@Nullable String rawQuery) {
    Map<String, String> parameters = new HashMap<>();
    for (String pair : requireNonNullElse(rawQuery, "").split("&", -1)) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2) {
        parameters.putIfAbsent(parts[0], URLDecoder.decode(parts[1], UTF_8));
      }
    }
    return new Query(parameters);
  }

  String get(String name) {
    return parameters.getOrDefault(name, "");
  }

  /** How many rows a table gets at most. */
  int limit() {
    return get("limit").matches("\\d{1,9}")
        ? Math.min(MOST_ROWS, Integer.parseInt(get("limit")))
        : DEFAULT_ROWS;
  }

  /** Whether the fields hold every word of the filter. */
  boolean matches(String... fields) {
    if (get("filter").isEmpty()) {
      return true;
    }
    String text = String.join(" ", fields).toLowerCase(Locale.ROOT);
    return Stream.of(get("filter").toLowerCase(Locale.ROOT).split(" ", -1))
        .allMatch(text::contains);
  }

  /** Whether the parameters are exactly a server's labels. */
  boolean names(Labels source) {
    return source.names().size() == parameters.size()
        && source.names().stream().allMatch(name -> get(name).equals(source.get(name)));
  }
}
