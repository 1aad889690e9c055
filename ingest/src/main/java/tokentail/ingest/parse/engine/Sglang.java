package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.EngineKind;
import tokentail.events.Lifecycle.Reason;
import tokentail.events.Lifecycle.State;
import tokentail.events.Preemption;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Copied;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * SGLang.
 *
 * <pre>[2026-03-19 02:16:10 DP1 TP2] Decode batch, #running-req: 38, ..., #queue-req: 9</pre>
 *
 * <p>Its logger can be replaced, so no envelope is required: the words of a line are tried in turn
 * as a stamp, a rank and the head of a message. The first head decides, and a quotation mark ends
 * the search, because prompts quote logs.
 */
final class Sglang implements Engine {
  private static final int LONGEST_ENVELOPE = 240;

  /** What a quotation, a stamp, a rank or any head in {@link #message} can start with. */
  private static final boolean[] FIRST_BYTES = Bytes.table("[\"'{0-9A-Zdhsw]");

  private static final Pattern SERVED_NAME = argument("served_model_name");
  private static final Pattern MODEL_PATH = argument("model_path");
  private static final JsonPath MESSAGE = JsonPath.of("message", JsonPath.Keep.MESSAGE);
  private static final JsonPath LEVEL = JsonPath.of("levelname|level|severity");
  private static final JsonPath STAMP = JsonPath.of("timestamp|asctime");
  private static final List<JsonPath> PATHS =
      Stream.concat(Stream.of(MESSAGE, LEVEL, STAMP), SglangRequests.PATHS.stream()).toList();

  private final Server server;
  private final SglangRanks ranks = new SglangRanks();
  private final SglangRequests requests;

  /** Whether the line has a stamp in brackets, as SGLang's own logger writes. */
  private boolean enveloped;

  Sglang(Server server) {
    this.server = server;
    this.requests = new SglangRequests(server, this);
  }

  @Override
  public EngineKind kind() {
    return EngineKind.SGLANG;
  }

  @Override
  public Verdict read(Line line) {
    if (server.isCrashing() && server.runs(this) && Tracebacks.namesException(line)) {
      return server.crashed(this, Tracebacks.reason(line));
    }
    ranks.clear();
    enveloped = false;
    byte[] bytes = line.bytes();
    int start = line.at();
    int limit = Math.min(line.end(), start + LONGEST_ENVELOPE);
    for (int at = start; (at = Bytes.find(bytes, at, limit, FIRST_BYTES)) < limit; at++) {
      if (bytes[at] == '"' || bytes[at] == '\'') {
        break;
      }
      if (at > start && Bytes.isWord(bytes[at - 1])) {
        continue;
      }
      line.moveTo(at);
      if (Bytes.isDigit(bytes[at])) {
        stamp(line, at > start && bytes[at - 1] == '[');
        at = Math.max(at, line.at() - 1);
      } else if (!ranks.read(line)) {
        Verdict verdict = message(line);
        if (verdict != Verdict.FOREIGN) {
          return verdict;
        }
      }
    }
    if (enveloped && ranks.any()) {
      server.suspect(this);
    }
    return enveloped ? Verdict.NOISE : Verdict.FOREIGN;
  }

  @Override
  public List<JsonPath> jsonPaths() {
    return PATHS;
  }

  @Override
  public Verdict read(Json record) {
    Verdict verdict = requests.read(record);
    if (verdict != Verdict.FOREIGN || !record.has(MESSAGE) || !record.has(LEVEL)) {
      return verdict;
    }
    server.time().offer(Trust.TIMESTAMP_FIELD, record.get(STAMP).time(server.time().dates()));
    ranks.clear();
    enveloped = false;
    return message(record.get(MESSAGE).line());
  }

  @Override
  public void save(ObjectNode state) {
    ranks.save(state);
    requests.ids.save(state);
  }

  @Override
  public void restore(JsonNode state) {
    ranks.restore(state, server::advise);
    requests.ids.restore(state, server::advise);
  }

  private void stamp(Line line, boolean bracketed) {
    if (server.time().read(Trust.LINE, line)) {
      enveloped |= bracketed;
    } else if (bracketed && line.peek(2) == ':') {
      long time = Dates.timeOfDay(line);
      if (time != Dates.NONE) {
        server.time().offerTimeOfDay(time);
        enveloped = true;
      }
    }
  }

