package tokentail.events;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Encodes events as JSON. Absent and non-finite values are left out. Not thread-safe. */
public final class EventWriter {
  static final int VERSION = 1;
  static final byte[] START = ("{\"v\":" + VERSION).getBytes(US_ASCII);
  private static final byte[] TRUE = "true".getBytes(US_ASCII);
  private static final byte[] FALSE = "false".getBytes(US_ASCII);

  private final JsonBuffer out = new JsonBuffer();
  private final JsonBuffer.Times eventTimes = out.new Times();
  private final JsonBuffer.Times readTimes = out.new Times();
  private @Nullable Source lastSource;
  private byte[] lastSourceJson = {};

  /** The value of the event's Kafka record. */
  public byte[] toBytes(Event event) {
    encode(event);
    return Arrays.copyOf(out.bytes(), out.size());
  }

  /** Writes the event as one line of JSON Lines. */
  public void writeLine(Event event, OutputStream stream) throws IOException {
    encode(event);
    out.raw('\n');
    stream.write(out.bytes(), 0, out.size());
  }

  /** Takes the value of an event's Kafka record, in an array that is then used again. */
  @FunctionalInterface
  public interface Target {
    void accept(byte[] json, int length);
  }

  public void writeTo(Event event, Target target) {
    encode(event);
    target.accept(out.bytes(), out.size());
  }

  private void encode(Event event) {
    out.clear();
    out.raw(START);
    name(Field.TYPE, event.type());
    out.raw(Field.TIME.prefix);
    eventTimes.write(event.timeMillis());
    out.raw(Field.OBSERVED_AT.prefix);
    readTimes.write(event.observedAtMillis());
    if (event instanceof Observation observation) {
      write(observation);
    } else {
      write((Heartbeat) event);
    }
    out.raw('}');
  }

  private void write(Heartbeat heartbeat) {
    text(Field.HOST, heartbeat.host());
    out.raw(Field.READ_THROUGH.prefix);
    readTimes.write(heartbeat.readThroughMillis());
    count(Field.LAG_BYTES, heartbeat.lagBytes());
    count(Field.LOST_BYTES, heartbeat.lostBytes());
    count(Field.GAPS, heartbeat.gaps());
    flagIfTrue(Field.STOPPING, heartbeat.stopping());
    Behind behind = heartbeat.behind();
    if (!behind.throughMillis().isEmpty()) {
      out.raw(Field.OTHERS_READ_THROUGH.prefix);
      readTimes.write(behind.othersThroughMillis());
      times(Field.BEHIND, behind.throughMillis());
    }
    times(Field.PARTITIONS, heartbeat.partitions());
    flagIfTrue(Field.COPY, heartbeat.copy());
    if (!heartbeat.paths().isEmpty()) {
      out.raw(Field.PATHS.prefix);
      char before = '[';
      for (PathStatus status : heartbeat.paths()) {
        out.raw(before);
        before = ',';
        members(PathMembers.of(status));
      }
      out.raw(']');
    }
  }

  private void times(Field field, Map<String, Long> millis) {
    Map<String, String> times = new LinkedHashMap<>();
    millis.forEach((key, time) -> times.put(key, Instant.ofEpochMilli(time).toString()));
    object(field, times);
  }

  private void write(Observation event) {
    flagIfTrue(Field.TIME_ESTIMATED, event.timeEstimated());
    write(event.source());
    count(Field.OFFSET, event.offset());
    name(Field.ORIGIN, event.origin());
    if (event.source().depth() > 0) {
      count(Field.SOURCE_DEPTH, (long) event.source().depth());
    }
    flagIfTrue(Field.BACKFILL, event.backfill());
    flagIfTrue(Field.STALE, event.stale());
    text(Field.ENGINE, event.engine());
    text(Field.MODEL, event.model());
    text(Field.WORKER, event.worker());
    switch (event.type()) {
      case DECODE_BATCH -> write((DecodeBatch) event.body());
      case PREFILL_BATCH -> write((PrefillBatch) event.body());
      case REQUEST -> write((Request) event.body());
      case HTTP_REQUEST -> write((HttpRequest) event.body());
      case PREEMPTION -> write((Preemption) event.body());
      case LIFECYCLE -> write((Lifecycle) event.body());
      case BENCHMARK -> write((Benchmark) event.body());
      case UNRECOGNISED -> count(Field.LINES, ((Unrecognised) event.body()).lines());
      case IN_FLIGHT -> write((InFlight) event.body());
      case PROBE -> name(Field.OUTCOME, ((Probe) event.body()).outcome());
      case HANDOVER -> text(Field.PREVIOUS_HOST, ((Handover) event.body()).previousHost());
      case NOTICE -> name(Field.KIND, ((Notice) event.body()).kind());
      case HEARTBEAT -> throw new IllegalArgumentException("a heartbeat has no body");
    }
  }

