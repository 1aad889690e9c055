package tokentail.exporter.http;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.fleet.AgentView;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.fleet.ServerView;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.labels.NaturalOrder;
import tokentail.exporter.notify.Alerts;
import tokentail.exporter.pages.AdviceRow;
import tokentail.exporter.pages.IncidentRow;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.Plots;
import tokentail.exporter.pages.ResultBlock;
import tokentail.exporter.pages.ServerName;
import tokentail.exporter.pages.StartRow;
import tokentail.exporter.results.ResultBook;
import tokentail.exporter.story.Points;

/**
 * The JSON behind the live page. Sorting, filtering and cutting happen here, so that a browser gets
 * the same few rows from a fleet of any size. Counts and totals cover all that passes the filter.
 */
final class StatusReport {
  private static final int RECENT_INCIDENTS = 20;
  private static final int PEERS_PLOTTED = 7;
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
    server.set("plots", plots(latest));
    incidents(json.putArray("incidents"), models.stream());
    causesAndAdvice(
        json, fleet, models.stream().map(ServerView::labels).collect(Collectors.toSet()));
    ArrayNode peers = json.putArray("peers");
    String model = latest.labels().get("model");
    fleet.servers().stream()
        .filter(
            view ->
                model != null
                    && view.state() != null
                    && model.equals(view.labels().get("model"))
                    && !view.equals(latest))
        .sorted(comparing(ServerView::labels, NaturalOrder.SERVERS))
        .limit(PEERS_PLOTTED)
        .forEach(
            view ->
                peers.add(PageJson.live(ServerName.of(view.source())).set("plots", plots(view))));
    return json;
  }

  private static ObjectNode plots(ServerView server) {
    Points points = server.story().points();
    return new Plots(
            points, points.size() == 0 ? 0 : points.second(points.size() - 1) - PLOTTED_SECONDS)
        .json();
  }

  /** The groups that have an open incident on one of these servers, and the advice for them. */
  private void causesAndAdvice(ObjectNode json, FleetView fleet, Set<Labels> shown) {
    Set<String> open =
        fleet.servers().stream()
            .filter(view -> shown.contains(view.labels()))
            .flatMap(
                view ->
                    view.verdicts().open().stream().map(incident -> incident.idOn(view.source())))
            .collect(Collectors.toSet());
    table(
        json.putObject("groups"),
        open.isEmpty()
            ? Stream.empty()
            : fleet.groups().stream()
                .filter(group -> group.incidents().stream().anyMatch(open::contains)),
        (out, group) -> out.setAll(PageJson.live(group)));
    table(
        json.putObject("advice"),
        fleet.advice().stream()
            .filter(advised -> advised.servers().stream().anyMatch(shown::contains)),
        (out, advised) -> out.setAll(PageJson.live(AdviceRow.of(advised))));
  }

  ObjectNode of(FleetView fleet, boolean ready) {
    List<ServerRow> servers =
        fleet.servers().stream()
            .filter(view -> view.state() != null)
            .map(view -> ServerRow.of(view, nowMillis))
            .filter(row -> query.matches(text(row.view().labels()), row.condition()))
            .toList();
    List<ServerRow> chosen =
        servers.stream()
            .filter(
                row ->
                    query.get("condition").isEmpty()
                        || query.get("condition").equals(row.condition()))
            .sorted(ServerRow.order(query.get("sort"), query.get("order").equals("descending")))
            .toList();

    long step =
        Sparkline.stepSeconds(chosen.stream().limit(query.limit()).map(ServerRow::view).toList());

    ObjectNode json =
        PageJson.object().put("v", 1).put("ready", ready).put("history_step_seconds", step);
    json.put("critical", Alerts.critical(fleet));
    ServerRow.writeCounts(json, servers);
    ServerRow.writeSums(json.putObject("totals").put("servers", chosen.size()), chosen);
    table(
        json.putObject("models"),
        ModelRow.among(chosen).stream(),
        (out, row) -> row.write(out, step, nowMillis));
    Set<Labels> shown = chosen.stream().map(row -> row.view().labels()).collect(Collectors.toSet());
    causesAndAdvice(json, fleet, shown);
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
    PathTable.write(json.putObject("paths"), fleet.agents(), query.limit());
    return json;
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
