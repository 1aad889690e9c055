package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.InFlight;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.stored.StoredState;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * llama.cpp's llama-server, by itself, as a router's child behind {@code [PORT]}, or inside Ollama.
 * The leading number is its uptime.
 *
 * <pre>75.13.525.105 I slot print_timing: id  3 | task 880 | total time = 12522.73 ms</pre>
 */
final class LlamaCpp implements Engine {
  private static final long OWN_PORT = 0;
  private static final long NO_TASK = -1;

  private static final JsonPath TYPE = JsonPath.of("type");
  private static final JsonPath UPTIME_MICROS = JsonPath.of("time");
  private static final List<JsonPath> PATHS =
      Stream.concat(LlamaKeyValues.PATHS.stream(), Stream.of(TYPE, UPTIME_MICROS)).toList();
  private static final Schema SCHEMA = Schema.of(PATHS);

  private final ServerReader server;

  /** By port: two servers behind a router can each print the timings of a task 7, interleaved. */
  private final Map<Long, LlamaTimings> timings = new LinkedHashMap<>();

  private final LlamaRouter router = new LlamaRouter();
  private final LlamaSlots slots = new LlamaSlots();

  /** By port, since each of a router's children prints an uptime of its own. */
  private final Map<Long, LlamaClock> clocks = new LinkedHashMap<>();

  private long port;

  /** A server that wakes loads its model again, in the words of a start. */
  private boolean waking;

  LlamaCpp(ServerReader server) {
    this.server = server;
  }

  @Override
  public EngineKind kind() {
    return EngineKind.LLAMACPP;
  }

  @Override
  public Verdict read(Line line) {
    return read(line, false);
  }

  /** If the line is {@code known} to be llama.cpp's, it needs no mark that shows so. */
  private Verdict read(Line line, boolean known) {
    port = OWN_PORT;
    if (line.skip('[')) {
      line.skipSpaces();
      port = line.integer();
      if (port < 0 || !line.skip("] ")) {
        return Verdict.FOREIGN;
      }
    }
    // A router's record holds the whole record of its child.
    if (known && port != OWN_PORT && line.startsWith("{\"")) {
      Json record = Json.parse(line, SCHEMA);
      return record == null ? Verdict.FOREIGN : jsonLine(record);
    }
    return afterPort(line, known);
  }

  private Verdict afterPort(Line line, boolean known) {
    long uptimeMillis = LlamaClock.read(line);
    if (line.peek(1) == ' ' && "IWED".indexOf(line.peek()) >= 0) {
      line.moveTo(line.at() + 2);
    }
    line.skipSpaces();
    tick(uptimeMillis, line);
    boolean marked = uptimeMillis >= 0 || known;
    if (line.skip("slot ") && line.skipPast(": id ")) {
      line.skipSpaces();
      long id = line.integer();
      if (line.skipPast("| task ")) {
        return slot(line, id, marked);
      }
    }
    if (line.skip("INFO [") || line.skip("ERR [")) {
      return keyValues(LlamaKeyValues.of(line));
    }
    if (line.skip("srv  ") || line.skip("cmn  ")) {
      marked = true;
      server.suspect(this);
      line.skipSpaces();
    }
    Verdict verdict = timing(line, NO_TASK);
    if (verdict == Verdict.FOREIGN && marked && port == OWN_PORT) {
      verdict = server.readUnlogged(line, false); // ggml's errors go through this logger.
    }
    if (verdict == Verdict.FOREIGN && router.model(port) != null) {
      noteChildError(line);
    }
    // Messages stand behind the names of up to two functions, which change between builds.
    for (int functions = 0; functions <= 2 && verdict == Verdict.FOREIGN; functions++) {
      int start = line.at();
      verdict = message(line, marked || functions > 0);
      line.moveTo(start);
      if (!line.skipWord("()") || !line.skip(": ")) {
        break;
      }
      line.skipSpaces();
    }
    return marked ? verdict.orNoise() : verdict;
  }

