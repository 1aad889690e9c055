package tokentail.events;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Locale;

/**
 * The top-level keys of an event: the allow-list of what can reach Kafka. The codecs, the mappings
 * of result files and the user's own formats all go by this table.
 */
public enum Field {
  V(Kind.COUNT),
  TYPE(Kind.TEXT),
  TIME(Kind.TIME),
  TIME_ESTIMATED(Kind.FLAG),
  OBSERVED_AT(Kind.TIME),
  HOST(Kind.TEXT),
  SERVER(Kind.TEXT),
  ORIGIN(Kind.TEXT),
  FILE(Kind.TEXT),
  OFFSET(Kind.COUNT),
  BACKFILL(Kind.FLAG),
  LABELS(Kind.CONTAINER),
  ENGINE(Kind.TEXT),
  MODEL(Kind.TEXT),
  WORKER(Kind.TEXT),
  RUNNING_REQUESTS(Kind.COUNT),
  QUEUED_REQUESTS(Kind.COUNT),
  USED_TOKENS(Kind.COUNT),
  TOKEN_USAGE(Kind.SHARE),
  GENERATION_TPS(Kind.NUMBER),
  PROMPT_TPS(Kind.NUMBER),
  ACCEPT_LENGTH(Kind.NUMBER),
  ACCEPT_RATE(Kind.SHARE),
  PREFIX_CACHE_HIT_RATE(Kind.SHARE),
  CUDA_GRAPH(Kind.FLAG),
  EXTRA(Kind.CONTAINER),
  NEW_REQUESTS(Kind.COUNT),
  NEW_TOKENS(Kind.COUNT),
  CACHED_TOKENS(Kind.COUNT),
  REQUEST_ID(Kind.TEXT),
  PROMPT_TOKENS(Kind.COUNT),
  COMPLETION_TOKENS(Kind.COUNT),
  TTFT_SECONDS(Kind.SECONDS),
  DURATION_SECONDS(Kind.SECONDS),
  QUEUE_SECONDS(Kind.SECONDS),
  PREFILL_TPS(Kind.NUMBER),
  DECODE_TPS(Kind.NUMBER),
  FINISH_REASON(Kind.TEXT),
  FAILED(Kind.FLAG),
  TAG(Kind.TEXT),
  WORKLOAD(Kind.TEXT),
  CONCURRENCY(Kind.COUNT),
  METHOD(Kind.TEXT),
  PATH(Kind.TEXT),
  STATUS(Kind.COUNT),
  REQUESTS(Kind.COUNT),
  STATE(Kind.TEXT),
  REASON(Kind.TEXT),
  TOOL(Kind.TEXT),
  FAILED_REQUESTS(Kind.COUNT),
  OUTPUT_TPS(Kind.NUMBER),
  TOTAL_TPS(Kind.NUMBER),
  REQUESTS_PER_SECOND(Kind.NUMBER),
  REQUEST_RATE(Kind.NUMBER),
  TPOT_SECONDS(Kind.SECONDS),
  READ_THROUGH(Kind.TIME),
  LAG_BYTES(Kind.COUNT),
  LOST_BYTES(Kind.COUNT),
  GAPS(Kind.COUNT),
  STOPPING(Kind.FLAG),
  STALE(Kind.FLAG),
  MIXED_MODELS(Kind.FLAG),
  CLIENT_ERROR(Kind.FLAG),
  REQUEST_LABELS(Kind.CONTAINER),
  LINES(Kind.COUNT),
  DETAIL(Kind.TEXT),
  OUTCOME(Kind.TEXT),
  OTHERS_READ_THROUGH(Kind.TIME),
  BEHIND(Kind.CONTAINER),
  REPORTS_PROGRESS(Kind.FLAG),
  VERSION(Kind.TEXT),
  SETTINGS(Kind.CONTAINER),
  PATHS(Kind.CONTAINER),
  SOURCE_DEPTH(Kind.COUNT),
  PREVIOUS_HOST(Kind.TEXT),
  PARTITIONS(Kind.CONTAINER),
  COPY(Kind.FLAG),
  KIND(Kind.TEXT),
  VALUE(Kind.NUMBER),
  LIMIT(Kind.NUMBER),
  PAUSED(Kind.FLAG),
  MOVED(Kind.FLAG),
  WITH_LOG(Kind.FLAG),
  PREEMPTIONS(Kind.COUNT),
  BUCKETS(Kind.CONTAINER);

  /** What a field's value is, which says how it is read from a log. */
  public enum Kind {
    TIME,
    TEXT,
    /** A whole number. */
    COUNT,
    NUMBER,
    SECONDS,
    /** A number from 0 to 1. */
    SHARE,
    FLAG,
    /** A JSON object or array. */
    CONTAINER
  }

  public final Kind kind;
  final String key = name().toLowerCase(Locale.ROOT);

  @SuppressWarnings("ImmutableEnumChecker") // Only ever copied from.
  final byte[] prefix = (",\"" + key + "\":").getBytes(US_ASCII);

  Field(Kind kind) {
    this.kind = kind;
  }

  /** Whether it holds a measured number. */
  public boolean isFigure() {
    return kind == Kind.COUNT || kind == Kind.NUMBER || kind == Kind.SECONDS || kind == Kind.SHARE;
  }

  @Override
  public String toString() {
    return key;
  }
}
