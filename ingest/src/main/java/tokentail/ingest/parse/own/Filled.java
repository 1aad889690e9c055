package tokentail.ingest.parse.own;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.ingest.parse.text.Copied;

/** The fields that were read from one record. */
final class Filled {
  private final Map<Target, Object> values = new EnumMap<>(Target.class);

  void put(Target target, @Nullable Object value) {
    if (value != null) {
      values.putIfAbsent(target, value);
    }
  }

  boolean hasFigures() {
    return values.keySet().stream().anyMatch(Target::isFigure);
  }

  /** Null if the record has no time, and {@link Dates#NONE} if it has one that cannot be read. */
  @Nullable Long timeMillis() {
    return (Long) values.get(Target.TIME);
  }

  @Nullable String text(Target target) {
    return (String) values.get(target);
  }

  /** A failed request's figures are placeholders, or the time until the error. */
  Request request(boolean failed, Map<String, String> labels) {
    if (failed) {
      values
          .keySet()
          .removeIf(
              field ->
                  field.isFigure() && field != Target.PROMPT_TOKENS && field != Target.CONCURRENCY);
    }
    Double ttft = measured(Target.TTFT_SECONDS);
    Double duration = measured(Target.DURATION_SECONDS);
    Long tokens = count(Target.COMPLETION_TOKENS);
    if (ttft != null && duration != null && tokens != null && tokens >= 2) {
      put(Target.DECODE_TPS, Copied.amount((tokens - 1) / (duration - ttft)));
    }
    return new Request(
        text(Target.REQUEST_ID),
        count(Target.PROMPT_TOKENS),
        tokens,
        count(Target.CACHED_TOKENS),
        ttft,
        duration,
        amount(Target.QUEUE_SECONDS),
        amount(Target.PREFILL_TPS),
        amount(Target.DECODE_TPS),
        Copied.keyword(text(Target.FINISH_REASON)),
        failed,
        text(Target.TAG),
        text(Target.WORKLOAD),
        count(Target.CONCURRENCY),
        false,
        labels);
  }

  DecodeBatch decodeBatch(@Nullable Duration every) {
    return new DecodeBatch(
        count(Target.RUNNING_REQUESTS),
        count(Target.QUEUED_REQUESTS),
        count(Target.USED_TOKENS),
        amount(Target.TOKEN_USAGE),
        amount(Target.GENERATION_TPS),
        amount(Target.PROMPT_TPS),
        amount(Target.ACCEPT_LENGTH),
        amount(Target.ACCEPT_RATE),
        amount(Target.PREFIX_CACHE_HIT_RATE),
        null,
        every == null ? Map.of() : Map.of("interval_s", every.toMillis() / 1000.0));
  }

  PrefillBatch prefillBatch() {
    return new PrefillBatch(
        count(Target.NEW_REQUESTS),
        count(Target.NEW_TOKENS),
        count(Target.CACHED_TOKENS),
        amount(Target.TOKEN_USAGE),
        count(Target.RUNNING_REQUESTS),
        count(Target.QUEUED_REQUESTS),
        amount(Target.PROMPT_TPS),
        Map.of());
  }

  private @Nullable Double amount(Target target) {
    return (Double) values.get(target);
  }

  private @Nullable Double measured(Target target) {
    Double value = amount(target);
    return value == null || value == 0 ? null : value;
  }

  private @Nullable Long count(Target target) {
    Double value = amount(target);
    return value == null ? null : Copied.count(value);
  }
}