  @Override
  public List<JsonPath> jsonPaths() {
    return PATHS;
  }

  @Override
  public Verdict read(Json record) {
    port = OWN_PORT;
    Verdict verdict = jsonLine(record);
    return verdict == Verdict.FOREIGN ? keyValues(LlamaKeyValues.of(record)) : verdict;
  }

  /** Reads a record of {@code --log-jsonl}, whose message may have several lines. */
  private Verdict jsonLine(Json record) {
    double micros = record.get(UPTIME_MICROS).number();
    if (!"log".equals(record.get(TYPE).text())
        || !record.has(LlamaKeyValues.MESSAGE)
        || !(micros >= 0)) {
      return Verdict.FOREIGN;
    }
    Line text = record.get(LlamaKeyValues.MESSAGE).line();
    // The time is 0 on every line unless time stamps are switched on.
    tick(micros > 0 ? (long) micros / 1000 : -1, text);
    long writer = port;
    Verdict best = Verdict.FOREIGN;
    for (int at = 0, end; at < text.end(); at = end + 1) {
      end = Bytes.lineEnd(text.bytes(), at, text.end());
      Line line = text.part(at, end);
      line.trimEnd();
      Verdict verdict = writer == OWN_PORT ? read(line, true) : afterPort(line, true);
      best = best.or(verdict);
    }
    return server.runs(this) ? best : Verdict.FOREIGN;
  }

  /** Whether a slot has a request. */
  boolean isBusy() {
    return slots.isBusy();
  }

  @Override
  public void save(ObjectNode state) {
    slots.save(state);
    if (waking) {
      state.put("waking", true);
    }
    timings.forEach(
        (at, block) -> block.save(state.withObjectProperty("blocks").putObject(at.toString())));
    router.save(state);
    clocks.forEach(
        (at, clock) -> clock.save(state.withObjectProperty("clocks").putObject(at.toString())));
  }

  @Override
  public void restore(JsonNode state) {
    slots.restore(state);
    waking = state.path("waking").asBoolean();
    restore(state.path("blocks"), timings, LlamaTimings::restore);
    router.restore(state, server::advise);
    restore(state.path("clocks"), clocks, LlamaClock::restore);
  }

  private <T> void restore(JsonNode saved, Map<Long, T> byPort, Function<JsonNode, T> read) {
    for (Map.Entry<String, JsonNode> entry : saved.properties()) {
      Long at = StoredState.numberKey(entry.getKey(), server::advise);
      if (at != null) {
        byPort.put(at, read.apply(entry.getValue()));
      }
    }
  }

  /** Other programs print an uptime too, so it counts once a message has shown a server. */
  private void tick(long uptimeMillis, Line message) {
    if (uptimeMillis < 0
        || server.time().trust() != Trust.UNKNOWN
        || (server.engine() == null
            && !message.startsWith("srv  ")
            && !message.startsWith("cmn  ")
            && !message.startsWith("slot "))) {
      return;
    }
    LlamaClock clock = clocks.get(port);
    if (clock == null) {
      clock = new LlamaClock();
      put(clocks, clock);
    }
    clock.tick(uptimeMillis, server.output());
  }

  private Verdict slot(Line line, long id, boolean hasUptime) {
    server.suspect(this);
    if (line.skip("-1 | ")) {
      if (port == OWN_PORT && server.runs(this)) {
        LlamaStart.readSlot(line, server.life());
      }
      return Verdict.NOISE;
    }
    long task = line.integer();
    if (!line.skip(" |")) {
      return Verdict.NOISE;
    }
    if (line.isEmpty()) {
      put(timings, new LlamaTimings(task)); // The header of a block of bare lines.
      return Verdict.PART;
    }
    line.skipSpaces();
    if (line.startsWith("forcing full prompt re-processing")) {
      server.notice(Notice.Kind.PROMPT_REREAD);
      return Verdict.RECORD;
    }
    InFlight work = slots.read(line, port, id, hasUptime);
    return work == null ? timing(line, task).orNoise() : emit(work);
  }

