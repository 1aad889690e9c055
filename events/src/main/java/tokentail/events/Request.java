package tokentail.events;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One finished or failed inference request.
 *
 * @param mixedModels whether its speed says nothing of one server's: its server runs several models
 *     and does not say which one answered, or is a gateway
 * @param clientError whether it failed by its client's doing, as a refused or a cancelled request
 *     does
 * @param labels those of this request alone, sorted by name. They are no part of its server's
 *     identity
 */
public record Request(
    @Nullable String requestId,
    @Nullable Long promptTokens,
    @Nullable Long completionTokens,
    @Nullable Long cachedTokens,
    @Nullable Double ttftSeconds,
    @Nullable Double durationSeconds,
    @Nullable Double queueSeconds,
    @Nullable Double prefillTps,
    @Nullable Double decodeTps,
    @Nullable String finishReason,
    boolean failed,
    @Nullable String tag,
    @Nullable String workload,
    @Nullable Long concurrency,
    boolean mixedModels,
    boolean clientError,
    Map<String, String> labels)
    implements Body {
  /** How many labels of its own a request can have. */
  public static final int MOST_LABELS = 4;

  public Request {
    labels = labels.isEmpty() ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(labels));
  }

  /** The first token comes from the prompt's step, so an answer of one has no decode speed. */
  public Request withoutFalseSpeed() {
    return decodeTps != null && completionTokens != null && completionTokens < 2
        ? of(FieldMap.of(this).with(Field.DECODE_TPS, null))
        : this;
  }

  /** The same request, as one whose speed is not judged. */
  public Request asMixed() {
    return of(FieldMap.of(this).with(Field.MIXED_MODELS, true));
  }

  public static Request of(FieldSource in) {
    return new Request(
        in.text(Field.REQUEST_ID),
        in.count(Field.PROMPT_TOKENS),
        in.count(Field.COMPLETION_TOKENS),
        in.count(Field.CACHED_TOKENS),
        in.number(Field.TTFT_SECONDS),
        in.number(Field.DURATION_SECONDS),
        in.number(Field.QUEUE_SECONDS),
        in.number(Field.PREFILL_TPS),
        in.number(Field.DECODE_TPS),
        in.text(Field.FINISH_REASON),
        in.isTrue(Field.FAILED),
        in.text(Field.TAG),
        in.text(Field.WORKLOAD),
        in.count(Field.CONCURRENCY),
        in.isTrue(Field.MIXED_MODELS),
        in.isTrue(Field.CLIENT_ERROR),
        in.texts(Field.REQUEST_LABELS));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.text(Field.REQUEST_ID, requestId);
    out.count(Field.PROMPT_TOKENS, promptTokens);
    out.count(Field.COMPLETION_TOKENS, completionTokens);
    out.count(Field.CACHED_TOKENS, cachedTokens);
    out.number(Field.TTFT_SECONDS, ttftSeconds);
    out.number(Field.DURATION_SECONDS, durationSeconds);
    out.number(Field.QUEUE_SECONDS, queueSeconds);
    out.number(Field.PREFILL_TPS, prefillTps);
    out.number(Field.DECODE_TPS, decodeTps);
    out.text(Field.FINISH_REASON, finishReason);
    out.flag(Field.FAILED, failed);
    out.text(Field.TAG, tag);
    out.text(Field.WORKLOAD, workload);
    out.count(Field.CONCURRENCY, concurrency);
    out.flagIfTrue(Field.MIXED_MODELS, mixedModels);
    out.flagIfTrue(Field.CLIENT_ERROR, clientError);
    out.texts(Field.REQUEST_LABELS, labels);
  }

  @Override
  public EventType type() {
    return EventType.REQUEST;
  }
}
