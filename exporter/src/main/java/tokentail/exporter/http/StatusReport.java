package tokentail.exporter.http;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.fleet.AgentView;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.fleet.ServerView;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.pages.IncidentRow;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.Plots;
import tokentail.exporter.pages.ResultBlock;
import tokentail.exporter.pages.StartRow;
import tokentail.exporter.results.ResultBook;
import tokentail.exporter.story.Points;

/**
 * The JSON behind the live page. Sorting, filtering and cutting happen here, so that a browser gets
 * the same few rows from a fleet of any size. Counts and totals cover the whole fleet.
 */
final class StatusReport {
  private static final int RECENT_INCIDENTS = 20;
  private static final long PLOTTED_SECONDS = Duration.ofHours(3).toSeconds();

  private static final Comparator<AgentView> WORST_AGENT_FIRST =
      comparing(AgentView::up)
          .thenComparing(comparingLong(AgentView::lagBytes).reversed())
          .thenComparing(AgentView::host);

  private record Past(ServerView server, Incident incident) {}

  private final Query query;
  private final long nowMillis;

  StatusReport(Query query, long nowMillis) {
    this.query = query;
    this.nowMillis = nowMillis;
  }

  /**
   * The server that the query names, with its story, if there is one. Of its models, the row is the
   * latest's.
   */
  ObjectNode server(FleetView fleet) {
    List<ServerView> models =
        fleet.servers().stream()
            .filter(view -> view.state() != null && query.names(view.source()))
            .toList();
    ObjectNode json = PageJson.object().put("v", 1);
    if (models.isEmpty()) {
      return json;
    }
    ServerView latest = models.get(models.size() - 1);
    ObjectNode server = ServerRow.of(latest, nowMillis).write(json.putObject("server"));
    server.put("last", PageJson.time(latest.lastEventMillis()));
    StartRow.of(latest.story().starts()).stream()
        .map(PageJson::live)
        .forEach(server.putArray("starts")::add);
    Points points = latest.story().points();
    server.set(
        "plots",
        new Plots(
                points, points.size() == 0 ? 0 : points.second(points.size() - 1) - PLOTTED_SECONDS)
            .json());
    incidents(json.putArray("incidents"), models.stream());
    return json;
  }

  ObjectNode of(FleetView fleet, boolean ready) {
    List<ServerRow> servers =
        fleet.servers().stream()
            .filter(view -> view.state() != null)
            .map(view -> ServerRow.of(view, nowMillis))
            .toList();
    List<ServerRow> chosen =
        servers.stream()
            .filter(
                row ->
                    query.get("condition").isEmpty()
                        || query.get("condition").equals(row.condition()))
            .filter(row -> query.matches(text(row.view().labels()), row.condition()))
            .sorted(ServerRow.order(query.get("sort"), query.get("order").equals("descending")))
            .toList();

    long step =
        Sparkline.stepSeconds(chosen.stream().limit(query.limit()).map(ServerRow::view).toList());

    ObjectNode json =
        PageJson.object().put("v", 1).put("ready", ready).put("history_step_seconds", step);
    summarise(json, servers);
    table(
        json.putObject("servers"),
        chosen.stream(),
        (out, row) ->
            Sparkline.write(row.write(out).putArray("history"), row.view(), step, nowMillis));
    incidents(json.putArray("incidents"), chosen.stream().map(ServerRow::view));

    table(
        json.putObject("agents"),
        fleet.agents().stream()
            .filter(agent -> query.matches(agent.host(), state(agent)))
            .sorted(WORST_AGENT_FIRST),
        StatusReport::agent);
    ResultBook book = new ResultBook();
    fleet.servers().forEach(file -> file.addResultsTo(book, labels -> query.matches(text(labels))));
    table(
        json.putObject("like_runs"),
        ResultBlock.of(book).stream(),
        (row, block) -> row.setAll(PageJson.live(block)));
    PathTable.write(json.putObject("paths"), fleet.agents());
    return json;
  }

  private static void summarise(ObjectNode json, List<ServerRow> servers) {
    ObjectNode counts = json.putObject("counts");
    servers.stream()
        .sorted(ServerRow.WORST_FIRST)
        .forEach(row -> counts.put(row.condition(), counts.path(row.condition()).asInt() + 1));
    json.putObject("totals")
        .put("servers", servers.size())
        .put("running", sum(servers, Load::running))
        .put("queued", sum(servers, Load::queued))
        .put("throughput", sum(servers, Load::throughputTps));
  }

  private static double sum(List<ServerRow> servers, Function<Load, @Nullable Double> gauge) {
    return servers.stream()
        .filter(ServerRow::isCurrent)
        .mapToDouble(row -> requireNonNullElse(gauge.apply(row.load()), 0.0))
        .sum();
  }

  private static String text(Labels labels) {
    return String.join(" ", labels.values());
  }

  private <T> void table(ObjectNode json, Stream<T> rows, BiConsumer<ObjectNode, T> writer) {
    List<T> all = rows.toList();
    ArrayNode shown = json.put("total", all.size()).putArray("rows");
    all.stream().limit(query.limit()).forEach(row -> writer.accept(shown.addObject(), row));
  }

  /** The latest to begin, whether open or ended. */
  private static void incidents(ArrayNode json, Stream<ServerView> servers) {
    servers
        .flatMap(
            server ->
                Stream.concat(server.verdicts().open().stream(), server.verdicts().ended().stream())
                    .map(incident -> new Past(server, incident)))
        .sorted(comparingLong(past -> -past.incident().finding().onset().timeMillis()))
        .limit(RECENT_INCIDENTS)
        .forEach(
            past ->
                json.add(PageJson.live(IncidentRow.of(past.server().source(), past.incident()))));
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
}
