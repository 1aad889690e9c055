package tokentail.ingest.parse.engine;

import static tokentail.ingest.parse.text.Checked.amount;
import static tokentail.ingest.parse.text.Checked.count;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Field;
import tokentail.events.FieldMap;
import tokentail.events.Request;
import tokentail.ingest.parse.engine.RequestIds.Log;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;
import tokentail.ingest.parse.text.LineTime.Trust;

/** SGLang's request logs: Python text, JSON, the exported metrics file, and time statistics. */
final class SglangRequests {
  private static final String HEALTH_CHECK = "HEALTH_CHECK";
  private static final JsonPath EVENT = JsonPath.of("event");
  private static final JsonPath TIMESTAMP = JsonPath.of("timestamp");
  private static final JsonPath META = JsonPath.of("out.meta_info");
  private static final JsonPath PARAMETERS =
      JsonPath.of("request_parameters", JsonPath.Keep.MESSAGE);
  private static final JsonPath STREAM = JsonPath.of("obj.stream|stream");
  private static final JsonPath ID = JsonPath.of("id");
  private static final JsonPath PROMPT = JsonPath.of("prompt_tokens");
  private static final JsonPath COMPLETION = JsonPath.of("completion_tokens");
  private static final JsonPath CACHED = JsonPath.of("cached_tokens");
  private static final JsonPath FINISH = JsonPath.of("finish_reason.type|finish_reason");
  private static final JsonPath FINISH_STATUS =
      JsonPath.of("finish_reason.status_code|status_code");
  private static final JsonPath DURATION = JsonPath.of("e2e_latency");
  private static final JsonPath QUEUE = JsonPath.of("queue_time");
  private static final JsonPath DP_RANK = JsonPath.of("dp_rank");
  private static final JsonPath DECODE_TPS = JsonPath.of("decode_throughput");
  private static final JsonPath RECEIVED = JsonPath.of("request_received_ts");
  private static final JsonPath PREFILLED = JsonPath.of("prefill_finished_time");
  private static final JsonPath FIRST_SENT = JsonPath.of("response_sent_to_client_ts");
  private static final JsonPath FINISHED =
      JsonPath.of("request_finished_ts|decode_finished_ts|response_sent_to_client_ts");

  /** What is read of a finished request, which is under {@link #META} or a record by itself. */
  private static final List<JsonPath> REQUEST =
      List.of(
          ID,
          PROMPT,
          COMPLETION,
          CACHED,
          FINISH,
          FINISH_STATUS,
          DURATION,
          QUEUE,
          DP_RANK,
          DECODE_TPS,
          RECEIVED,
          PREFILLED,
          FIRST_SENT,
          FINISHED);

  static final List<JsonPath> PATHS =
      Stream.concat(
              REQUEST.stream(),
              Stream.of(EVENT, TIMESTAMP, META.limitedTo(REQUEST), PARAMETERS, STREAM))
          .toList();
  static final Schema SCHEMA = Schema.of(PATHS);

  final RequestIds ids = new RequestIds();
  final FailedIds failed = new FailedIds();
  private final ServerReader server;
  private final Engine engine;

  SglangRequests(ServerReader server, Engine engine) {
    this.server = server;
    this.engine = engine;
  }

  Verdict read(Json record) {
    if (record.has(PARAMETERS) && record.has(ID)) {
      Json parameters = Json.parse(record.get(PARAMETERS).line(), SCHEMA);
      return finished(record, parameters != null && parameters.get(STREAM).isTrue(), Log.EXPORT);
    }
    String event = record.get(EVENT).text();
    if (!"request.finished".equals(event) || !record.has(META)) {
      return event != null && event.startsWith("request.received")
          ? Verdict.NOISE
          : Verdict.FOREIGN;
    }
    LineTime time = server.time();
    time.offer(Trust.TIMESTAMP_FIELD, record.get(TIMESTAMP).time(time.dates()));
    return finished(record.get(META), record.get(STREAM).isTrue(), Log.FINISH);
  }

  /** Reads the rest of {@code Finish: obj=GenerateReqInput(..), out={'meta_info': {..}}}. */
  Verdict finish(Line line) {
    int start = line.at();
    if (!PythonText.seek(line, 0, " out=")) {
      return Verdict.MALFORMED;
    }
    boolean streamed = PythonText.seek(line.part(start, line.at()), 1, "stream=True");
    line.skip('[');
    Map<String, String> meta =
        PythonText.seek(line, 1, "'meta_info': {") ? PythonText.members(line, SCHEMA) : null;
    return meta == null ? Verdict.MALFORMED : finished(Json.of(meta, SCHEMA), streamed, Log.FINISH);
  }

