package tokentail.exporter.detect;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import tokentail.events.Request;

/**
 * A request that tells its server's speed.
 *
 * @param seconds for which it got tokens
 * @param busySeconds the part of them that no earlier request covers
 */
public record TimedRequest(
    double speedTps, double tokens, double promptTokens, double seconds, double busySeconds) {
  /** The speed of a shorter answer is mostly the overhead of the request. */
  private static final int LEAST_TOKENS = 8;

  /** Null if the request tells no speed. {@code lastMillis} is when the answer before it ended. */
  public static @Nullable TimedRequest of(Request request, Place place, @Nullable Long lastMillis) {
    Double speedTps = RequestSpeed.of(request);
    double tokens = requireNonNullElse(request.completionTokens(), 0L);
    if (speedTps == null || tokens < LEAST_TOKENS || request.mixedModels()) {
      return null;
    }
    double seconds = tokens / speedTps;
    double sinceLast = lastMillis == null ? seconds : (place.timeMillis() - lastMillis) / 1000.0;
    return new TimedRequest(
        speedTps,
        tokens,
        requireNonNullElse(request.promptTokens(), 0L),
        seconds,
        Math.max(0, Math.min(seconds, sinceLast)));
  }
}