  private Verdict message(Line line) {
    switch (line.peek()) {
      case 'D', 'd' -> {
        if (line.skip("Decode batch")) {
          return batch(line, true);
        }
        if (line.skip("Decode out of memory happened")
            || line.skip("decode out of memory happened")) {
          return retraction(line);
        }
      }
      case 'P' -> {
        if (line.skip("Prefill batch") || line.skip("Prefil batch")) {
          return batch(line, false);
        }
      }
      case 'K' -> {
        if (line.skip("KV cache pool is full. Retract requests")) {
          return retraction(line);
        }
      }
      case 'F' -> {
        if (line.skip("Finish: obj=") || line.skip("Finish: in=")) {
          return requests.finish(line);
        }
      }
      case 'R' -> {
        if (line.skip("Receive: ") || line.skip("Receive OpenAI: ")) {
          return Verdict.NOISE;
        }
        if (line.skip("Req Time Stats(") || line.skip("ReqTimeStats(")) {
          return ranks.isCopy() ? Verdict.RECORD : requests.timeStats(line, ranks.worker());
        }
      }
      case '{' -> {
        if (enveloped && line.peek(1) == '"') {
          Json record = Json.parse(line, SglangRequests.SCHEMA);
          return record == null ? Verdict.NOISE : requests.read(record).orNoise();
        }
      }
      case 'I' -> {
        if (line.skip("INFO:  ")) {
          return Http.uvicorn(line, server, enveloped && server.engine() == null ? this : null);
        }
      }
      default -> {}
    }
    return lifecycle(line);
  }

  private Verdict batch(Line line, boolean decode) {
    return SglangBatch.follows(line) ? emit(SglangBatch.read(line, decode)) : Verdict.FOREIGN;
  }

  private Verdict retraction(Line line) {
    long count = line.skipPast("#retracted_reqs: ") ? line.integer() : -1;
    boolean whole = count >= 0 && !(line.isEmpty() && line.mayBeCut());
    return emit(whole ? new Preemption(count) : null);
  }

  private Verdict emit(@Nullable Body body) {
    if (body == null) {
      return Verdict.MALFORMED;
    }
    server.suspect(this);
    if (!ranks.isCopy()) {
      server.emit(this, ranks.worker(), body);
    }
    return Verdict.RECORD;
  }

  private Verdict lifecycle(Line line) {
    return switch (line.peek()) {
      case 's' ->
          line.skip("server_args=ServerArgs(") || line.skip("server_args={")
              ? starting(line)
              : Verdict.FOREIGN;
      case 'T' ->
          line.skip("The server is fired up and ready to roll!")
              ? server.enter(this, State.READY)
              : Verdict.FOREIGN;
      case 'H' ->
          line.skip("Health check failed. Server couldn")
              ? server.enter(this, State.UNHEALTHY)
              : Verdict.FOREIGN;
      case 'S' ->
          line.skip("SIGTERM received. signum=") ? server.enter(this, State.STOPPED) : crash(line);
      case 'E', 'I', 'R', 'W', 'h', 'w' -> crash(line);
      default -> Verdict.FOREIGN;
    };
  }

  private Verdict starting(Line line) {
    if (line.mayBeCut() && !line.endsWith(")") && !line.endsWith("}")) {
      return Verdict.MALFORMED;
    }
    String arguments = " " + line.excerpt();
    Matcher name = SERVED_NAME.matcher(arguments);
    Matcher path = MODEL_PATH.matcher(arguments);
    ranks.forget();
    requests.ids.clear();
    return server.starting(
        this, Copied.text(name.find() ? name.group(1) : path.find() ? path.group(1) : null));
  }

  private Verdict crash(Line line) {
    if (line.skip("Watchdog timeout (self.") || line.skip("watchdog timeout (self.")) {
      boolean warning = line.contains("soft=True") || (line.mayBeCut() && !line.endsWith(")"));
      return warning ? Verdict.NOISE : server.crashed(this, Reason.WATCHDOG);
    }
    if (line.skip("Watchdog caught collective operation timeout")) {
      // PyTorch's line, which any training job can print.
      return server.runs(this) ? server.crashed(this, Reason.NCCL) : Verdict.FOREIGN;
    }
    if (!isTrigger(line)) {
      return Verdict.FOREIGN;
    }
    Reason reason = Tracebacks.reason(line);
    return reason == Reason.EXCEPTION ? server.crashBegins(this) : server.crashed(this, reason);
  }

  private boolean isTrigger(Line line) {
    if (line.skip("hit an exception: Traceback")
        || line.skip("Received sigquit from a child proces")
        || line.skip("SIGQUIT received. signum=")
        || line.skip("Exception in ModelTpServer")) {
      return true;
    }
    // Other programs could say these too.
    return (server.runs(this) || (enveloped && server.engine() == null))
        && (line.skip("hit an exception:")
            || line.skip("Initialization failed.")
            || line.skip("SIGQUIT received.")
            || line.skip("Exception in ModelRpc")
            || line.skip("Exception in Controller")
            || line.skip("Exception in run_tp_server")
            || line.skip("Exception in DataParallelWorker")
            || (line.skip("Subprocess ") && line.indexOf(") crashed with exit code", 100) >= 0));
  }

  /** Matches {@code key='value'} and {@code 'key': 'value'}. The same line holds the API key. */
  private static Pattern argument(String key) {
    return Pattern.compile(" (?:" + key + "=|'" + key + "': )'([^']{1,4096})'");
  }
}
