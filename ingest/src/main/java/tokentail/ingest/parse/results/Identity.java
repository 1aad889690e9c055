package tokentail.ingest.parse.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.time.LocalDate;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Benchmark.Statistics;
import tokentail.events.Body;
import tokentail.events.Field;
import tokentail.events.Request;

/**
 * The checksum by which {@link Rewrites} knows a result again: version 1, as in version 1 of the
 * stored state. It covers the fields that the result's {@link Mapping#identifiedBy mapping} names.
 *
 * <p>Checksums are stored, so not one byte of the text that is summed may change: after an upgrade,
 * every rewritten file would give its old results again. That text looks like an event, but is
 * written here so that events can gain fields. Another text would be a version 2, with keys of its
 * own in the stored state, and this one would stay to compare with the checksums of version 1.
 */
final class Identity {
  static final Set<Field> ANY_FIELD = Collections.unmodifiableSet(EnumSet.allOf(Field.class));
  private static final long DAY_MILLIS = 86_400_000;
  private static final long MILLION = 1_000_000;

  private final StringBuilder text = new StringBuilder(400);
  private final Set<Field> fields;

  private Identity(Set<Field> fields) {
    this.fields = fields;
  }

  /** The checksum of a result as if it had none but the given fields. */
  static int of(
      @Nullable String engine,
      @Nullable String model,
      long timeMillis,
      Body body,
      Set<Field> fields) {
    Identity identity = new Identity(fields);
    identity.head(body instanceof Benchmark ? "benchmark" : "request", timeMillis);
    identity.put(Field.ENGINE, "engine", engine);
    identity.put(Field.MODEL, "model", model);
    if (body instanceof Benchmark run) {
      identity.benchmark(run);
    } else if (body instanceof Request request) {
      identity.request(request);
    } else {
      identity.text.append(body); // No mapping gives any other body, so none is ever stored.
    }
    CRC32C crc = new CRC32C();
    crc.update(identity.text.append('}').toString().getBytes(UTF_8));
    return (int) crc.getValue();
  }

  private void head(String type, long timeMillis) {
    boolean timed = timeMillis > 0 && fields.contains(Field.TIME);
    text.append("{\"v\":1,\"type\":\"").append(type).append("\",\"time\":\"");
    time(timed ? timeMillis : 0);
    text.append("\",\"observed_at\":\"1970-01-01T00:00:00Z\",\"host\":\"\",\"server\":\"\"");
    text.append(",\"file\":\"\",\"offset\":0,\"origin\":\"result\"");
  }

  /** As {@code Instant.toString} writes it but faster. */
  private void time(long millis) {
    int ofDay = (int) (millis % DAY_MILLIS);
    text.append(LocalDate.ofEpochDay(millis / DAY_MILLIS)).append('T');
    twoDigits(ofDay / 3_600_000).append(':');
    twoDigits(ofDay / 60_000 % 60).append(':');
    twoDigits(ofDay / 1000 % 60);
    if (ofDay % 1000 != 0) {
      text.append('.');
      twoDigits(ofDay % 1000 / 10).append(ofDay % 10);
    }
    text.append('Z');
  }

  private StringBuilder twoDigits(int value) {
    return text.append((char) ('0' + value / 10)).append((char) ('0' + value % 10));
  }

  private void request(Request request) {
    put(Field.REQUEST_ID, "request_id", request.requestId());
    put(Field.PROMPT_TOKENS, "prompt_tokens", request.promptTokens());
    put(Field.COMPLETION_TOKENS, "completion_tokens", request.completionTokens());
    put(Field.CACHED_TOKENS, "cached_tokens", request.cachedTokens());
    put(Field.TTFT_SECONDS, "ttft_seconds", request.ttftSeconds());
    put(Field.DURATION_SECONDS, "duration_seconds", request.durationSeconds());
    put(Field.PREFILL_TPS, "prefill_tps", request.prefillTps());
    put(Field.DECODE_TPS, "decode_tps", request.decodeTps());
    put(Field.FINISH_REASON, "finish_reason", request.finishReason());
    text.append(",\"failed\":").append(request.failed() && fields.contains(Field.FAILED_REQUESTS));
    put(Field.TAG, "tag", request.tag());
    put(Field.WORKLOAD, "workload", request.workload());
    put(Field.CONCURRENCY, "concurrency", request.concurrency());
  }

