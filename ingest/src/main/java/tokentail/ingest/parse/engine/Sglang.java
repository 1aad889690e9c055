package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.EngineKind;
import tokentail.events.Lifecycle;
import tokentail.events.Preemption;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Checked;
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
 * the search, because prompts quote logs. So does a head within another message.
 */
final class Sglang implements Engine {
  private static final int LONGEST_ENVELOPE = 240;
  private static final String CHILD_DIED = ") crashed with exit code";
  private static final String READY = "The server is fired up and ready to roll!";

  /** The first two letters of each rank and of each head in {@link #message}. */
  private static final WordStarts HEADS =
      new WordStarts(
          "AT DP PP TP De de Du ER Ex Fi He hi IN In KV ma Pr Ra Re SI Su se Th Wa wa {\"");

  private static final Pattern SERVED_NAME = argument("served_model_name");
  private static final Pattern MODEL_PATH = argument("model_path");
  private static final Pattern NODE_RANK = Pattern.compile(" '?node_rank(?:=|': )(\\d{1,6})");
  private static final Pattern SEVERAL_NODES = Pattern.compile(" '?nnodes(?:=|': )(?!1\\b)\\d");
  private static final Map<String, Pattern> SWITCHES =
      Map.of(
          Lifecycle.MEMORY_SAVER, Pattern.compile(" '?enable_memory_saver(?:=|': )True"),
          Lifecycle.GRAPHS_OFF, Pattern.compile(" '?disable_(?:decode_)?cuda_graph(?:=|': )True"),
          Lifecycle.PREFIX_CACHE_OFF, Pattern.compile(" '?disable_radix_cache(?:=|': )True"),
          Lifecycle.ON_CPU, Pattern.compile(" '?device(?:=|': )'cpu'"));
  private static final Map<String, String> SETTINGS =
      StartFacts.names(
          "tp_size dp_size pp_size ep_size mem_fraction_static max_running_requests"
              + " max_total_num_tokens chunked_prefill_size max_prefill_tokens context_len"
              + " context_length>context_len speculative_num_steps speculative_num_draft_tokens");
  private static final JsonPath MESSAGE = JsonPath.of("message", JsonPath.Keep.MESSAGE);
  private static final JsonPath LEVEL = JsonPath.of("levelname|level|severity");
  private static final JsonPath STAMP = JsonPath.of("timestamp|asctime");
  private static final List<JsonPath> PATHS =
      Stream.concat(Stream.of(MESSAGE, LEVEL, STAMP), SglangRequests.PATHS.stream()).toList();

  private final ServerReader server;
  private final SglangRanks ranks = new SglangRanks();
  private final SglangPages pages = new SglangPages();
  private final SglangRequests requests;

  /** Whether the line has a stamp in brackets, as SGLang's own logger writes. */
  private boolean enveloped;

  /** Whether the first of a server's several nodes writes here. It then speaks for them all. */
  private boolean hasLeader;

  Sglang(ServerReader server) {
    this.server = server;
    this.requests = new SglangRequests(server, this);
  }

  @Override
  public EngineKind kind() {
    return EngineKind.SGLANG;
  }

  @Override
  public Verdict read(Line line) {
    ranks.clear();
    enveloped = false;
    byte[] bytes = line.bytes();
    int start = line.at();
    int stampEnd = -1;
    int limit = Math.min(line.end(), start + LONGEST_ENVELOPE);
    for (int at = start; (at = HEADS.find(bytes, start, at, limit)) < limit; at++) {
      if (bytes[at] == '"' || bytes[at] == '\'') {
        break;
      }
      line.moveTo(at);
      if (Bytes.isDigit(bytes[at])) {
        boolean bracketed = at > start && bytes[at - 1] == '[';
        if (stampEnd < 0
            ? Quotations.followsException(bytes, start, at)
            : bracketed && enveloped && isStamp(line)) {
          break;
        }
        stamp(line, bracketed);
        stampEnd = stampEnd < 0 && line.at() > at ? line.at() : stampEnd;
        at = Math.max(at, line.at() - 1);
      } else if (!ranks.read(line)) {
        if (Quotations.followsMessage(bytes, Math.max(start, stampEnd), at)) {
          break;
        }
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
    pages.save(state);
    if (hasLeader) {
      state.put("has_leader", true);
    }
    requests.ids.save(state);
    requests.failed.save(state);
  }

  @Override
  public void restore(JsonNode state) {
    ranks.restore(state, server::advise);
    pages.restore(state);
    hasLeader = state.path("has_leader").asBoolean();
    requests.ids.restore(state, server::advise);
    requests.failed.restore(state);
  }

  /** A second stamp in brackets is a quoted line's. */
  private static boolean isStamp(Line line) {
    return line.peek(4) == '-' || line.peek(2) == ':';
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
        if (skipFailure(line, "Decode transfer") || skipFailure(line, "Decode handshake")) {
          return requests.failure(line, ranks.worker());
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
        if (skipFailure(line, "Prefill transfer") || skipFailure(line, "Prefill bootstrap")) {
          return requests.failure(line, ranks.worker());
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
          server.escapesItsText();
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
          return uvicorn(line);
        }
      }
      case 'E' -> {
        if (server.runs(this) && (enveloped || server.life().isNew()) && line.skip("ERROR:  ")) {
          return Http.uvicornError(line, server);
        }
      }
      default -> {}
    }
    return lifecycle(line);
  }

  private static boolean skipFailure(Line line, String step) {
    return line.startsWith(step) && line.skip(step + " failed for request ");
  }

  private Verdict uvicorn(Line line) {
    line.skipSpaces();
    if (line.startsWith(READY)) {
      return server.ready(this);
    }
    // Ctrl-C is uvicorn's to handle, as was SIGTERM in early releases.
    if (enveloped && server.runs(this) && line.startsWith("Shutting down")) {
      return server.stopping(this);
    }
    return Http.uvicorn(line, server, enveloped && server.engine() == null ? this : null);
  }

  private Verdict batch(Line line, boolean decode) {
    return SglangBatch.follows(line)
        ? emit(SglangBatch.read(line, decode, pages))
        : Verdict.FOREIGN;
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
      case 'm' ->
          line.startsWith("max_total_num_tokens=") && server.runs(this)
              ? capacity(line)
              : Verdict.FOREIGN;
      // The other nodes of a server never say that it is fired up.
      case 'D' ->
          !line.startsWith("Dummy health check server started")
              ? Verdict.FOREIGN
              : hasLeader ? Verdict.PART : server.ready(this);
      case 'T' -> line.skip(READY) ? server.ready(this) : Verdict.FOREIGN;
      case 'H' ->
          line.skip("Health check failed. Server couldn")
              ? server.unhealthy(this)
              : Verdict.FOREIGN;
      case 'S' -> line.skip("SIGTERM received. signum=") ? server.stopping(this) : crash(line);
      case 'E', 'I', 'R', 'W', 'h', 'w' -> crash(line);
      default -> Verdict.FOREIGN;
    };
  }

