package tokentail.exporter.fleet;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tokentail.exporter.advice.Advisor;
import tokentail.exporter.advice.Evidence;
import tokentail.exporter.cause.Grouping;
import tokentail.exporter.cause.IncidentGroup;
import tokentail.exporter.cause.MachineFault;
import tokentail.exporter.cause.Suspect;
import tokentail.exporter.labels.Labels;

/** An immutable picture of the fleet, from which pages and samples are written. */
public record FleetView(
    List<ServerView> servers, List<AgentView> agents, List<MachineFault> faults) {
  public static final FleetView EMPTY = new FleetView(List.of(), List.of(), List.of());

  public List<Advisor.Advised> advice() {
    return Advisor.advise(
        servers.stream()
            .filter(server -> !server.evidence().equals(Evidence.NONE))
            .map(server -> new Advisor.Patient(server.labels(), server.evidence()))
            .toList());
  }

  /**
   * Joins the views of several partitions. A host is in two of them after partitions were added,
   * and since a page must not repeat a series, the one that heard it last wins.
   */
  public static FleetView merge(List<FleetView> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    Map<Labels, ServerView> servers = new LinkedHashMap<>();
    Map<String, AgentView> agents = new LinkedHashMap<>();
    for (FleetView part : parts) {
      for (ServerView server : part.servers) {
        servers.merge(
            server.labels(), server, (a, b) -> a.heardAtMillis() > b.heardAtMillis() ? a : b);
      }
      for (AgentView agent : part.agents) {
        agents.merge(agent.host(), agent, (a, b) -> a.heardAtMillis() > b.heardAtMillis() ? a : b);
      }
    }
    return new FleetView(
        List.copyOf(servers.values()),
        List.copyOf(agents.values()),
        parts.stream().flatMap(part -> part.faults.stream()).distinct().toList());
  }

  /** The groups among the open incidents and those that have lately ended. */
  public List<IncidentGroup> groups() {
    return Grouping.of(
        servers.stream()
            .filter(server -> server.state() != null)
            .map(
                server ->
                    new Suspect(
                        server.source(),
                        server.labels().get("model"),
                        server.story().starts(),
                        Stream.concat(
                                server.verdicts().open().stream(),
                                server.verdicts().ended().stream())
                            .toList()))
            .toList(),
        faults);
  }
}
