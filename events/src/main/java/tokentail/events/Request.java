package tokentail.events;

import org.jspecify.annotations.Nullable;

/**
 * One finished or failed inference request.
 *
 * @param mixedModels whether its server runs several models, and does not say which one answered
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
    boolean mixedModels)
    implements Body {
  /** A request to a server that runs one model, or names the model that answered. */
  public Request(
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
      @Nullable Long concurrency) {
    this(
        requestId,
        promptTokens,
        completionTokens,
        cachedTokens,
        ttftSeconds,
        durationSeconds,
        queueSeconds,
        prefillTps,
        decodeTps,
        finishReason,
        failed,
        tag,
        workload,
        concurrency,
        false);
  }

  @Override
  public EventType type() {
    return EventType.REQUEST;
  }
}