  private Verdict timing(Line line, long task) {
    line.skipSpaces();
    LlamaTimings.Stage stage = LlamaTimings.stage(line);
    if (stage == null) {
      return Verdict.FOREIGN;
    }
    LlamaTimings block = timings.get(port);
    if (block == null || (task != NO_TASK && task != block.task())) {
      block = new LlamaTimings(task);
    }
    if (!block.read(stage, line)) {
      return server.runs(this) ? Verdict.MALFORMED : Verdict.NOISE;
    }
    if (stage != LlamaTimings.Stage.TOTAL) {
      server.suspect(this);
      put(timings, block);
      return Verdict.PART;
    }
    timings.remove(port);
    return block.hasBegun()
        ? emit(block.request(server.engine() instanceof Ollama ollama && ollama.mixesModels()))
        : Verdict.NOISE;
  }

  private Verdict message(Line line, boolean marked) {
    if (marked && (line.startsWith("all slots are idle") || line.startsWith("loading model '"))) {
      InFlight none = slots.idle(port);
      if (none != null && line.peek() == 'a') {
        return emit(none);
      }
    }
    if (line.skip("request: ") || line.skip("done request: ")) {
      String method = Http.method(line);
      String path = line.peek() == '/' ? Http.path(line, ' ') : null;
      line.moveTo(Math.max(line.at(), line.lastIndexOf(" ") + 1));
      HttpRequest request = Http.request(method, path, line.integer(), null);
      return request != null && line.isEmpty() ? emit(request) : Verdict.FOREIGN;
    }
    if (marked && (server.runs(this) || insideOllama()) && line.skip("task id = ")) {
      long task = line.integer();
      return line.skip(", error: ") ? failed(task, line) : Verdict.NOISE;
    }
    if (marked && port == OWN_PORT && (server.runs(this) || insideOllama())) {
      noteError(line);
    }
    if (server.engine() instanceof Ollama ollama && line.skip("loading model '")) {
      ollama.loads(line);
    }
    if (port == OWN_PORT && LlamaStart.read(line, server, this)) {
      return Verdict.PART;
    }
    if (marked && port != OWN_PORT && isListening(line) && server.life().isDown()) {
      server.life().about(router.model(port), () -> server.ready(this));
      return Verdict.RECORD;
    }
    if (!marked || port != OWN_PORT || insideOllama()) {
      return Verdict.FOREIGN;
    }
    if (line.startsWith("server is entering sleeping state")) {
      return server.sleeps(this, true);
    }
    if (line.startsWith("server is exiting sleeping state")) {
      waking = true;
      return server.sleeps(this, false);
    }
    if (waking && line.startsWith("loading model '")) {
      waking = false;
      return Verdict.PART;
    }
    if (line.skip("loading model '")) {
      int name = Math.max(line.at(), Math.max(line.lastIndexOf("/"), line.lastIndexOf("\\")) + 1);
      return line.endsWith("'")
          ? server.starting(this, line.text(name, line.end() - 1))
          : Verdict.MALFORMED;
    }
    if (line.skip("instance name=")) {
      return childExited(router.exit(line));
    }
    // The router could not reach a child, and has answered with an error.
    if (line.startsWith("http client error: Failed to read connection")
        || line.startsWith("http client error: Could not establish connection")) {
      return failed(NO_TASK, line);
    }
    if (router.read(line)) {
      server.suspect(this);
      return Verdict.PART;
    }
    if (isListening(line)) {
      return server.ready(this);
    }
    return ending(line);
  }

  private boolean isListening(Line line) {
    return line.startsWith("server is listening on")
        || line.startsWith("router server is listening on")
        || (line.startsWith("listening on ") && server.runs(this));
  }

