package tokentail.events;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prompts taken up by a scheduler. Running requests are those from before this batch. */
public record PrefillBatch(
    @Nullable Long newRequests,
    @Nullable Long newTokens,
    @Nullable Long cachedTokens,
    @Nullable Double tokenUsage,
    @Nullable Long runningRequests,
    @Nullable Long queuedRequests,
    @Nullable Double promptTps,
    Map<String, Double> extra)
    implements Body {
  /** In {@code extra}: how many of the new tokens only fill up pages of the KV cache. */
  public static final String PADDING = "page_padding";

  /** The requests in all of its queues. */
  public @Nullable Long waitingRequests() {
    return Queues.waiting(queuedRequests, extra);
  }

  public static PrefillBatch of(FieldSource in) {
    return new PrefillBatch(
        in.count(Field.NEW_REQUESTS),
        in.count(Field.NEW_TOKENS),
        in.count(Field.CACHED_TOKENS),
        in.number(Field.TOKEN_USAGE),
        in.count(Field.RUNNING_REQUESTS),
        in.count(Field.QUEUED_REQUESTS),
        in.number(Field.PROMPT_TPS),
        in.numbers(Field.EXTRA));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.count(Field.NEW_REQUESTS, newRequests);
    out.count(Field.NEW_TOKENS, newTokens);
    out.count(Field.CACHED_TOKENS, cachedTokens);
    out.number(Field.TOKEN_USAGE, tokenUsage);
    out.count(Field.RUNNING_REQUESTS, runningRequests);
    out.count(Field.QUEUED_REQUESTS, queuedRequests);
    out.number(Field.PROMPT_TPS, promptTps);
    out.numbers(Field.EXTRA, extra);
  }

  @Override
  public EventType type() {
    return EventType.PREFILL_BATCH;
  }
}
