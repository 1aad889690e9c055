package tokentail.exporter.notify;

import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.cause.IncidentGroup;
import tokentail.exporter.cause.MachineFault;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.fleet.AgentView;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.fleet.ServerView;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.pages.IncidentRow;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.ServerName;

/** What a fleet could be paged for at one moment. */
public final class Alerts {
  /** The rules' limit, past which an agent is reading a backlog. */
  private static final long BACKLOG_BYTES = 1_000_000;

  private static final Set<IncidentKind> SLOW =
      EnumSet.of(IncidentKind.SLOW, IncidentKind.SLOW_ROLLOUT);

  /**
   * An alert with what decides whether it is sent.
   *
   * @param labels of its server, or the {@code host} of its agent
   * @param held whether it must wait for its agent's backlog
   * @param endMillis by the log's stamps, or null while it is open
   */
  record Candidate(
      Alert alert,
      Labels labels,
      AlertRule rule,
      boolean held,
      long startMillis,
      @Nullable Long endMillis) {}

  final Map<String, Candidate> open = new LinkedHashMap<>();
  final Map<String, Candidate> ended = new LinkedHashMap<>();

  /**
   * The servers of which nothing is known at present, so that their incidents are neither open nor
   * over.
   */
  final Set<String> outOfSight = new HashSet<>();

  private final FleetView fleet;
  private final Set<String> slowModels;
  private final Set<String> lagging;

  /**
   * Takes the views of an exporter's partitions. It leaves out the incidents that ended before a
   * time.
   */
  Alerts(Map<Integer, FleetView> partitions, long endedSinceMillis) {
    fleet = FleetView.merge(List.copyOf(partitions.values()));
    slowModels = mostlySlow(fleet);
    lagging =
        fleet.agents().stream()
            .filter(agent -> agent.lagBytes() > BACKLOG_BYTES)
            .map(AgentView::host)
            .collect(Collectors.toSet());
    partitions.forEach(
        (partition, view) -> {
          view.servers().forEach(server -> add(server, partition, endedSinceMillis));
          view.agents().stream()
              .filter(agent -> !agent.up())
              .forEach(agent -> add(agent, partition));
        });
  }

  /** How many open incidents and silent agents are critical. */
  public static long critical(FleetView fleet) {
    return new Alerts(Map.of(0, fleet), Long.MAX_VALUE)
        .open.values().stream()
            .filter(candidate -> candidate.alert().severity() == Severity.CRITICAL)
            .count();
  }

  List<IncidentGroup> groups() {
    return fleet.groups();
  }

  /** The models of which over half of the serving servers are slow. */
  private static Set<String> mostlySlow(FleetView fleet) {
    Map<String, Integer> slowLessOthers = new HashMap<>();
    for (ServerView server : fleet.servers()) {
      String model = server.labels().get("model");
      if (model != null && server.state() == ServerState.SERVING && !server.stale()) {
        slowLessOthers.merge(
            model,
            server.verdicts().open().stream().anyMatch(incident -> SLOW.contains(incident.kind()))
                ? 1
                : -1,
            Integer::sum);
      }
    }
    slowLessOthers.values().removeIf(lead -> lead <= 0);
    return slowLessOthers.keySet();
  }

  private void add(ServerView server, int partition, long endedSinceMillis) {
    if (server.state() == ServerState.UNKNOWN) {
      outOfSight.add(ServerName.of(server.source()).id());
    }
    server.verdicts().open().forEach(incident -> add(open, server, partition, incident));
    server.verdicts().ended().stream()
        .filter(incident -> requireNonNull(incident.endMillis()) >= endedSinceMillis)
        .forEach(incident -> add(ended, server, partition, incident));
  }

  private void add(Map<String, Candidate> to, ServerView server, int partition, Incident incident) {
    String model = server.labels().get("model");
    IncidentRow row = IncidentRow.of(server.source(), incident);
    AlertRule rule =
        SLOW.contains(row.kind()) && slowModels.contains(model)
            ? AlertRule.named("LlmModelThroughputDrop")
            : AlertRule.of(row.kind());
    String title =
        "%s%s on %s: %s"
            .formatted(
                row.server(),
                row.worker() == null ? "" : " (" + row.worker() + ")",
                MachineFault.machineOf(server.source()),
                row.kind().inWords());
    Alert alert =
        new Alert(
            row.id(),
            row.serverId(),
            partition,
            row.host(),
            rule.severity(),
            title,
            row.summary(),
            PageJson.live(row).put("model", model));
    to.put(
        row.id(),
        new Candidate(
            alert,
            server.identity().with(server.labels()).with("worker", row.worker()),
            rule,
            rule.waitsForBacklog() && lagging.contains(row.host()),
            row.start().toEpochMilli(),
            incident.endMillis()));
  }

  private void add(AgentView agent, int partition) {
    AlertRule rule = AlertRule.named("TokentailAgentSilent");
    String id = "agent-" + agent.host();
    Alert alert =
        new Alert(
            id,
            id,
            partition,
            agent.host(),
            rule.severity(),
            "The agent on " + agent.host() + ": silent",
            "It was last heard at "
                + Words.time(agent.heardAtMillis())
                + ", so nothing is known of its servers",
            null);
    open.put(
        id,
        new Candidate(
            alert, Labels.of("host", agent.host()), rule, false, agent.heardAtMillis(), null));
  }
}