  private void write(Source source) {
    if (source.equals(lastSource)) {
      out.raw(lastSourceJson);
      return;
    }
    int start = out.size();
    text(Field.HOST, source.host());
    text(Field.SERVER, source.server());
    object(Field.LABELS, source.labels());
    text(Field.FILE, source.file());
    lastSource = source;
    lastSourceJson = Arrays.copyOfRange(out.bytes(), start, out.size());
  }

  private void write(DecodeBatch batch) {
    count(Field.RUNNING_REQUESTS, batch.runningRequests());
    count(Field.QUEUED_REQUESTS, batch.queuedRequests());
    count(Field.USED_TOKENS, batch.usedTokens());
    number(Field.TOKEN_USAGE, batch.tokenUsage());
    number(Field.GENERATION_TPS, batch.generationTps());
    number(Field.PROMPT_TPS, batch.promptTps());
    number(Field.ACCEPT_LENGTH, batch.acceptLength());
    number(Field.ACCEPT_RATE, batch.acceptRate());
    number(Field.PREFIX_CACHE_HIT_RATE, batch.prefixCacheHitRate());
    flag(Field.CUDA_GRAPH, batch.cudaGraph());
    object(Field.EXTRA, batch.extra());
  }

  private void write(PrefillBatch batch) {
    count(Field.NEW_REQUESTS, batch.newRequests());
    count(Field.NEW_TOKENS, batch.newTokens());
    count(Field.CACHED_TOKENS, batch.cachedTokens());
    number(Field.TOKEN_USAGE, batch.tokenUsage());
    count(Field.RUNNING_REQUESTS, batch.runningRequests());
    count(Field.QUEUED_REQUESTS, batch.queuedRequests());
    number(Field.PROMPT_TPS, batch.promptTps());
    object(Field.EXTRA, batch.extra());
  }

  private void write(Request request) {
    text(Field.REQUEST_ID, request.requestId());
    count(Field.PROMPT_TOKENS, request.promptTokens());
    count(Field.COMPLETION_TOKENS, request.completionTokens());
    count(Field.CACHED_TOKENS, request.cachedTokens());
    number(Field.TTFT_SECONDS, request.ttftSeconds());
    number(Field.DURATION_SECONDS, request.durationSeconds());
    number(Field.QUEUE_SECONDS, request.queueSeconds());
    number(Field.PREFILL_TPS, request.prefillTps());
    number(Field.DECODE_TPS, request.decodeTps());
    text(Field.FINISH_REASON, request.finishReason());
    flag(Field.FAILED, request.failed());
    text(Field.TAG, request.tag());
    text(Field.WORKLOAD, request.workload());
    count(Field.CONCURRENCY, request.concurrency());
    flagIfTrue(Field.MIXED_MODELS, request.mixedModels());
    object(Field.REQUEST_LABELS, request.labels());
  }

  private void write(HttpRequest request) {
    text(Field.METHOD, request.method());
    text(Field.PATH, request.path());
    count(Field.STATUS, (long) request.status());
    number(Field.DURATION_SECONDS, request.durationSeconds());
  }

  private void write(InFlight work) {
    count(Field.RUNNING_REQUESTS, work.runningRequests());
    flagIfTrue(Field.REPORTS_PROGRESS, work.reportsProgress());
  }

  private void write(Preemption preemption) {
    count(Field.REQUESTS, preemption.requests());
  }

