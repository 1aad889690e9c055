package tokentail.events;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Locale;

/** The top-level keys of an event: the allow-list of what can reach Kafka. */
enum Field {
  V,
  TYPE,
  TIME,
  TIME_ESTIMATED,
  OBSERVED_AT,
  HOST,
  SERVER,
  ORIGIN,
  FILE,
  OFFSET,
  BACKFILL,
  LABELS,
  ENGINE,
  MODEL,
  WORKER,
  RUNNING_REQUESTS,
  QUEUED_REQUESTS,
  USED_TOKENS,
  TOKEN_USAGE,
  GENERATION_TPS,
  PROMPT_TPS,
  ACCEPT_LENGTH,
  ACCEPT_RATE,
  PREFIX_CACHE_HIT_RATE,
  CUDA_GRAPH,
  EXTRA,
  NEW_REQUESTS,
  NEW_TOKENS,
  CACHED_TOKENS,
  REQUEST_ID,
  PROMPT_TOKENS,
  COMPLETION_TOKENS,
  TTFT_SECONDS,
  DURATION_SECONDS,
  QUEUE_SECONDS,
  PREFILL_TPS,
  DECODE_TPS,
  FINISH_REASON,
  FAILED,
  TAG,
  WORKLOAD,
  CONCURRENCY,
  METHOD,
  PATH,
  STATUS,
  REQUESTS,
  STATE,
  REASON,
  TOOL,
  FAILED_REQUESTS,
  OUTPUT_TPS,
  TOTAL_TPS,
  REQUESTS_PER_SECOND,
  REQUEST_RATE,
  TPOT_SECONDS,
  READ_THROUGH,
  LAG_BYTES,
  LOST_BYTES,
  GAPS,
  STOPPING,
  STALE,
  MIXED_MODELS,
  LINES,
  DETAIL,
  OUTCOME;

  final String key = name().toLowerCase(Locale.ROOT);

  @SuppressWarnings("ImmutableEnumChecker") // Only ever copied from.
  final byte[] prefix = (",\"" + key + "\":").getBytes(US_ASCII);
}
