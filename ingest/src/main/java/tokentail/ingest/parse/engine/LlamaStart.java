package tokentail.ingest.parse.engine;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.events.EngineKind;
import tokentail.events.Notice;
import tokentail.ingest.parse.text.Line;

/**
 * What llama-server says of its build and its capacity as it starts.
 *
 * <pre>0.00.046.362 I srv    load_model: initializing slots, n_slots = 2</pre>
 */
final class LlamaStart {
  private static final Map<String, String> SETTINGS =
      StartFacts.names("n_threads n_ctx n_batch n_ubatch n_slots n_ctx_slot");
  private static final Pattern BUILD =
      Pattern.compile("(?:build:? |build_info: b)(\\d{1,6})(?: \\(\\w+\\) with |-\\w+$)");

  private static final Pattern LAYERS =
      Pattern.compile("offloaded (\\d{1,4})/(\\d{1,4}) layers to GPU");

  private LlamaStart() {}

  /** Reads a message, with or without the name of its function. Returns whether it was one. */
  static boolean read(Line line, ServerReader server, Engine engine) {
    if (line.peek() == 'b' || line.peek() == 's') {
      return readLaunch(line, server, engine);
    }
    if (line.startsWith("offloaded ") && (server.runs(engine) || server.runs(EngineKind.OLLAMA))) {
      return readLayers(line, server);
    }
    if (!server.runs(engine)) {
      return false;
    }
    if (line.startsWith("initializing slots, ")
        || line.startsWith("initializing, n_slots")
        || line.startsWith("n_ctx ")
        || line.startsWith("n_batch ")
        || line.startsWith("n_ubatch ")) {
      server.life().factsOfLoading().pairs(line.excerpt(), SETTINGS);
      return true;
    }
    return false;
  }

  /** Reads {@code offloaded 30/49 layers to GPU}. */
  static boolean readLayers(Line line, ServerReader server) {
    Matcher layers = LAYERS.matcher(line.excerpt());
    if (!layers.lookingAt()) {
      return false;
    }
    if (server.runs(EngineKind.LLAMACPP)) {
      server.life().factsOfLoading().count("n_gpu_layers", Line.of(layers.group(1)));
    }
    server.notice(
        Notice.Kind.LAYERS_ON_GPU,
        Double.parseDouble(layers.group(1)),
        Double.parseDouble(layers.group(2)));
    return true;
  }

  /** Reads the message of a slot that has no task. */
  static void readSlot(Line line, LifecycleReader life) {
    if (line.skip("new slot, n_ctx = ") || line.skip("new slot n_ctx_slot = ")) {
      life.factsOfLoading().count("n_ctx_slot", line);
    }
  }

  private static boolean readLaunch(Line line, ServerReader server, Engine engine) {
    if (line.startsWith("system_info: n_threads = ") && server.suspect(engine.kind())) {
      server.life().factsOfLaunch().pairs(line.excerpt(), SETTINGS);
      return true;
    }
    if (line.startsWith("build")) {
      Matcher build = BUILD.matcher(line.excerpt());
      if (build.lookingAt() && server.suspect(engine.kind())) {
        server.life().factsOfLaunch().build(Long.parseLong(build.group(1)));
        return true;
      }
    }
    return false;
  }
}
