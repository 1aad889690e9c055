package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.Notice;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * Ollama's own lines. {@link LlamaCpp} reads the timings of the server inside it.
 *
 * <pre>[GIN] 2026/08/25 - 17:01:45 | 200 |     1m3s |   192.0.2.60 | POST     "/api/chat"</pre>
 */
final class Ollama implements Engine {
  /** Each release names its runner in one of these ways. */
  private static final List<String> RUNNERS =
      List.of("llama runner ", "llama-server ", "mlx runner ");

  /** How Go's runtime starts the report of a process that it ends. */
  private static final List<String> GO_DEATHS =
      List.of(
          "SIGSEGV: ", "SIGABRT: ", "SIGILL: ", "SIGBUS: ", "SIGFPE: ", "panic: ", "fatal error: ");

  private static final Map<String, String> SETTINGS =
      StartFacts.names(
          "OLLAMA_NUM_PARALLEL>num_parallel OLLAMA_CONTEXT_LENGTH>context_length"
              + " OLLAMA_MAX_LOADED_MODELS>max_loaded_models OLLAMA_MAX_QUEUE>max_queue");

  private static final long SAME_LOAD_MILLIS = 500;

  private final ServerReader server;
  private final LlamaCpp inner;

  /** A hash of the name of the first model file that was loaded. */
  private @Nullable Integer firstModel;

  private boolean mixedModels;
  private long loadedMillis;

  /** The offset from UTC of its own last stamp. Its access lines have the same, but print none. */
  private @Nullable Integer offsetMillis;

  Ollama(ServerReader server, LlamaCpp inner) {
    this.server = server;
    this.inner = inner;
  }

  @Override
  public EngineKind kind() {
    return EngineKind.OLLAMA;
  }

  @Override
  public Verdict read(Line line) {
    if (line.skip("[GIN] ")) {
      return access(line);
    }
    if (!line.skip("time=")) {
      return unlogged(line);
    }
    if (!server.time().read(Trust.LINE, line)
        || !(line.skip(" level=") && line.skipWord(""))
        || !(line.skip(" source=") && line.skipWord(".:-/"))) {
      return Verdict.FOREIGN;
    }
    server.suspect(this);
    offsetMillis = server.time().dates().lastOffsetMillis();
    if (line.startsWith(" msg=\"starting ") && line.skipPast(" --model ")) {
      loads(line);
      return Verdict.NOISE;
    }
    if (!line.skip(" msg=\"")) {
      return Verdict.NOISE;
    }
    if (line.skip("server config\" env=\"map[")) {
      server.life().factsOfLaunch().pairs(line.excerpt(), SETTINGS);
      return Verdict.PART;
    }
    if (line.startsWith("Listening on ") && line.skipPast(" (version ")) {
      server.life().factsOfLaunch().version(line);
      return server.ready(this);
    }
    if (line.skip("truncating input prompt\"")) {
      long limit = line.skipPast(" limit=") ? line.integer() : -1;
      server.notice(
          Notice.Kind.PROMPT_CUT,
          (double) (line.skipPast(" prompt=") ? line.integer() : -1),
          (double) limit);
      return Verdict.RECORD;
    }
    return line.startsWith("offloaded ") && LlamaStart.readLayers(line, server)
        ? Verdict.RECORD
        : runner(line);
  }

  private Verdict unlogged(Line line) {
    if (line.startsWith("Error: listen tcp ")
        && (server.runs(this) || (server.engine() == null && line.contains(":11434: ")))) {
      return server.crashed(this, Cause.of(line));
    }
    for (int i = 0; server.runs(this) && i < GO_DEATHS.size(); i++) {
      if (line.startsWith(GO_DEATHS.get(i))) {
        return server.crashed(this, Cause.of(line));
      }
    }
    return Verdict.FOREIGN;
  }

