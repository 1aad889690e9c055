package tokentail.ingest.parse.engine;

import static tokentail.ingest.parse.text.Checked.amount;
import static tokentail.ingest.parse.text.Checked.count;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.events.Field;
import tokentail.events.FieldMap;
import tokentail.events.Request;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * Text Generation Inference, plain or with {@code --json-output}. The stamp in front of a plain
 * line has been read as a wrapper's.
 *
 * <pre>
 * INFO generate{total_time="4.3s" queue_time="96µs" inference_time="4.3s" time_per_token="30ms"}:
 *     text_generation_router::server: router/src/server.rs:637: Success
 * </pre>
 */
final class Tgi implements Engine {
  private static final String TARGETS = "text_generation_";
  private static final Set<String> REQUEST_SPANS =
      Set.of(
          "generate",
          "generate_stream",
          "compat_generate",
          "chat_completions",
          "completions",
          "vertex_compatibility",
          "HTTP request");
  private static final JsonPath TIMESTAMP = JsonPath.of("timestamp");
  private static final JsonPath LEVEL = JsonPath.of("level");
  private static final JsonPath TARGET = JsonPath.of("target");
  private static final JsonPath MESSAGE =
      JsonPath.of("message|fields.message", JsonPath.Keep.MESSAGE);
  private static final JsonPath OUTER_SPAN = JsonPath.of("spans.0.name|span.name");
  private static final Timing TOTAL = new Timing("total_time");
  private static final Timing QUEUE = new Timing("queue_time");
  private static final Timing INFERENCE = new Timing("inference_time");
  private static final Timing PER_TOKEN = new Timing("time_per_token");
  private static final List<JsonPath> PATHS =
      List.of(
          TIMESTAMP,
          LEVEL,
          TARGET,
          MESSAGE,
          OUTER_SPAN,
          TOTAL.path(),
          QUEUE.path(),
          INFERENCE.path(),
          PER_TOKEN.path());

  /** Where a span holds one of a request's timings, in plain text and in JSON. */
  private record Timing(String key, JsonPath path) {
    Timing(String name) {
      this(name + "=\"", JsonPath.of("span." + name + "|spans.0." + name + "|spans.1." + name));
    }
  }

  private final ServerReader server;
  private final TgiStart startUp;

  Tgi(ServerReader server) {
    this.server = server;
    this.startUp = new TgiStart(server);
  }

  @Override
  public void save(ObjectNode state) {
    startUp.save(state);
  }

  @Override
  public void restore(JsonNode state) {
    startUp.restore(state);
  }

  @Override
  public EngineKind kind() {
    return EngineKind.TGI;
  }

  @Override
  public Verdict read(Line line) {
    line.skipSpaces();
    boolean error = line.skip("ERROR ");
    if (!error && !line.skip("INFO ") && !line.skip("WARN ") && !line.skip("DEBUG ")) {
      startUp.readBare(line);
      return Verdict.FOREIGN;
    }
    int start = line.at();
    if (!skipSpans(line)) {
      return Verdict.FOREIGN;
    }
    Line spans = line.part(start, line.at());
    boolean router = line.startsWith(TARGETS + "router");
    line.skipPast(": ");
    int message = line.at();
    // The router names a source line, and the launcher does not.
    boolean located =
        line.skipWord("./-") && line.skip(':') && line.integer() >= 0 && line.skip(": ");
    line.moveTo(located ? line.at() : message);
    spans.skipWord(" ");
    String outerSpan = error && router ? spans.text(start, spans.at()) : null;
    return message(line, outerSpan, timing -> lastTiming(spans, timing));
  }

  @Override
  public List<JsonPath> jsonPaths() {
    return PATHS;
  }

