package tokentail.ingest.parse.engine;

import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * NVIDIA Dynamo, which runs an engine and replaces its logger. The engine's messages stay the same.
 *
 * <pre>2025-06-02T09:10:12.500Z  INFO loggers.log: Engine 000: Avg prompt throughput: ..</pre>
 */
final class Dynamo {
  private static final int LONGEST_TAG = 60;

  private Dynamo() {}

  /** Skips a stamp, unless that was read as a wrapper's, a level, and {@code module.function: }. */
  static boolean skipEnvelope(Line line, LineTime time) {
    int start = line.at();
    if (line.peek(10) == 'T') {
      time.read(Trust.LINE, line);
    }
    line.skipSpaces();
    boolean found =
        (line.skip("INFO ") || line.skip("WARN ") || line.skip("ERROR ") || line.skip("DEBUG "))
            && line.skipWord("")
            && line.skip('.')
            && line.skipWord(".<>")
            && line.skip(": ");
    line.moveTo(found ? line.at() : start);
    return found;
  }

  /** Reads what Dynamo itself says of the engine's life. */
  static Verdict message(Line line, ServerReader server, Engine vllm) {
    if (line.startsWith("vLLM AsyncLLM health check failed")
        || line.startsWith("vLLM EngineDeadError")) {
      return server.crashed(vllm, Cause.of(line));
    }
    if (server.engine() == null) {
      return Verdict.FOREIGN;
    }
    // It says this, for any engine, only when it has found the engine dead.
    if (line.startsWith("Initiating Dynamo Runtime shutdown")) {
      return server.crashed(null, Cause.UNKNOWN);
    }
    int tagEnd = line.peek() == '[' ? line.indexOf("] ", LONGEST_TAG) : -1;
    Line rest = line.part(tagEnd < 0 ? line.at() : tagEnd + 2, line.end());
    return rest.startsWith("Received shutdown signal") ? server.stopping(null) : Verdict.FOREIGN;
  }
}
