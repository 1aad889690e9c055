package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Line;

/**
 * Python's tracebacks. Servers survive most of them, so one is a crash only if the engine has said
 * so, if it passed through the server's main function, or if it ends a start.
 */
final class Tracebacks {
  /** A server's main file, and the function in it that runs for as long as the server does. */
  private record Main(EngineKind engine, String file, String function) {}

  private static final List<Main> MAINS =
      List.of(
          new Main(EngineKind.SGLANG, "/launch_server.py\"", ", in <module>"),
          new Main(EngineKind.SGLANG, "sglang/cli/serve.py\"", ", in serve"),
          new Main(EngineKind.VLLM, "vllm/entrypoints/openai/api_server.py\"", ", in <module>"),
          new Main(EngineKind.VLLM, "vllm/entrypoints/openai/api_server.py\"", ", in run_server"),
          new Main(EngineKind.VLLM, "vllm/entrypoints/cli/serve.py\"", ", in cmd"),
          new Main(EngineKind.TRTLLM, "tensorrt_llm/commands/serve.py\"", ", in serve"));

  private final ServerReader server;
  private final LifecycleReader life;

  /** Whether the traceback that is being printed has passed through a main function. */
  private boolean uncaught;

  Tracebacks(ServerReader server, LifecycleReader life) {
    this.server = server;
    this.life = life;
  }

  /**
   * Reads a line that Python printed by itself. It is {@code own} if a prefix shows it to be the
   * server's.
   */
  Verdict read(Line line, boolean own) {
    if (line.peek() == ' ') {
      return indented(line);
    }
    boolean fatal = uncaught;
    uncaught = false;
    if (fatal && line.startsWith("KeyboardInterrupt")) {
      life.stopping();
      return Verdict.RECORD;
    }
    if (!namesException(line)) {
      return Verdict.FOREIGN;
    }
    Cause cause = cause(line);
    fatal |= (own && life.isLaunching()) || (life.isStarting() && cause.endsAStart());
    if (!fatal || life.isCrashing()) {
      return exception(cause);
    }
    // Of a chain of exceptions, a later one may tell more.
    return server.crashing(null, cause);
  }

  /** Notes a line that is no part of a traceback. */
  void end() {
    uncaught = false;
  }

  /** Reads a line of a traceback that was caught and logged. */
  Verdict logged(Line line) {
    return namesException(line) ? exception(cause(line)) : Verdict.FOREIGN;
  }

  /** Reads the later lines of a message that holds a traceback. */
  void loggedWithin(Line text) {
    while (text.skipPast("\n")) {
      logged(text.part(text.at(), Bytes.lineEnd(text.bytes(), text.at(), text.end())));
    }
  }

  void save(ObjectNode state) {
    if (uncaught) {
      state.put("uncaught", true);
    }
  }

  void restore(JsonNode state) {
    uncaught = state.path("uncaught").asBoolean();
  }

  /** Skips the {@code [rank1]: } that PyTorch puts before a traceback's lines and its own. */
  static void skipRank(Line line) {
    int start = line.at();
    if (line.skip("[rank") && line.integer() >= 0 && line.skip("]:")) {
      line.skip(' ');
    } else {
      line.moveTo(start);
    }
  }

  private Verdict indented(Line line) {
    if (line.startsWith("  File \"")) {
      EngineKind engine = mainOf(line);
      uncaught |= engine != null && server.suspect(engine);
    } else if (line.startsWith("  Value error, ") && life.isCrashing()) {
      return exception(Cause.of(line)); // Pydantic's message, on the line after its exception.
    }
    return Verdict.FOREIGN;
  }

  private static @Nullable EngineKind mainOf(Line frame) {
    for (int i = 0; i < MAINS.size(); i++) {
      Main main = MAINS.get(i);
      if (frame.endsWith(main.function()) && frame.contains(main.file())) {
        return main.engine();
      }
    }
    return null;
  }

  private Verdict exception(Cause cause) {
    if (life.isCrashing()) {
      life.explained(cause);
      return Verdict.RECORD;
    }
    if (server.engine() != null) {
      life.error(cause);
    }
    return Verdict.FOREIGN;
  }

  private Cause cause(Line line) {
    Cause cause = Cause.of(line);
    // vLLM has no watchdog but the time limit on a call to its workers.
    boolean timedOut = server.runs(EngineKind.VLLM) && line.contains("TimeoutError");
    return timedOut ? cause.or(Cause.WATCHDOG) : cause;
  }

  /** Whether the line is {@code torch.OutOfMemoryError: text} or {@code KeyError('text')}. */
  private static boolean namesException(Line line) {
    int start = line.at();
    skipRank(line);
    int from = line.at();
    line.skipWord(".");
    Line name = line.part(from, line.at());
    boolean ended =
        line.peek() == ':'
            || line.startsWith("('")
            || line.startsWith("(\"")
            || (line.isEmpty() && !line.mayBeCut());
    line.moveTo(start);
    return ended && (name.endsWith("Error") || name.endsWith("Exception"));
  }
}
