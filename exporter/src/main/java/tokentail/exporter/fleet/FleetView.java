package tokentail.exporter.fleet;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tokentail.exporter.labels.Labels;

/** An immutable picture of the fleet, from which pages and samples are written. */
public record FleetView(List<ServerView> servers, List<AgentView> agents) {
  public static final FleetView EMPTY = new FleetView(List.of(), List.of());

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
    return new FleetView(List.copyOf(servers.values()), List.copyOf(agents.values()));
  }
}
