package tokentail.exporter.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import tokentail.events.PathStatus;
import tokentail.exporter.fleet.AgentView;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.PathRow;

/** The paths that the fleet's agents follow, problems first. */
final class PathTable {

  private record Row(String host, PathStatus status) {}

  private PathTable() {}

  static void write(ObjectNode json, List<AgentView> agents, int mostRows) {
    List<AgentView> byHost = agents.stream().sorted(Comparator.comparing(AgentView::host)).toList();
    List<Row> troubled = new ArrayList<>();
    List<Row> fine = new ArrayList<>();
    long total = 0;
    for (AgentView agent : byHost) {
      total += agent.paths().size();
      for (PathStatus status : agent.paths()) {
        List<Row> kind = status.problem() == null ? fine : troubled;
        if (kind.size() < mostRows) {
          kind.add(new Row(agent.host(), status));
        }
      }
    }
    ArrayNode rows = json.put("total", total).putArray("rows");
    Stream.concat(troubled.stream(), fine.stream())
        .limit(mostRows)
        .forEach(
            row ->
                rows.addObject()
                    .put("host", row.host())
                    .setAll(PageJson.live(PathRow.of(row.status()))));
  }
}