  /** A start that fails tidies up as a stop does, between its error and its last line. */
  private Verdict ending(Line line) {
    LifecycleReader life = server.life();
    if (line.startsWith("cleaning up before exit...")) {
      return life.isStarting() || life.isCrashing() ? Verdict.PART : server.stopping(this);
    }
    if (line.startsWith("couldn't bind HTTP server socket")) {
      return server.crashBegins(this, Cause.PORT_IN_USE);
    }
    if (line.startsWith("failed to load model, '")) {
      life.forgetStop();
      return server.crashBegins(this, Cause.UNKNOWN);
    }
    if (line.startsWith("exiting due to model loading error")
        || line.startsWith("exiting due to HTTP server error")) {
      life.forgetStop();
      return server.crashed(this, Cause.UNKNOWN);
    }
    return Verdict.FOREIGN;
  }

  /** It may go on after any of these: it tries a smaller allocation, or another kind of buffer. */
  private void noteError(Line line) {
    if (line.startsWith("compute buffer allocation failed, retrying")) {
      server.life().recovered();
    } else if (line.startsWith("failed to open GGUF file")) {
      server.life().error(line.contains("No such file") ? Cause.MODEL_NOT_FOUND : Cause.UNKNOWN);
    } else if (line.startsWith("allocating ")
        || line.startsWith("failed to ")
        || line.startsWith("error loading model")) {
      server.life().error(Cause.of(line));
    }
  }

  /** It answers a prompt that is too long with status 400. */
  private Verdict failed(long task, Line error) {
    boolean byClient =
        error.contains("exceeds the available context size")
            || error.contains("is larger than the max context size");
    return emit(Requests.failed(task < 0 ? null : Long.toString(task), byClient));
  }

  /** A child's last words give the cause, and the router then says whether it has died. */
  private void noteChildError(Line line) {
    if (line.indexOf(" error", 200) >= 0 || line.indexOf("GGML_ASSERT", 200) >= 0) {
      Cause cause = Cause.of(line);
      // ggml's bare "CUDA error" can come before the line which says that memory ran out.
      if (cause.reason() == Lifecycle.Reason.OOM) {
        server.life().recovered();
      }
      server.life().error(cause);
    }
  }

  /** The router outlives its child, and the next child to listen ends the crash. */
  private Verdict childExited(LlamaRouter.@Nullable Exit exit) {
    if (exit == null) {
      return Verdict.NOISE;
    }
    port = exit.port();
    InFlight none = slots.idle(port);
    Cause told = server.life().recentError();
    if (none != null) {
      emit(none);
    }
    if (exit.crashed()) {
      server.life().about(exit.model(), () -> server.crashed(this, told.or(exit.cause())));
    }
    return Verdict.RECORD;
  }

  private Verdict keyValues(@Nullable LlamaKeyValues line) {
    if (line == null) {
      return Verdict.FOREIGN;
    }
    server.suspect(this);
    server.time().offer(Trust.EPOCH_FIELD, line.timeMillis());
    Line message = line.message();
    if (message.skip("request") && message.isEmpty()) {
      HttpRequest request = line.request();
      return request == null ? Verdict.MALFORMED : emit(request);
    }
    if (message.startsWith("task error")) {
      return failed(line.task(), message);
    }
    InFlight work = slots.read(message, port, line.slot(), false);
    return work == null ? timing(message, line.task()).orNoise() : emit(work);
  }

  private Verdict emit(Body body) {
    server.emit(insideOllama() ? null : this, router.model(port), null, body);
    return Verdict.RECORD;
  }

  /** Ollama passes its inner server's output through. That server's model is only a blob's hash. */
  private boolean insideOllama() {
    return server.engine() instanceof Ollama;
  }

  private <T> void put(Map<Long, T> byPort, T value) {
    byPort.put(port, value);
    if (byPort.size() > LlamaRouter.MOST_PORTS) {
      byPort.remove(byPort.keySet().iterator().next());
    }
  }
}
