package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tokentail.events.Body;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.InFlight;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.stored.StoredState;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * llama.cpp's llama-server, by itself, as a router's child behind {@code [PORT]}, or inside Ollama.
 * The leading number is its uptime, not a date.
 *
 * <pre>75.13.525.105 I slot print_timing: id  3 | task 880 | total time = 12522.73 ms</pre>
 */
final class LlamaCpp implements Engine {
  private static final long OWN_PORT = 0;
  private static final long NO_TASK = -1;
  private static final int MOST_PORTS = 256;
  private static final JsonPath MESSAGE = JsonPath.of("msg");
  private static final JsonPath THREAD = JsonPath.of("tid");
  private static final JsonPath TIMESTAMP = JsonPath.of("timestamp");
  private static final JsonPath TASK = JsonPath.of("id_task|task_id");
  private static final JsonPath SLOT = JsonPath.of("id_slot|slot_id");
  private static final JsonPath METHOD = JsonPath.of("method");
  private static final JsonPath PATH = JsonPath.of("path");
  private static final JsonPath STATUS = JsonPath.of("status");
  private static final List<JsonPath> PATHS =
      List.of(MESSAGE, THREAD, TIMESTAMP, TASK, SLOT, METHOD, PATH, STATUS);
  private static final Schema SCHEMA = Schema.of(PATHS);

  private final ServerReader server;

  /** By port: two servers behind a router can each print the timings of a task 7, interleaved. */
  private final Map<Long, LlamaTimings> timings = new LinkedHashMap<>();

