package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Line;

/** The messages in which vLLM starts, stops, hangs and dies. */
final class VllmLife {
  private static final List<String> BANNERS =
      List.of("vLLM API server version ", "vLLM server version ", "args: Namespace(");
  private static final List<String> STOPS =
      List.of(
          "[shutdown] API server: shutdown triggered",
          "[shutdown] API server: shutting down FastAPI HTTP server",
          "Shutting down FastAPI HTTP server.",
          "received shutdown signal (");
  private static final List<String> CRASHES_WITH_TRACEBACK =
      List.of(
          "EngineCore encountered a fatal error.",
          "EngineCore failed to start.",
          "EngineCore hit an exception:",
          "WorkerProc failed",
          "AsyncLLM output_handler failed.",
          "Engine background task failed",
          "AsyncLLMEngine has failed, terminating server process",
          "MQLLMEngine has failed, terminating server process");
  private static final List<String> FAILED_STARTS =
      List.of(
          "RuntimeError: Engine core initialization failed.",
          "RuntimeError: Engine process failed to start");

  /** What the process that watches a part says when that is gone. */
  private static final Pattern DIED =
      Pattern.compile(
          "(?:Worker proc|Engine core proc|RayWorkerProc) \\S+ died unexpectedly"
              + "(?: \\(exit code: (-?\\d{1,3})\\))?"
              + "|(?:\\[shutdown] \\w+: )?[Ee]ngine core exited unexpectedly"
              + "|\\w+ is already dead, terminating server process"
              + "|RuntimeError(?:: |\\(')Engine process \\(pid \\d+\\) died"
              + "|Worker \\S+ pid \\d+ died, exit code: (-?\\d{1,3})");

  private static final Pattern STARTING =
      Pattern.compile("n? (?:V\\d )?LLM engine .{0,100}?with config: ");
  private static final Pattern SERVED_NAME =
      Pattern.compile(" served_model_name=\\[?'?([^,')\\]]{1,4096}+)");
  private static final Pattern MODEL = Pattern.compile(" model='([^']{1,4096}+)'");
  private static final List<Pattern> MODEL_ARGUMENTS =
      List.of(argument("served_model_name"), argument("model_tag"), argument("model"));

  private static final Map<String, String> SETTINGS =
      StartFacts.names(
          "max_model_len max_seq_len>max_model_len max_num_seqs max_num_batched_tokens"
              + " tensor_parallel_size pipeline_parallel_size data_parallel_size"
              + " gpu_memory_utilization num_spec_tokens");

  private static final Map<String, Pattern> SWITCHES =
      Map.of(
          Lifecycle.GRAPHS_OFF, Pattern.compile(" enforce_eager=True"),
          Lifecycle.PREFIX_CACHE_OFF, Pattern.compile(" enable_prefix_caching=False"),
          Lifecycle.ON_CPU, Pattern.compile(" device_config=cpu"));

  /** The wait for the workers is logged each minute, by several processes at once. */
  private static final long SOONEST_REPEAT_MILLIS = 30_000;

  private static final long LATEST_REPEAT_MILLIS = 300_000;

  private final ServerReader server;
  private final Engine engine;

  /** When the engine said that it waits for its workers, if it has shown no work since. Else 0. */
  private long waitingMillis;

  /** Whether the process that is starting is an API server, which says when it is ready. */
  private boolean listens;

  VllmLife(ServerReader server, Engine engine) {
    this.server = server;
    this.engine = engine;
  }

  Verdict read(Line line) {
    if (line.skip("Initializing a")) {
      return starting(line);
    }
    if (startsWithAny(line, BANNERS) || line.startsWith("non-default args: ")) {
      return launch(line);
    }
    if (line.startsWith("Launching ") && line.contains(" headless m")) {
      listens = false;
      return Verdict.PART;
    }

    if (server.runs(engine) && readCapacity(line)) {
      return Verdict.PART;
    }
    if (line.startsWith("Creating v1 connector with name: ")) {
      server.life().factsOfLoading().flag(Lifecycle.KV_TRANSFER);
      return Verdict.PART;
    }
    // The Rust front end's line.
    if (line.startsWith("starting OpenAI server ")) {
      return server.ready(engine);
    }
    if (startsWithAny(line, STOPS)) {
      return server.stopping(engine);
    }
    if (startsWithAny(line, CRASHES_WITH_TRACEBACK)) {
      return server.crashBegins(engine, Cause.UNKNOWN);
    }
    if (line.startsWith("Engine iteration timed out.")) {
      return server.crashed(engine, Cause.WATCHDOG);
    }
    if (line.startsWith("No available shared memory broadcast block found")) {
      return waiting();
    }
    Verdict verdict = died(line);
    return verdict == Verdict.FOREIGN ? server.tracebacks().logged(line) : verdict;
  }

