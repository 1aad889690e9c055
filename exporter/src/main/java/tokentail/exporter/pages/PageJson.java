package tokentail.exporter.pages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.math.BigDecimal;
import java.math.MathContext;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import tokentail.events.PathStatus;
import tokentail.exporter.incidents.Finding;
import tokentail.exporter.incidents.Incident;
import tokentail.exporter.metrics.Labels;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.Points;
import tokentail.exporter.story.Start;

/** The pieces of JSON that the live page and a report have in common. */
public final class PageJson {
  private static final MathContext FOUR_DIGITS = new MathContext(4);
  private static final Set<String> NAMED = Set.of("host", "server", "engine", "model");

  private PageJson() {}

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static String time(long millis) {
    return Instant.ofEpochMilli(millis).toString();
  }

  /** Adds a figure to four digits, unless it is NaN. */
  public static ObjectNode put(ObjectNode json, String key, double value) {
    return Double.isFinite(value) ? json.put(key, round(value, FOUR_DIGITS).doubleValue()) : json;
  }

  private static BigDecimal round(double value, MathContext digits) {
    return BigDecimal.valueOf(value).round(digits).stripTrailingZeros();
  }

  /** What a page puts in its address to name a server, such as {@code host=gpu-7&server=chat}. */
  public static String id(Labels source) {
    return source.names().stream()
        .map(
            name -> name + "=" + URLEncoder.encode(requireNonNullElse(source.get(name), ""), UTF_8))
        .collect(joining("&"));
  }

  /** Adds {@code id}, {@code host}, {@code server} and the source's own {@code labels}. */
  public static ObjectNode name(ObjectNode json, Labels source) {
    json.put("id", id(source)).put("host", source.get("host")).put("server", source.get("server"));
    ownLabels(source).forEach(json.putObject("labels")::put);
    return json;
  }

  /** The labels that the user gave to a source. */
  public static Map<String, String> ownLabels(Labels source) {
    Map<String, String> own = new LinkedHashMap<>();
    source.names().stream()
        .filter(name -> !NAMED.contains(name))
        .forEach(name -> own.put(name, requireNonNullElse(source.get(name), "")));
    return own;
  }

  /** Keys with nothing to say are null. */
  public static ObjectNode incident(ObjectNode json, Incident incident) {
    Finding finding = incident.finding();
    json.put("kind", incident.kind().toString())
        .put("worker", incident.worker())
        .put("reason", incident.reason())
        .put("detail", incident.detail())
        .put("start", time(finding.onset().timeMillis()))
        .put("end", incident.endMillis() == null ? null : time(incident.endMillis()))
        .put("file", finding.onset().file())
        .put("offset", finding.onset().offset())
        .put("summary", finding.summary());
    new TreeMap<>(finding.figures()).forEach(json.putObject("figures")::put);
    return json;
  }

  public static void path(ObjectNode json, PathStatus status) {
    json.put("path", status.path())
        .put("files", status.files())
        .put("lines_read", status.linesRead())
        .put("lines_recognised", status.linesRecognised());
    if (status.problem() != null) {
      json.put("problem", status.problem().toString())
          .put("reason", status.problem().explanation());
    }
  }

  /**
   * Each start, with what differs from the one before. What only one of the two logged is left out.
   */
  public static void starts(ArrayNode json, List<Start> starts) {
    Map<String, String> before = Map.of();
    for (Start start : starts) {
      ObjectNode row = json.addObject().put("time", time(start.timeMillis()));
      Map<String, String> now = new LinkedHashMap<>();
      Optional.ofNullable(start.model()).ifPresent(model -> now.put("model", model));
      Optional.ofNullable(start.version()).ifPresent(version -> now.put("version", version));
      now.forEach(row::put);
      ObjectNode settings = row.putObject("settings");
      start
          .settings()
          .forEach(
              (name, value) -> {
                settings.put(name, value);
                now.put(name, round(value, MathContext.DECIMAL64).toPlainString());
              });
      ArrayNode changes = row.putArray("changes");
      for (Map.Entry<String, String> setting : now.entrySet()) {
        String old = before.get(setting.getKey());
        if (old != null && !old.equals(setting.getValue())) {
          changes
              .addObject()
              .put("name", setting.getKey())
              .put("from", old)
              .put("to", setting.getValue());
        }
      }
      before = now;
    }
  }

  /**
   * The points as columns, less those that no line gave. Times are seconds since the point before.
   * The columns are written as text at once, since a node for each number would take ten times the
   * memory.
   */
  public static void plots(ObjectNode json, Points points) {
    json.put("step_seconds", points.stepSeconds());
    json.putRawValue(
        "gaps",
        new RawValue(
            IntStream.range(0, points.size())
                .mapToObj(
                    i -> Long.toString(points.second(i) - (i == 0 ? 0 : points.second(i - 1))))
                .collect(joining(",", "[", "]"))));
    for (Column column : EnumSet.range(Column.PEAK_THROUGHPUT, Column.TOKEN_USAGE)) {
      if (!Double.isNaN(points.over(column, 0, Long.MAX_VALUE))) {
        json.putRawValue(
            column.name().toLowerCase(Locale.ROOT),
            new RawValue(
                IntStream.range(0, points.size())
                    .mapToObj(i -> brief(points.value(i, column)))
                    .collect(joining(",", "[", "]"))));
      }
    }
  }

  /** Three digits, which is more than a plot can show. */
  private static String brief(double value) {
    return Double.isNaN(value)
        ? "null"
        : round(value, new MathContext(value >= 1000 ? 4 : 3)).toPlainString();
  }

  /** Removes the keys whose value is null. */
  public static ObjectNode withoutNulls(ObjectNode json) {
    json.properties().removeIf(field -> field.getValue().isNull());
    return json;
  }
}