  @Override
  public Verdict read(Json record) {
    Line target = record.get(TARGET).line();
    if (!target.skip(TARGETS)) {
      return Verdict.FOREIGN;
    }
    server.time().read(Trust.TIMESTAMP_FIELD, record.get(TIMESTAMP).line());
    boolean failed = "ERROR".equals(record.get(LEVEL).text()) && target.startsWith("router");
    return message(
        record.get(MESSAGE).line(),
        failed ? record.get(OUTER_SPAN).text() : null,
        timing -> record.get(timing.path()).line().seconds());
  }

  /** Moves to the target. Spans quote the client's stop strings, which can imitate one. */
  private static boolean skipSpans(Line line) {
    if (line.startsWith(TARGETS)) {
      return true;
    }
    while (!line.isEmpty()) {
      if (line.peek() == ':' && line.startsWith(": " + TARGETS)) {
        return line.skip(": ");
      }
      if (line.peek() != '"') {
        line.moveTo(line.at() + 1);
      } else if (!line.skipQuoted()) {
        return false;
      }
    }
    return false;
  }

  private static double lastTiming(Line spans, Timing timing) {
    int at = spans.lastIndexOf(timing.key());
    return at < 0 ? Double.NaN : spans.part(at + timing.key().length(), spans.end()).seconds();
  }

  /** Reads a message. The span is the outermost one if the router reports an error, else null. */
  private Verdict message(Line line, @Nullable String errorSpan, ToDoubleFunction<Timing> seconds) {
    server.suspect(this);
    if (errorSpan != null) {
      // An error under a batch's span is repeated for each of its requests.
      if (!REQUEST_SPANS.contains(errorSpan)) {
        return Verdict.NOISE;
      }
      // A validation error begins with the parameter at fault, in backticks.
      server.emit(
          this,
          null,
          Requests.failed(
              null,
              line.startsWith("`")
                  || line.startsWith("Input validation error")
                  || line.startsWith("grammar is not")));
      return Verdict.RECORD;
    }
    if (line.skip("Success")) {
      return line.isEmpty() ? request(seconds) : Verdict.NOISE;
    }
    if (startUp.read(line)) {
      return Verdict.PART;
    }
    if (line.skip("Starting check and download process for ")) {
      return server.starting(this, line.text(line.at(), line.end()));
    }
    if (line.skip("Connected")) {
      return line.isEmpty() ? server.ready(this) : Verdict.NOISE;
    }
    if (line.startsWith("signal received, starting graceful shutdown")) {
      return server.stopping(this);
    }
    // All that the launcher says of a stop that comes before the router runs.
    if (line.startsWith("Shutting down shards")) {
      return server.stopped(this);
    }
    return crash(line);
  }

  /** The launcher passes a shard's errors on before it says that the shard is gone. */
  private Verdict crash(Line line) {
    if (line.startsWith("Shard complete standard error output")
        || line.startsWith("Error when initializing model")) {
      server.tracebacks().loggedWithin(line);
      return Verdict.NOISE;
    }
    if (line.skip("Shard process was signaled to shutdown with signal ")) {
      server.life().error(Cause.ofSignal(line.integer()));
      return Verdict.PART;
    }
    if (line.startsWith("Download encountered an error")) {
      return server.crashing(this, Cause.of(line));
    }
    boolean crashed =
        line.skip("Shard ")
            ? line.integer() >= 0 && (line.skip(" crashed") || line.skip(" failed to start"))
            : line.skip("Webserver Crashed");
    return crashed ? server.crashed(this, Cause.of(line)) : Verdict.NOISE;
  }

  private Verdict request(ToDoubleFunction<Timing> seconds) {
    double tokens = seconds.applyAsDouble(INFERENCE) / seconds.applyAsDouble(PER_TOKEN);
    server.emit(
        this,
        null,
        Request.of(
            new FieldMap()
                .with(Field.COMPLETION_TOKENS, count(tokens))
                .with(Field.DURATION_SECONDS, amount(seconds.applyAsDouble(TOTAL)))
                .with(Field.QUEUE_SECONDS, amount(seconds.applyAsDouble(QUEUE)))
                .with(Field.FAILED, false)));
    return Verdict.RECORD;
  }
}
