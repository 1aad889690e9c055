package tokentail.exporter.pages;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.story.Start;

/**
 * One start of a server.
 *
 * @param changes what differs from the start before. What only one of the two logged is left out
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StartRow(
    Instant time,
    @Nullable String model,
    @Nullable String version,
    Map<String, Double> settings,
    List<Difference> changes) {
  /** One setting that has another value now. */
  public record Difference(String name, String from, String to) {}

  public static List<StartRow> of(List<Start> starts) {
    List<StartRow> rows = new ArrayList<>();
    Map<String, String> before = Map.of();
    for (Start start : starts) {
      Map<String, String> now = inWords(start);
      List<Difference> changes = new ArrayList<>();
      for (Map.Entry<String, String> setting : now.entrySet()) {
        String old = before.get(setting.getKey());
        if (old != null && !old.equals(setting.getValue())) {
          changes.add(new Difference(setting.getKey(), old, setting.getValue()));
        }
      }
      rows.add(
          new StartRow(
              Instant.ofEpochMilli(start.timeMillis()),
              start.model(),
              start.version(),
              start.settings(),
              changes));
      before = now;
    }
    return rows;
  }

  private static Map<String, String> inWords(Start start) {
    Map<String, String> words = new LinkedHashMap<>();
    Optional.ofNullable(start.model()).ifPresent(model -> words.put("model", model));
    Optional.ofNullable(start.version()).ifPresent(version -> words.put("version", version));
    start
        .settings()
        .forEach(
            (name, value) ->
                words.put(name, PageJson.round(value, MathContext.DECIMAL64).toPlainString()));
    return words;
  }
}
