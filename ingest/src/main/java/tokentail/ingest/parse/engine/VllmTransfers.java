package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import tokentail.ingest.parse.text.Line;

/**
 * The requests of a vLLM decode server whose KV cache did not arrive. Each rank's connector reports
 * them, and then the scheduler.
 *
 * <pre>
 * pulling kv_caches for ['41be07c2'] failed: Timeout waiting for P side ready.
 * Failing 1 request(s) due to KV load failure (failure_policy=fail, ...). Request IDs: {'41be07c2'}
 * </pre>
 */
final class VllmTransfers {
  private final ServerReader server;
  private final Engine engine;
  private final FailedIds failed = new FailedIds();

  VllmTransfers(ServerReader server, Engine engine) {
    this.server = server;
    this.engine = engine;
  }

  /** Returns whether the message was such a report. If not, the line is not moved. */
  boolean read(Line line) {
    boolean pull = line.startsWith("pulling kv_caches for [") && line.contains("] failed");
    boolean load = line.startsWith("Failing ") && line.contains(" due to KV load failure ");
    if (!(pull && line.skipPast("[")) && !(load && line.skipPast("Request IDs: {"))) {
      return false;
    }
    for (int start = line.at(); line.peek() == '\'' && line.skipQuoted(); start = line.at()) {
      String id = line.text(start + 1, line.at() - 1);
      if (id != null && failed.add(id, server.time().millis())) {
        server.emit(engine, null, Requests.failed(id));
      }
      line.skip(", ");
    }
    return true;
  }

  void save(ObjectNode state) {
    if (failed.size() > 0) {
      failed.save(state.putObject("transfers"));
    }
  }

  void restore(JsonNode state) {
    failed.restore(state.path("transfers"));
  }
}