  /** Reads the rest of {@code ReqTimeStats(rid=R, input_len=9, type=unified): queue_duration=}. */
  Verdict timeStats(Line line, @Nullable String worker) {
    int idEnd = line.skip("rid=") ? line.indexOf(", ", line.end() - line.at()) : -1;
    if (idEnd < 0) {
      return Verdict.MALFORMED;
    }
    String id = line.text(line.at(), idEnd);
    line.moveTo(idEnd);
    double prompt = Double.NaN;
    double cached = Double.NaN;
    double completion = Double.NaN;
    double queue = Double.NaN;
    double forward = Double.NaN;
    boolean unified = false;
    boolean timed = true;
    for (Pairs pairs = new Pairs(line); pairs.next(); ) {
      switch (pairs.key()) {
        case "input_len" -> prompt = pairs.value();
        case "cached_input_len" -> cached = pairs.value();
        case "output_len" -> completion = pairs.value();
        case "queue_duration" -> queue = pairs.seconds();
        case "forward_duration" -> forward = pairs.seconds();
        case "start_time" -> timed = pairs.value() != 0; // Old releases never set their clocks.
        case "type" -> {
          if (line.startsWith("prefill")) {
            return Verdict.RECORD; // The decode server reports this request.
          }
          unified = line.startsWith("unified");
        }
        default -> {}
      }
    }
    if (Double.isNaN(completion) || (line.mayBeCut() && Double.isNaN(forward))) {
      return Verdict.MALFORMED;
    }
    Double duration = timed && unified ? amount(Math.rint((queue + forward) * 1e6) / 1e6) : null;
    return emit(
        Log.TIME_STATS,
        worker,
        Request.of(
            new FieldMap()
                .with(Field.REQUEST_ID, id)
                .with(Field.PROMPT_TOKENS, count(prompt))
                .with(Field.COMPLETION_TOKENS, count(completion))
                .with(Field.CACHED_TOKENS, count(cached))
                .with(Field.DURATION_SECONDS, duration)
                .with(Field.QUEUE_SECONDS, timed ? amount(queue) : null)));
  }

  /** Reads the rest of {@code Decode transfer failed for request rank=0 decode_req.req.rid='R'}. */
  Verdict failure(Line line, @Nullable String worker) {
    if (!line.skipPast("rid=")) {
      return Verdict.MALFORMED;
    }
    int end = line.indexOf(line.skip('\'') ? "'" : " ", line.end() - line.at());
    String id = end < 0 ? null : line.text(line.at(), end);
    if (id == null) {
      return Verdict.MALFORMED;
    }
    if (!id.startsWith(HEALTH_CHECK) && failed.add(id, server.time().millis()) && !ids.has(id)) {
      server.emit(engine, worker, Requests.failed(id));
    }
    return Verdict.RECORD;
  }

  private Verdict finished(Json meta, boolean streamed, Log log) {
    server.time().offer(Trust.EPOCH_FIELD, Dates.epoch(meta.get(FINISHED).number()));
    // A response that is not streamed is sent when it is complete, so the time of sending is not
    // that of its first token. SGLang then measures its rate from token 50, so that is left out
    // too.
    double firstToken = epoch(meta, PREFILLED);
    firstToken = Double.isNaN(firstToken) && streamed ? epoch(meta, FIRST_SENT) : firstToken;
    String finish = Checked.keyword(meta.get(FINISH).text());
    boolean aborted = "abort".equals(finish);
    // An abort that a client asked for, or caused by hanging up, has no status.
    boolean byClient = aborted && !(meta.get(FINISH_STATUS).number() >= 500);
    Long rank = count(meta.get(DP_RANK).number());
    return emit(
        log,
        rank == null ? null : "dp" + rank,
        Request.of(
            new FieldMap()
                .with(Field.REQUEST_ID, Checked.text(meta.get(ID).text()))
                .with(Field.PROMPT_TOKENS, count(meta.get(PROMPT).number()))
                .with(Field.COMPLETION_TOKENS, count(meta.get(COMPLETION).number()))
                .with(Field.CACHED_TOKENS, count(meta.get(CACHED).number()))
                .with(Field.TTFT_SECONDS, amount(firstToken - epoch(meta, RECEIVED)))
                .with(Field.DURATION_SECONDS, amount(meta.get(DURATION).number()))
                .with(Field.QUEUE_SECONDS, amount(meta.get(QUEUE).number()))
                .with(Field.DECODE_TPS, streamed ? amount(meta.get(DECODE_TPS).number()) : null)
                .with(Field.FINISH_REASON, finish)
                .with(Field.FAILED, aborted)
                .with(Field.CLIENT_ERROR, byClient)));
  }

  private Verdict emit(Log log, @Nullable String worker, Request request) {
    String id = request.requestId();
    if (id == null
        || (!id.startsWith(HEALTH_CHECK)
            && !failed.has(id, server.time().millis())
            && ids.isNew(id, log))) {
      server.emit(engine, worker, request);
    }
    return Verdict.RECORD;
  }

  /** A stage that was never reached is written as 0. */
  private static double epoch(Json meta, JsonPath path) {
    double seconds = meta.get(path).number();
    return seconds > 0 ? seconds : Double.NaN;
  }
}
