package tokentail.exporter.http;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.detect.Verdicts;
import tokentail.exporter.fleet.ServerView;
import tokentail.exporter.labels.NaturalOrder;
import tokentail.exporter.pages.IncidentRow;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.ServerName;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.LoadSample;

/** A server as the live page shows it. */
record ServerRow(ServerView view, Load load, long nowMillis) {
  private static final long RECENT_MILLIS = Duration.ofMinutes(5).toMillis();

  private static final List<String> CONDITIONS_WORST_FIRST =
      Stream.concat(
              Stream.of(IncidentKind.values()).map(IncidentKind::inWords),
              Stream.of("unknown", "starting", "serving", "idle", "paused", "stopped", "old log"))
          .toList();

  static final Comparator<ServerRow> WORST_FIRST =
      comparingInt((ServerRow row) -> CONDITIONS_WORST_FIRST.indexOf(row.condition()))
          .thenComparingDouble(row -> -row.open().findFirst().map(Incident::severity).orElse(0.0));

  private static final Comparator<ServerRow> BY_NAME =
      comparing(row -> row.view().labels(), NaturalOrder.SERVERS);

  static ServerRow of(ServerView view, long nowMillis) {
    return new ServerRow(view, Load.of(view, nowMillis), nowMillis);
  }

  /** False for the last figures of a log that had ended before it was read. */
  boolean isCurrent() {
    return !view.stale()
        && (view.state() != ServerState.SERVING
            || view.stampAt(nowMillis) - view.lastEventMillis()
                < RECENT_MILLIS + nowMillis - view.heardAtMillis());
  }

  /**
   * By one key of a row's JSON, or else worst first. Then by name, so that rows keep their places
   * between refreshes.
   */
  static Comparator<ServerRow> order(String key, boolean descending) {
    Comparator<ServerRow> order =
        switch (key) {
          case "server" -> BY_NAME;
          case "model" ->
              comparing(row -> row.view().labels().getOrEmpty("model"), NaturalOrder.NAMES);
          case "running" -> by(row -> row.load().running());
          case "queued" -> by(row -> row.load().queued());
          case "token_usage" -> by(row -> row.load().tokenUsage());
          case "speed" -> by(row -> row.load().speedTps());
          case "throughput" -> by(row -> row.load().throughputTps());
          case "recent_failed_requests" -> by(row -> row.recent(Column.FAILED_REQUESTS));
          case "last_event_age_seconds" -> comparingLong(row -> -row.view().lastEventMillis());
          default -> WORST_FIRST;
        };
    return (descending ? order.reversed() : order).thenComparing(BY_NAME);
  }

  private static Comparator<ServerRow> by(Function<ServerRow, @Nullable Double> figure) {
    return comparingDouble(row -> requireNonNullElse(figure.apply(row), -1.0));
  }

  /** Adds how many of the servers are in each condition, worst first. */
  static void writeCounts(ObjectNode json, List<ServerRow> servers) {
    ObjectNode counts = json.putObject("counts");
    servers.stream()
        .sorted(WORST_FIRST)
        .forEach(row -> counts.put(row.condition(), counts.path(row.condition()).asInt() + 1));
  }

  static void writeSums(ObjectNode json, List<ServerRow> servers) {
    json.put("running", sum(servers, Load::running))
        .put("queued", sum(servers, Load::queued))
        .put("throughput", sum(servers, Load::throughputTps));
  }

  static double sum(List<ServerRow> servers, Function<Load, @Nullable Double> gauge) {
    return servers.stream()
        .filter(ServerRow::isCurrent)
        .mapToDouble(row -> requireNonNullElse(gauge.apply(row.load()), 0.0))
        .sum();
  }

  /** A count over the last five minutes. */
  private @Nullable Double recent(Column column) {
    double count =
        view.story().points().over(column, view.stampAt(nowMillis) - RECENT_MILLIS, Long.MAX_VALUE);
    return Double.isNaN(count) ? null : Math.rint(count);
  }

  ObjectNode write(ObjectNode json) {
    Incident crash = open().filter(incident -> incident.reason() != null).findFirst().orElse(null);
    json.setAll(PageJson.live(ServerName.of(view.source())));
    json.put("model", view.labels().get("model"))
        .put("engine", view.labels().get("engine"))
        .put("file", view.file())
        .put("state", state())
        .put("note", note())
        .put("reason", crash == null ? null : crash.reason())
        .put("running", load.running())
        .put("queued", load.queued())
        .put("token_usage", load.tokenUsage())
        .put("throughput", load.throughputTps())
        .put("speed", load.speedTps())
        .put("usual_speed", usualSpeedTps())
        .put("recent_requests", recent(Column.REQUESTS))
        .put("recent_failed_requests", recent(Column.FAILED_REQUESTS))
        .put("stale", view.stale())
        .put("last_event_age_seconds", (nowMillis - view.lastEventMillis()) / 1000);
    LoadSample busy = view.story().lastBusy();
    if (busy != null && view.state() != ServerState.SERVING) {
      ObjectNode last = json.putObject("last_busy");
      PageJson.put(last, "running", busy.running());
      PageJson.put(last, "queued", busy.queued());
      PageJson.put(last, "token_usage", busy.tokenUsage());
      PageJson.put(last, "speed", busy.speedTps());
      PageJson.put(last, "throughput", busy.throughputTps());
    }
    open().forEach(open -> json.withArrayProperty("incidents").add(row(open)));
    view.verdicts()
        .ended()
        .forEach(past -> json.withArrayProperty("ended_incidents").add(row(past)));
    return json;
  }

  private JsonNode row(Incident incident) {
    return PageJson.live(IncidentRow.of(view.source(), incident));
  }

  String state() {
    return requireNonNull(view.state()).toString();
  }

  /** The worst open incident, unless the state already says it. */
  @Nullable String note() {
    String worst = open().findFirst().map(incident -> incident.kind().inWords()).orElse(state());
    return worst.equals(state()) ? null : worst;
  }

  /** The note if there is one, or else the state. What an old log ends with is no trouble today. */
  String condition() {
    return view.stale() ? "old log" : requireNonNullElse(note(), state());
  }

  /** While a worker is slow, the speed that it should have. */
  private @Nullable Double usualSpeedTps() {
    return open()
        .filter(incident -> incident.kind() == IncidentKind.SLOW)
        .flatMap(
            slow ->
                view.verdicts().speeds().stream()
                    .filter(speed -> Objects.equals(speed.worker(), slow.worker())))
        .map(Verdicts.Speed::expectedTps)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private Stream<Incident> open() {
    return view.verdicts().open().stream();
  }
}
