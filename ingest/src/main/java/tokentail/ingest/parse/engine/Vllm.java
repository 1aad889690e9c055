package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import tokentail.events.EngineKind;
import tokentail.events.Preemption;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * vLLM: V0, V1 and the Rust front end. Messages are matched at their start only, as they can quote
 * what clients sent.
 *
 * <pre>(APIServer pid=71) INFO 07-21 09:17:01 [loggers.py:310] Engine 000: Avg prompt ...</pre>
 */
final class Vllm implements Engine {
  private static final int LONGEST_PREFIX = 120;
  private static final List<String> PROCESSES =
      List.of(
          "APIServer",
          "ApiServer",
          "EngineCore",
          "Worker",
          "VllmWorkerProcess",
          "VllmWorker",
          "RustFrontend",
          "DPCoordinator",
          "RayWorkerWrapper",
          "RayWorkerVllm",
          "RayWorkerProc");
  private static final List<String> LEVELS =
      List.of("INFO ", "WARNING ", "ERROR ", "DEBUG ", "CRITICAL ", "WARN ");
  private static final JsonPath MESSAGE = JsonPath.of("message", JsonPath.Keep.MESSAGE);
  private static final JsonPath TRACEBACK = JsonPath.of("exc_info", JsonPath.Keep.MESSAGE);
  private static final JsonPath LEVEL = JsonPath.of("levelname");
  private static final JsonPath STAMP = JsonPath.of("asctime");
  private static final List<JsonPath> PATHS = List.of(MESSAGE, TRACEBACK, LEVEL, STAMP);
  private static final Schema SCHEMA = Schema.of(PATHS);

  /** V0 warns of its first preemption, and then of every 50th. */
  private static final int PREEMPTIONS_PER_WARNING = 50;

  private final ServerReader server;
  private final VllmStatistics statistics;
  private final VllmLife life;
  private final VllmTransfers transfers;

  /** Whether the line's level is DEBUG, at which idle workers also log that they wait. */
  private boolean debug;

  Vllm(ServerReader server) {
    this.server = server;
    this.statistics = new VllmStatistics(server, this);
    this.life = new VllmLife(server, this);
    this.transfers = new VllmTransfers(server, this);
  }

  /** Whether the line starts with the name of one of vLLM's processes. It is not moved. */
  static boolean isProcessName(Line line) {
    for (String name : PROCESSES) {
      if (line.startsWith(name) && " _-".indexOf(line.peek(name.length())) >= 0) {
        return true;
      }
    }
    return false;
  }

  @Override
  public EngineKind kind() {
    return EngineKind.VLLM;
  }

  @Override
  public Verdict read(Line line) {
    boolean prefixed = false;
    while (skipProcess(line)) {
      prefixed = true;
      server.suspect(this);
    }
    debug = line.startsWith("DEBUG ");
    if (skipEnvelope(line)) {
      server.suspect(this);
      return message(line).orNoise();
    }
    if (Dynamo.skipEnvelope(line, server.time())) {
      // Dynamo also runs SGLang, whose reader must get its turn.
      Verdict verdict = Dynamo.message(line, server, this);
      return verdict == Verdict.FOREIGN ? message(line) : verdict;
    }
    int start = line.at();
    Verdict verdict = prefixed || server.runs(this) ? bareMessage(line, prefixed) : Verdict.FOREIGN;
    boolean possible = prefixed || server.runs(this) || server.engine() == null;
    if (verdict == Verdict.FOREIGN && possible && skipCustomPrefix(line)) {
      return read(line);
    }
    if (verdict == Verdict.FOREIGN && possible) {
      line.moveTo(start);
      verdict = behindOwnFormat(line);
    }
    return prefixed ? verdict.orNoise() : verdict;
  }

  @Override
  public List<JsonPath> jsonPaths() {
    return PATHS;
  }

  @Override
  public Verdict read(Json record) {
    if (!record.has(LEVEL) || !record.has(MESSAGE)) {
      return Verdict.FOREIGN;
    }
    Line stamp = record.get(STAMP).line();
    if (!server.time().read(Trust.TIMESTAMP_FIELD, stamp)) {
      skipStamp(stamp);
    }
    Line text = record.get(MESSAGE).line();
    debug = record.get(LEVEL).line().startsWith("DEBUG");
    Verdict verdict = message(text);
    if (verdict == Verdict.FOREIGN && server.runs(this)) {
      verdict = uvicorn(text.part(0, text.end()));
    }
    if (server.runs(this) && server.life().isCrashing()) {
      server.tracebacks().loggedWithin(record.has(TRACEBACK) ? record.get(TRACEBACK).line() : text);
    }
    return verdict;
  }

  @Override
  public void save(ObjectNode state) {
    statistics.save(state);
    life.save(state);
    transfers.save(state);
  }

  @Override
  public void restore(JsonNode state) {
    statistics.restore(state);
    life.restore(state);
    transfers.restore(state);
  }

  private static boolean skipProcess(Line line) {
    int start = line.at();
    int end = line.skip('(') && isProcessName(line) ? line.indexOf(")", LONGEST_PREFIX) : -1;
    line.moveTo(end < 0 ? start : end + 1);
    return end >= 0 && (line.skip(' ') || line.isEmpty());
  }

  /** Skips {@code INFO 07-21 09:17:01 [loggers.py:310]}, whose bracket was once only closed. */
  private boolean skipEnvelope(Line line) {
    int start = line.at();
    if (skipLevel(line) && skipStamp(line) && line.skip(' ')) {
      int end = line.indexOf("]", LONGEST_PREFIX);
      if (end >= 0) {
        line.moveTo(end + 1);
        line.skip(' ');
        return true;
      }
    }
    line.moveTo(start);
    return false;
  }