  private final Map<Long, String> models = new LinkedHashMap<>();
  private final LlamaSlots slots = new LlamaSlots();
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
    port = OWN_PORT;
    if (line.skip('[')) {
      line.skipSpaces();
      port = line.integer();
      if (port < 0 || !line.skip("] ")) {
        return Verdict.FOREIGN;
      }
    }
    boolean marked = skipUptimeAndLevel(line);
    line.skipSpaces();
    if (line.skip("slot ") && line.skipPast(": id ")) {
      line.skipSpaces();
      long id = line.integer();
      if (line.skipPast("| task ")) {
        return slot(line, id, marked);
      }
    }
    if (line.skip("INFO [") || line.skip("ERR [")) {
      return keyValueLine(line);
    }
    if (line.skip("srv  ")) {
      marked = true;
      server.suspect(this);
    }
    Verdict verdict = timing(line, NO_TASK);
    if (verdict == Verdict.FOREIGN && marked && port == OWN_PORT) {
      verdict = server.readUnlogged(line, false); // ggml's errors go through this logger.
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

  /** The JSON form of the 2024 log. */
  @Override
  public Verdict read(Json record) {
    port = OWN_PORT;
    return record.has(MESSAGE) && record.has(THREAD)
        ? keyValues(record.get(MESSAGE).line(), record)
        : Verdict.FOREIGN;
  }

  @Override
  public void save(ObjectNode state) {
    slots.save(state);
    if (waking) {
      state.put("waking", true);
    }
    timings.forEach(
        (at, block) -> block.save(state.withObjectProperty("blocks").putObject(at.toString())));
    models.forEach((at, model) -> state.withObjectProperty("ports").put(at.toString(), model));
  }

  @Override
  public void restore(JsonNode state) {
    slots.restore(state);
    waking = state.path("waking").asBoolean();
    restore(state.path("blocks"), timings, LlamaTimings::restore);
    restore(state.path("ports"), models, JsonNode::asText);
  }

  private <T> void restore(JsonNode saved, Map<Long, T> byPort, Function<JsonNode, T> read) {
    for (Map.Entry<String, JsonNode> entry : saved.properties()) {
      Long at = StoredState.numberKey(entry.getKey(), server::advise);
      if (at != null) {
        byPort.put(at, read.apply(entry.getValue()));
      }
    }
  }

  private static boolean skipUptimeAndLevel(Line line) {
    int start = line.at();
    boolean stamped = true;
    for (int part = 0; part < 4 && stamped; part++) {
      stamped = line.integer() >= 0 && line.skip(part < 3 ? '.' : ' ');
    }
    line.moveTo(stamped ? line.at() : start);
    if (line.peek(1) == ' ' && "IWED".indexOf(line.peek()) >= 0) {
      line.moveTo(line.at() + 2);
    }
    return stamped;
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
      return line.skip(", error: ") ? failed(task) : Verdict.NOISE;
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
    if (!marked || port != OWN_PORT || insideOllama()) {
      return Verdict.FOREIGN;
    }
    if (line.startsWith("server is exiting sleeping state")) {
      waking = true;
      return Verdict.PART;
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
    if (line.skip("spawning server instance with name=")) {
      return child(line);
    }
    if (line.startsWith("server is listening on")
        || line.startsWith("router server is listening on")
        || (line.startsWith("listening on ") && server.runs(this))) {
      return server.ready(this);
    }
    return ending(line);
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

  private Verdict failed(long task) {
    return emit(Requests.failed(task < 0 ? null : Long.toString(task)));
  }

  private Verdict child(Line line) {
    int nameEnd = line.lastIndexOf(" on port ");
    String model = nameEnd < 0 ? null : line.text(line.at(), nameEnd);
    if (model == null) {
      return Verdict.NOISE;
    }
    line.moveTo(nameEnd + " on port ".length());
    port = line.integer();
    server.suspect(this);
    put(models, model);
    return Verdict.PART;
  }

  /** Reads the rest of 2024's {@code INFO [ function] MESSAGE | tid="1" timestamp=1721900410}. */
  private Verdict keyValueLine(Line line) {
    line.skipSpaces();
    int bar = line.skipWord("()") && line.skip("] ") ? line.indexOf(" | tid=", 200) : -1;
    if (bar < 0) {
      return Verdict.FOREIGN;
    }
    Line message = line.part(line.at(), bar);
    Map<String, String> members = new LinkedHashMap<>();
    line.moveTo(bar + " |".length());
    while (line.skip(' ') && Bytes.isWord(line.peek())) {
      int keyStart = line.at();
      line.skipWord("");
      String key = line.text(keyStart, line.at());
      int quotes = line.skip('=') && line.peek() == '"' ? 1 : 0;
      int start = line.at();
      boolean whole = quotes == 1 ? line.skipQuoted() : line.skipWord(".+-");
      String value = whole ? line.text(start + quotes, line.at() - quotes) : null;
      if (key != null && value != null && SCHEMA.has(key)) {
        members.putIfAbsent(key, value);
      }
    }
    return keyValues(message, Json.of(members, SCHEMA));
  }

  private Verdict keyValues(Line message, Json fields) {
    server.suspect(this);
    server.time().offer(Trust.EPOCH_FIELD, Dates.epoch(fields.get(TIMESTAMP).number()));
    if (message.skip("request") && message.isEmpty()) {
      HttpRequest request =
          Http.request(
              Http.method(fields.get(METHOD).line()),
              Http.path(fields.get(PATH).line(), '?'),
              (long) fields.get(STATUS).number(),
              null);
      return request == null ? Verdict.MALFORMED : emit(request);
    }
    if (message.startsWith("task error")) {
      return failed(fields.has(TASK) ? (long) fields.get(TASK).number() : NO_TASK);
    }
    InFlight work =
        fields.has(SLOT)
            ? slots.read(message, port, (long) fields.get(SLOT).number(), false)
            : null;
    if (work != null) {
      return emit(work);
    }
    return timing(message, fields.has(TASK) ? (long) fields.get(TASK).number() : NO_TASK).orNoise();
  }

  private Verdict emit(Body body) {
    server.emit(insideOllama() ? null : this, models.get(port), null, body);
    return Verdict.RECORD;
  }

  /** Ollama passes its inner server's output through. That server's model is only a blob's hash. */
  private boolean insideOllama() {
    return server.engine() instanceof Ollama;
  }

  private <T> void put(Map<Long, T> byPort, T value) {
    byPort.put(port, value);
    if (byPort.size() > MOST_PORTS) {
      byPort.remove(byPort.keySet().iterator().next());
    }
  }
}
