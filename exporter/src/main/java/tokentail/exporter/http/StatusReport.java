package tokentail.exporter.http;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.exporter.incidents.Finding;
import tokentail.exporter.incidents.Incident;
import tokentail.exporter.metrics.AgentView;
import tokentail.exporter.metrics.BenchmarkView;
import tokentail.exporter.metrics.FleetView;
import tokentail.exporter.metrics.Labels;
import tokentail.exporter.metrics.ServerView;

/**
 * The JSON behind the status page. Sorting, filtering and cutting happen here, so that a browser
 * gets the same few rows from a fleet of any size. Counts and totals cover the whole fleet.
 */
final class StatusReport {
  static final Comparator<ServerView> BY_NAME =
      comparing((ServerView view) -> requireNonNullElse(view.labels().get("server"), ""))
          .thenComparing(view -> requireNonNullElse(view.labels().get("host"), ""));

  private static final Comparator<AgentView> WORST_AGENT_FIRST =
      comparing(AgentView::up)
          .thenComparing(comparingLong(AgentView::lagBytes).reversed())
          .thenComparing(AgentView::host);

  private record Run(ServerView source, BenchmarkView view) {}

  private final List<String> filterWords;
  private final int limit;
  private final long nowMillis;

  /** A row is shown if it holds every word of the filter, up to {@code limit} rows a table. */
  StatusReport(String filter, int limit, long nowMillis) {
    this.filterWords = List.of(filter.toLowerCase(Locale.ROOT).split("\\s+"));
    this.limit = limit;
    this.nowMillis = nowMillis;
  }

  ObjectNode of(FleetView fleet, boolean ready, Function<ServerView, Trend> trends) {
    List<ServerRow> servers =
        fleet.servers().stream()
            .filter(view -> view.state() != null)
            .map(view -> ServerRow.of(view, trends.apply(view)))
            .sorted(ServerRow.WORST_FIRST)
            .toList();
    List<ServerView> resultFiles =
        fleet.servers().stream().filter(view -> view.state() == null).sorted(BY_NAME).toList();

    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("v", 1).put("ready", ready).put("history_step_seconds", Trend.STEP.toSeconds());
    summarise(json, servers);
    table(
        json.putObject("servers"),
        servers.stream().filter(row -> matches(text(row.view().labels()), row.condition())),
        this::server);
    table(
        json.putObject("benchmarks"),
        fleet.servers().stream()
            .filter(view -> !view.benchmarks().isEmpty())
            .sorted(BY_NAME)
            .flatMap(source -> source.benchmarks().stream().map(view -> new Run(source, view)))
            .filter(run -> matches(text(run.source().labels()), text(run.view().labels()))),
        StatusReport::benchmark);
    table(
        json.putObject("results"),
        resultFiles.stream().filter(file -> requests(file) > 0 && matches(text(file.labels()))),
        StatusReport::requestRecords);
    table(
        json.putObject("agents"),
        fleet.agents().stream()
            .filter(agent -> matches(agent.host(), state(agent)))
            .sorted(WORST_AGENT_FIRST),
        StatusReport::agent);
    return json;
  }

  private static void summarise(ObjectNode json, List<ServerRow> servers) {
    ObjectNode counts = json.putObject("counts");
    servers.forEach(row -> counts.put(row.condition(), counts.path(row.condition()).asInt() + 1));
    json.putObject("totals")
        .put("servers", servers.size())
        .put("running", sum(servers, Load::running))
        .put("queued", sum(servers, Load::queued))
        .put("throughput", sum(servers, Load::throughputTps));
  }

  private static double sum(List<ServerRow> servers, Function<Load, @Nullable Double> gauge) {
    return servers.stream()
        .mapToDouble(row -> requireNonNullElse(gauge.apply(row.load()), 0.0))
        .sum();
  }

  private boolean matches(String... fields) {
    String text = String.join(" ", fields).toLowerCase(Locale.ROOT);
    return filterWords.stream().allMatch(text::contains);
  }

