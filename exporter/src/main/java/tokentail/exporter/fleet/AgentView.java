package tokentail.exporter.fleet;

import java.util.List;
import tokentail.events.PathStatus;

/**
 * A following agent, from its latest heartbeat.
 *
 * @param heardAtMillis when it was last heard, on the exporter's clock
 */
public record AgentView(
    String host,
    boolean up,
    long heardAtMillis,
    long lagBytes,
    long lostBytes,
    long gaps,
    List<PathStatus> paths) {}