  /** Ollama outlives the process that runs a model, and the next one to start ends the crash. */
  private Verdict runner(Line line) {
    if (RUNNERS.stream().anyMatch(line::skip)) {
      if (line.startsWith("started in ") || line.startsWith("is ready\"")) {
        server.life().recovered();
        // It may say this twice of one load.
        if (line.skip("started in ")
            && Math.abs(server.time().millis() - loadedMillis) > SAME_LOAD_MILLIS) {
          loadedMillis = server.time().millis();
          server.notice(Notice.Kind.MODEL_LOADED, line.number(), -1);
        }
        return server.life().isDown() ? server.ready(this) : Verdict.NOISE;
      }
      // Ollama also unloads a model with SIGKILL, and logs that if the runner ever printed an
      // error.
      if (line.startsWith("terminated\" error=\"signal: killed") && !inner.isBusy()) {
        server.life().error(Cause.KILLED);
        return Verdict.NOISE;
      }
      if (line.startsWith("terminated\"") || line.startsWith("process no longer running\"")) {
        return runnerDied(line);
      }
    }
    if (line.skip("error loading llama server\"")) {
      boolean clientLeft = line.contains("context canceled");
      return clientLeft ? Verdict.NOISE : runnerDied(line);
    }
    if (line.skip("Load failed\"")) {
      // Ollama also says this when it refuses a model that it knows not to fit.
      boolean died =
          line.skipPast(" error=")
              && (line.contains(" process has terminated")
                  || line.contains(" process no longer running")
                  || line.startsWith("\"model failed to load"));
      return died ? runnerDied(line) : Verdict.NOISE;
    }
    boolean midAnswer =
        line.startsWith("post predict\"")
            || line.startsWith("completion error\"")
            || line.startsWith("chat error\"");
    return midAnswer && (line.endsWith(": EOF\"") || line.endsWith("connection refused\""))
        ? runnerDied(line)
        : Verdict.NOISE;
  }

  /** A signal that stops Ollama's process group or unit also reaches the runner. */
  private Verdict runnerDied(Line line) {
    boolean asked = line.contains("signal: terminated") || line.contains("signal: interrupt");
    return asked ? Verdict.NOISE : server.crashed(this, Cause.of(line));
  }

  /** Notes the path of a model file that is being loaded. Its name is a hash of its weights. */
  void loads(Line path) {
    int start = path.skipPast("sha256") ? path.at() : -1;
    if (start >= 0 && path.skipWord("-")) {
      int model = String.valueOf(path.text(start, path.at())).hashCode();
      firstModel = firstModel == null ? model : firstModel;
      mixedModels |= firstModel != model;
    }
  }

  /** Whether it has loaded several models. Its timings never say which of them answered. */
  boolean mixesModels() {
    return mixedModels;
  }

  @Override
  public void save(ObjectNode state) {
    if (loadedMillis != 0) {
      state.put("loaded", loadedMillis);
    }
    if (firstModel != null) {
      state.put("first_model", firstModel).put("mixed_models", mixedModels);
    }
    if (offsetMillis != null) {
      state.put("utc_offset", offsetMillis);
    }
  }

  @Override
  public void restore(JsonNode state) {
    loadedMillis = state.path("loaded").asLong();
    firstModel = state.has("first_model") ? state.path("first_model").asInt() : null;
    mixedModels = state.path("mixed_models").asBoolean();
    offsetMillis = state.has("utc_offset") ? state.path("utc_offset").asInt() : null;
  }

  private Verdict access(Line line) {
    server.time().offer(Trust.LINE, server.time().dates().read(line, offsetMillis));
    long status = column(line, 1) ? line.integer() : -1;
    Double seconds = column(line, 1) ? Checked.amount(line.seconds()) : null;
    String method = column(line, 2) ? Http.method(line) : null;
    String path = line.skip('"') && line.endsWith("\"") ? Http.path(line, '"') : null;
    HttpRequest request = Http.request(method, path, status, seconds);
    if (request == null) {
      return Verdict.MALFORMED;
    }
    server.emit(this, null, request);
    return Verdict.RECORD;
  }

  /** Moves so many columns on. */
  private static boolean column(Line line, int ahead) {
    boolean found = line.skipPast("|") && (ahead == 1 || column(line, ahead - 1));
    line.skipSpaces();
    return found;
  }
}