  private Verdict capacity(Line line) {
    server.life().factsOfLoading().pairs(line.excerpt(), SETTINGS);
    return Verdict.PART;
  }

  private Verdict starting(Line line) {
    if (line.mayBeCut() && !line.endsWith(")") && !line.endsWith("}")) {
      return Verdict.MALFORMED;
    }
    String arguments = " " + line.excerpt();
    Matcher node = NODE_RANK.matcher(arguments);
    boolean follows = node.find() && !node.group(1).equals("0");
    if (follows && hasLeader) {
      return Verdict.PART;
    }
    hasLeader = !follows && SEVERAL_NODES.matcher(arguments).find();
    Matcher name = SERVED_NAME.matcher(arguments);
    Matcher path = MODEL_PATH.matcher(arguments);
    ranks.forget();
    pages.start(arguments);
    requests.ids.clear();
    StartFacts facts = server.life().factsOfLaunch();
    facts.pairs(arguments, SETTINGS);
    if (follows) {
      facts.count("node_rank", Line.of(node.group(1)));
    }
    facts.flags(arguments, SWITCHES);
    return server.starting(
        this, Checked.text(name.find() ? name.group(1) : path.find() ? path.group(1) : null));
  }

  private Verdict crash(Line line) {
    if (line.skip("Watchdog timeout (self.") || line.skip("watchdog timeout (self.")) {
      boolean warning = line.contains("soft=True") || (line.mayBeCut() && !line.endsWith(")"));
      return warning ? Verdict.NOISE : server.crashed(this, Cause.WATCHDOG);
    }
    // Other programs could say the rest too.
    boolean own = server.runs(this) || (enveloped && server.engine() == null);
    if (own && line.startsWith("Exit code: ") && server.life().isCrashing()) {
      line.skip("Exit code: ");
      return server.crashed(this, line.skip('-') ? Cause.ofSignal(line.integer()) : Cause.UNKNOWN);
    }
    if (own && line.startsWith("Subprocess ") && line.indexOf(CHILD_DIED, 100) >= 0) {
      return childDied(line);
    }
    return isTrigger(line, own) ? server.crashing(this, Cause.of(line)) : Verdict.FOREIGN;
  }

  /** A signal to the whole process group can reach a child before the server logs its own. */
  private Verdict childDied(Line line) {
    line.skipPast(CHILD_DIED);
    if (line.skip(" -") && Cause.asksToStop(line.integer())) {
      server.suspect(this);
      server.life().childStopped();
      return Verdict.RECORD;
    }
    return server.crashBegins(this, Cause.UNKNOWN);
  }

  private static boolean isTrigger(Line line, boolean own) {
    if (line.skip("hit an exception: Traceback")
        || line.skip("Received sigquit from a child proces")
        || line.skip("SIGQUIT received. signum=")
        || line.skip("Exception in ModelTpServer")) {
      return true;
    }
    return own
        && (line.skip("hit an exception:")
            || line.skip("Initialization failed.")
            || line.skip("SIGQUIT received.")
            || line.skip("Exception in ModelRpc")
            || line.skip("Exception in Controller")
            || line.skip("Exception in run_tp_server")
            || line.skip("Exception in DataParallelWorker")
            || (line.skip("Rank ") && line.integer() >= 0 && line.skip(" scheduler is dead")));
  }

  /** Matches {@code key='value'} and {@code 'key': 'value'}. The same line holds the API key. */
  private static Pattern argument(String key) {
    return Pattern.compile(" (?:" + key + "=|'" + key + "': )'([^']{1,4096})'");
  }

  @Override
  public int rememberedIds() {
    return requests.ids.size() + requests.failed.size();
  }

  @Override
  public void forgetIds() {
    requests.ids.forget();
    requests.failed.forget();
  }
}