  /** Reads the death of a part, which may be logged or raised. */
  Verdict died(Line line) {
    if (startsWithAny(line, FAILED_STARTS)) {
      return server.crashed(engine, Cause.UNKNOWN);
    }
    if (line.indexOf("died", 80) < 0
        && line.indexOf("dead, ", 40) < 0
        && line.indexOf("xited ", 60) < 0) {
      return Verdict.FOREIGN;
    }
    Matcher died = DIED.matcher(line.excerpt());
    if (!died.lookingAt()) {
      return Verdict.FOREIGN;
    }
    String exitCode = died.group(1) == null ? died.group(2) : died.group(1);
    int signal = exitCode == null ? 0 : -Integer.parseInt(exitCode);
    if (died.group(2) != null && Cause.asksToStop(signal)) {
      return Verdict.NOISE; // V0 ends its workers so at every exit.
    }
    return server.crashed(engine, Cause.ofSignal(signal));
  }

  /** Notes that the engine has loaded its model and warmed up. */
  void loaded() {
    if (!listens && server.life().startedAtMillis() != null) {
      server.notice(Notice.Kind.ENGINE_LOADED);
    }
    listens = false;
  }

  /** Notes a line of statistics. */
  void works() {
    waitingMillis = 0;
  }

  void save(ObjectNode state) {
    if (listens) {
      state.put("listens", true);
    }
    if (waitingMillis > 0) {
      state.put("waiting_since", waitingMillis);
    }
  }

  void restore(JsonNode state) {
    listens = state.path("listens").asBoolean();
    waitingMillis = state.path("waiting_since").asLong();
  }

  private Verdict launch(Line line) {
    if (!server.runs(engine)) {
      return Verdict.FOREIGN;
    }
    if (line.contains("'disable_log_stats': True")) {
      server.advise("vLLM's statistics are switched off: start it without --disable-log-stats");
    }
    // A batch job prints its arguments too, but no banner.
    listens |= startsWithAny(line, BANNERS);
    server.life().launches(namedModel(line.excerpt()));
    StartFacts facts = server.life().factsOfLaunch();
    if (line.startsWith("vLLM ") && line.skipPast(" version ")) {
      facts.version(line);
    } else {
      facts.pairs(line.excerpt(), SETTINGS);
      if (line.contains("KVTransferConfig(")) {
        facts.flag(Lifecycle.KV_TRANSFER);
      }
    }
    return Verdict.PART;
  }

  private boolean readCapacity(Line line) {
    String name =
        line.indexOf(" KV cache size: ", "GPU + host".length()) > 0
                && line.skipPast(" KV cache size: ")
            ? "kv_cache_tokens"
            : line.skip("Chunked prefill is enabled with max_num_batched_tokens=")
                ? "max_num_batched_tokens"
                : line.skip("# GPU blocks: ") || line.skip("# cuda blocks: ")
                    ? "kv_cache_blocks"
                    : null;
    if (name != null) {
      server.life().factsOfLoading().count(name, line);
    }
    return name != null;
  }

  private static @Nullable String namedModel(String arguments) {
    for (Pattern argument : MODEL_ARGUMENTS) {
      Matcher model = argument.matcher(arguments);
      if (model.find()) {
        return Checked.text(model.group(1));
      }
    }
    return null;
  }

  private Verdict starting(Line line) {
    String config = line.excerpt();
    if (!STARTING.matcher(config).lookingAt()) {
      return Verdict.NOISE;
    }
    Matcher served = SERVED_NAME.matcher(config);
    boolean named = served.find() && !served.group(1).equals("None");
    if (line.mayBeCut() && (!named || served.end() == config.length())) {
      return Verdict.MALFORMED;
    }
    StartFacts facts = server.life().factsOfLaunch();
    facts.pairs(config, SETTINGS);
    facts.flags(config, SWITCHES);
    if (line.skipPast("LLM engine ") && line.skip("(v")) {
      facts.version(line);
    }
    Matcher model = MODEL.matcher(config);
    return server.starting(
        engine, Checked.text(named ? served.group(1) : model.find() ? model.group(1) : null));
  }

  /** A start prints this while it compiles, and so may one slow step. A hang repeats it. */
  private Verdict waiting() {
    long now = server.time().millis();
    if (!server.gaveEvents() || server.life().isStarting()) {
      return Verdict.NOISE;
    }
    if (now > waitingMillis + LATEST_REPEAT_MILLIS) {
      waitingMillis = now;
    }
    return now >= waitingMillis + SOONEST_REPEAT_MILLIS ? server.unhealthy(engine) : Verdict.PART;
  }

  private static boolean startsWithAny(Line line, List<String> heads) {
    for (int i = 0; i < heads.size(); i++) {
      if (line.startsWith(heads.get(i))) {
        return true;
      }
    }
    return false;
  }

  /** Matches {@code key='value'} and {@code 'key': ['value']}. The same line holds the API key. */
  private static Pattern argument(String key) {
    return Pattern.compile("[ ({](?:" + key + "=|'" + key + "': )\\[?'([^']{1,4096}+)'");
  }
}