  private void benchmark(Benchmark run) {
    put(Field.TOOL, "tool", run.tool());
    put(Field.TAG, "tag", run.tag());
    put(Field.CONCURRENCY, "concurrency", run.concurrency());
    put(Field.REQUESTS, "requests", run.requests());
    put(Field.FAILED_REQUESTS, "failed_requests", run.failedRequests());
    put(Field.DURATION_SECONDS, "duration_seconds", run.durationSeconds());
    put(Field.PROMPT_TOKENS, "prompt_tokens", run.promptTokens());
    put(Field.COMPLETION_TOKENS, "completion_tokens", run.completionTokens());
    put(Field.PREFILL_TPS, "prefill_tps", run.prefillTps());
    put(Field.DECODE_TPS, "decode_tps", run.decodeTps());
    put(Field.OUTPUT_TPS, "output_tps", run.outputTps());
    put(Field.TOTAL_TPS, "total_tps", run.totalTps());
    put(Field.REQUESTS_PER_SECOND, "requests_per_second", run.requestsPerSecond());
    put(Field.REQUEST_RATE, "request_rate", run.requestRate());
    put(Field.TTFT_SECONDS, "ttft_seconds", run.ttftSeconds());
    put(Field.TPOT_SECONDS, "tpot_seconds", run.tpotSeconds());
    put(Field.EXTRA, "extra", run.extra());
  }

  private void put(Field field, String key, @Nullable Object value) {
    if (value == null || !fields.contains(field)) {
      return;
    }
    int before = text.length();
    text.append(",\"").append(key).append("\":");
    if (value instanceof Double number) {
      number(number);
    } else if (value instanceof Long count) {
      text.append(count.longValue());
    } else if (value instanceof String string) {
      string(string);
    } else {
      int start = text.length();
      members(value);
      if (text.length() == start) {
        text.setLength(before); // An empty object is left out.
      } else {
        text.append('}').setCharAt(start, '{'); // In place of the first member's comma.
      }
    }
  }

  private void members(Object object) {
    if (object instanceof Statistics statistics) {
      member("mean", statistics.mean());
      member("p50", statistics.p50());
      member("p90", statistics.p90());
      member("p95", statistics.p95());
      member("p99", statistics.p99());
    } else {
      ((Map<?, ?>) object).forEach((key, number) -> member((String) key, (Double) number));
    }
  }

  private void member(String key, @Nullable Double value) {
    if (value != null) {
      text.append(',');
      string(key);
      text.append(':');
      number(value);
    }
  }

  /** Plain digits if six decimals are exact, else the shortest form that reads back the same. */
  private void number(double value) {
    long millionths = (long) (value * MILLION + 0.5);
    if (value < 0 || value >= 1e9 || (double) millionths / MILLION != value) {
      text.append(NumberOutput.toString(value, true));
      return;
    }
    text.append(millionths / MILLION).append('.');
    long fraction = millionths % MILLION;
    do {
      fraction *= 10;
      text.append((char) ('0' + fraction / MILLION));
      fraction %= MILLION;
    } while (fraction != 0);
  }

  private void string(String value) {
    text.append('"');
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c < ' ' || c == '"' || c == '\\') {
        JsonStringEncoder.getInstance().quoteAsString(String.valueOf(c), text);
      } else if (Character.isISOControl(c)) {
        text.append("\\u00").append(Integer.toHexString(c));
      } else {
        text.append(c);
      }
    }
    text.append('"');
  }
}