  private static String text(Labels labels) {
    return String.join(" ", labels.values());
  }

  private <T> void table(ObjectNode json, Stream<T> rows, BiConsumer<ObjectNode, T> writer) {
    List<T> all = rows.toList();
    ArrayNode shown = json.put("total", all.size()).putArray("rows");
    all.stream().limit(limit).forEach(row -> writer.accept(shown.addObject(), row));
  }

  private void server(ObjectNode json, ServerRow row) {
    name(json, row.view())
        .put("engine", row.view().labels().get("engine"))
        .put("file", row.view().file())
        .put("state", row.state())
        .put("note", row.note())
        .put("reason", row.crashReason())
        .put("running", row.load().running())
        .put("queued", row.load().queued())
        .put("token_usage", row.load().tokenUsage())
        .put("throughput", row.load().throughputTps())
        .put("speed", row.load().speedTps())
        .put("usual_speed", row.usualSpeedTps())
        .put("stale", row.view().stale())
        .put("last_event_age_seconds", (nowMillis - row.view().lastEventMillis()) / 1000);
    row.view()
        .verdicts()
        .open()
        .forEach(open -> incident(json.withArrayProperty("incidents").addObject(), open));
    row.view()
        .verdicts()
        .ended()
        .forEach(past -> incident(json.withArrayProperty("ended_incidents").addObject(), past));
    ArrayNode history = json.putArray("history");
    row.trend().throughput().forEach(sample -> history.add(sample.isNaN() ? null : sample));
  }

  private static void incident(ObjectNode json, Incident incident) {
    Finding finding = incident.finding();
    json.put("kind", incident.kind().toString())
        .put("worker", incident.worker())
        .put("reason", incident.reason())
        .put("detail", incident.detail())
        .put("start", Instant.ofEpochMilli(finding.onset().timeMillis()).toString())
        .put(
            "end",
            incident.endMillis() == null
                ? null
                : Instant.ofEpochMilli(incident.endMillis()).toString())
        .put("file", finding.onset().file())
        .put("offset", finding.onset().offset())
        .put("summary", finding.summary());
    new TreeMap<>(finding.figures()).forEach(json.putObject("figures")::put);
  }

  private static void benchmark(ObjectNode json, Run run) {
    BenchmarkView view = run.view();
    name(json, run.source())
        .put("runs", view.runs())
        .put("prefill_tps", last(view.prefillTps()))
        .put("decode_tps", last(view.decodeTps()))
        .put("output_tps", last(view.outputTps()))
        .put("total_tps", last(view.totalTps()));
    view.labels().names().forEach(label -> json.put(label, view.labels().get(label)));
    Benchmark.Statistics ttft = view.ttftSeconds();
    if (ttft != null && ttft.p50() != null) {
      json.put("ttft_seconds", ttft.p50()).put("ttft_statistic", "median");
    } else if (ttft != null && ttft.mean() != null) {
      json.put("ttft_seconds", ttft.mean()).put("ttft_statistic", "mean");
    }
  }

  private static @Nullable Double last(BenchmarkView.@Nullable Spread rate) {
    return rate == null ? null : rate.last();
  }

  private static void requestRecords(ObjectNode json, ServerView file) {
    name(json, file)
        .put("requests", requests(file))
        .put("failed", file.counters().failedRequests())
        .put("prompt_tokens", file.counters().promptTokens())
        .put("generated_tokens", file.counters().generatedTokens());
  }

  private static long requests(ServerView view) {
    return view.counters().okRequests() + view.counters().failedRequests();
  }

  private static void agent(ObjectNode json, AgentView agent) {
    json.put("host", agent.host())
        .put("state", state(agent))
        .put("lag_bytes", agent.lagBytes())
        .put("lost_bytes", agent.lostBytes());
  }

  private static String state(AgentView agent) {
    return agent.up() ? "up" : "silent";
  }

  private static ObjectNode name(ObjectNode json, ServerView view) {
    Stream.of("server", "host", "model").forEach(key -> json.put(key, view.labels().get(key)));
    return json;
  }
}