  private void write(Lifecycle lifecycle) {
    name(Field.STATE, lifecycle.state());
    name(Field.REASON, lifecycle.reason());
    name(Field.DETAIL, lifecycle.detail());
    text(Field.VERSION, lifecycle.version());
    Map<String, Object> settings = new TreeMap<>();
    lifecycle.settings().forEach((name, value) -> settings.put(name, wholeIfItIs(value)));
    object(Field.SETTINGS, settings);
  }

  private static Object wholeIfItIs(double value) {
    if (value == Math.rint(value) && Math.abs(value) < 1e15) {
      return (long) value;
    }
    return value;
  }

  private void write(Benchmark run) {
    text(Field.TOOL, run.tool());
    text(Field.TAG, run.tag());
    text(Field.WORKLOAD, run.workload());
    count(Field.CONCURRENCY, run.concurrency());
    count(Field.REQUESTS, run.requests());
    count(Field.FAILED_REQUESTS, run.failedRequests());
    number(Field.DURATION_SECONDS, run.durationSeconds());
    count(Field.PROMPT_TOKENS, run.promptTokens());
    count(Field.COMPLETION_TOKENS, run.completionTokens());
    number(Field.PREFILL_TPS, run.prefillTps());
    number(Field.DECODE_TPS, run.decodeTps());
    number(Field.OUTPUT_TPS, run.outputTps());
    number(Field.TOTAL_TPS, run.totalTps());
    number(Field.REQUESTS_PER_SECOND, run.requestsPerSecond());
    number(Field.REQUEST_RATE, run.requestRate());
    statistics(Field.TTFT_SECONDS, run.ttftSeconds());
    statistics(Field.TPOT_SECONDS, run.tpotSeconds());
    object(Field.EXTRA, run.extra());
  }

  private void text(Field field, @Nullable String value) {
    if (value != null) {
      out.raw(field.prefix);
      out.string(value);
    }
  }

  private void name(Field field, @Nullable Enum<?> value) {
    text(field, value == null ? null : value.toString());
  }

  private void count(Field field, @Nullable Long value) {
    if (value != null) {
      out.raw(field.prefix);
      out.number(value.longValue());
    }
  }

  private void number(Field field, @Nullable Double value) {
    if (value != null && Double.isFinite(value)) {
      out.raw(field.prefix);
      out.number(value.doubleValue());
    }
  }

  private void flag(Field field, @Nullable Boolean value) {
    if (value != null) {
      out.raw(field.prefix);
      out.raw(value ? TRUE : FALSE);
    }
  }

  private void flagIfTrue(Field field, boolean value) {
    flag(field, value ? true : null);
  }

  private void statistics(Field field, Benchmark.@Nullable Statistics value) {
    if (value != null) {
      Map<String, @Nullable Double> members = new LinkedHashMap<>();
      members.put("mean", value.mean());
      members.put("p50", value.p50());
      members.put("p90", value.p90());
      members.put("p95", value.p95());
      members.put("p99", value.p99());
      object(field, members);
    }
  }

  /** Writes the strings and finite numbers of a map, or nothing if it has none. */
  private void object(Field field, Map<String, ?> members) {
    if (members.isEmpty()) {
      return;
    }
    for (Object value : members.values()) {
      if (isWritten(value)) {
        out.raw(field.prefix);
        members(members);
        return;
      }
    }
  }

  private static boolean isWritten(@Nullable Object value) {
    return value != null && !(value instanceof Double number && !Double.isFinite(number));
  }

  private void members(Map<String, ?> members) {
    boolean open = false;
    for (Map.Entry<String, ?> member : members.entrySet()) {
      Object value = member.getValue();
      if (value == null || !isWritten(value)) {
        continue;
      }
      out.raw(open ? ',' : '{');
      open = true;
      out.string(member.getKey());
      out.raw(':');
      if (value instanceof Double number) {
        out.number(number.doubleValue());
      } else if (value instanceof Long count) {
        out.number(count.longValue());
      } else {
        out.string(value.toString());
      }
    }
    out.raw('}');
  }
}
