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
    Map<String, String> labels)
    implements Body {
  /** How many labels of its own a request can have. */
  public static final int MOST_LABELS = 4;

  public Request {
    labels = labels.isEmpty() ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(labels));
  }

  /** A request with no labels of its own. */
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
      @Nullable Long concurrency,
      boolean mixedModels) {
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
        mixedModels,
        Map.of());
  }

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

  /** The same request, as one whose speed is not judged. */
  public Request asMixed() {
    return new Request(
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
        true,
        labels);
  }

  /** The same figures under other names. */
  public Request named(
      @Nullable String requestId,
      @Nullable String tag,
      @Nullable String workload,
      Map<String, String> labels) {
    return new Request(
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
        mixedModels,
        labels);
  }

  @Override
  public EventType type() {
    return EventType.REQUEST;
  }
}