  private static boolean skipLevel(Line line) {
    for (int i = 0; i < LEVELS.size(); i++) {
      if (line.skip(LEVELS.get(i))) {
        line.skipSpaces();
        return true;
      }
    }
    return false;
  }

  private boolean skipStamp(Line line) {
    long month = line.peek(2) == '-' ? line.integer() : -1;
    long day = line.skip('-') ? line.integer() : -1;
    long time = month > 0 && day > 0 && line.skip(' ') ? Dates.timeOfDay(line) : Dates.NONE;
    if (time != Dates.NONE) {
      server.time().offerWithoutYear(month, day, time);
    }
    return time != Dates.NONE;
  }

  /** Moves to an envelope that stands behind VLLM_LOGGING_PREFIX's free text. */
  private boolean skipCustomPrefix(Line line) {
    byte[] bytes = line.bytes();
    int start = line.at();
    int limit = Math.min(line.end(), start + LONGEST_PREFIX);
    for (int at = start; at < limit && bytes[at] != '"' && bytes[at] != '\''; at++) {
      byte b = bytes[at];
      if (at > start && (b == 'I' || b == 'W' || b == 'E' || b == 'D' || b == '(')) {
        line.moveTo(at);
        if ((skipProcess(line) ? line.startsWith("INFO:  ") : skipEnvelope(line))
            && !Quotations.followsException(bytes, start, at)) {
          line.moveTo(at);
          return true;
        }
      }
    }
    line.moveTo(start);
    return false;
  }

  /**
   * Reads a line in a format of the user's own, such as {@code STAMP - vllm.engine.metrics - INFO -
   * MESSAGE}. Each word is tried as the start of the message, until a message of another kind has
   * begun. Unless the line names one of vLLM's loggers, only statistics are taken.
   */
  private Verdict behindOwnFormat(Line line) {
    int logger = line.indexOf("vllm.", LONGEST_PREFIX);
    if (logger < 0 && line.indexOf("Avg prompt t", LONGEST_PREFIX) < 0) {
      return Verdict.FOREIGN;
    }
    byte[] bytes = line.bytes();
    int start = line.at();
    int limit = Math.min(line.end(), start + LONGEST_PREFIX);
    for (int at = start; at < limit && bytes[at] != '"' && bytes[at] != '\''; at++) {
      if (at > start && Bytes.isWord(bytes[at - 1])) {
        continue;
      }
      if (Quotations.followsMessage(bytes, start, at)
          || Quotations.followsException(bytes, start, at)) {
        break;
      }
      line.moveTo(at);
      if (server.time().read(Trust.LINE, line)) {
        at = line.at() - 1;
        continue;
      }
      boolean named = logger >= 0 && at > logger;
      boolean tried = named || line.startsWith("Engine ") || line.startsWith("Avg prompt t");
      Verdict verdict = tried ? message(line) : Verdict.FOREIGN;
      if (verdict != Verdict.FOREIGN) {
        return verdict;
      }
    }
    return Verdict.FOREIGN;
  }

  /** Reads what is not written through vLLM's usual formatter. */
  private Verdict bareMessage(Line line, boolean prefixed) {
    if (line.skip("INFO:  ")) {
      return uvicorn(line);
    }
    if (server.life().isNew() && line.skip("ERROR:  ")) {
      return Http.uvicornError(line, server);
    }
    Json record = Json.parse(line, SCHEMA);
    if (record != null) {
      return read(record);
    }
    Verdict verdict = line.startsWith("RuntimeError") ? life.died(line) : Verdict.FOREIGN;
    if (verdict == Verdict.FOREIGN && prefixed) {
      LastWords.skipProgressBar(line);
      return server.readUnlogged(line, true);
    }
    return verdict;
  }

  private Verdict uvicorn(Line line) {
    line.skipSpaces();
    if (line.startsWith("Application startup complete.")) {
      return server.ready(this);
    }
    if (line.startsWith("Application shutdown complete.")) {
      return server.stopped(this);
    }
    return Http.uvicorn(line, server, this);
  }

  private Verdict message(Line line) {
    int start = line.at();
    if (line.startsWith("init engine (profile")) {
      life.loaded();
    }
    Verdict verdict = statistics.read(line);
    if (verdict != Verdict.FOREIGN) {
      life.works();
      return verdict;
    }
    line.moveTo(start);
    if (line.startsWith("Received request ")
        || line.startsWith("Added request ")
        || line.startsWith("Dumping ")) {
      server.escapesItsText();
    }
    if (transfers.read(line)) {
      return Verdict.RECORD;
    }
    if (line.skip("Sequence group ")) {
      return preemption(line);
    }
    if (line.startsWith("AsyncLLM created with api_server_count more than 1")) {
      server.advise(
          "vLLM logs no statistics with several API servers: start it with --api-server-count 1");
    }
    return debug && line.startsWith("No available ") ? Verdict.NOISE : life.read(line);
  }

  private Verdict preemption(Line line) {
    if (!line.contains(" is preempted by PreemptionMode.")) {
      return Verdict.NOISE;
    }
    long total = line.skipPast(" total_num_cumulative_preemption=") ? line.integer() : -1;
    if (total < 1) {
      return Verdict.MALFORMED;
    }
    server.emit(this, null, new Preemption(total == 1 ? 1 : PREEMPTIONS_PER_WARNING));
    return Verdict.RECORD;
  }
}
