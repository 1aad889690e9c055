package tokentail.exporter.detect;

import org.jspecify.annotations.Nullable;
import tokentail.events.Request;

/** How fast a request got its tokens, as far as its record tells. */
public final class RequestSpeed {
  private RequestSpeed() {}

  /** Tokens a second after the first token. */
  public static @Nullable Double ofDecoding(Request request) {
    Long tokens = request.completionTokens();
    if (tokens != null && tokens < 2) {
      return null;
    }
    if (request.decodeTps() != null && request.decodeTps() > 0) {
      return request.decodeTps();
    }
    return tokens == null
        ? null
        : rate(tokens - 1, request.durationSeconds(), request.ttftSeconds());
  }

  /**
   * The same, or for TGI, which does not time the first token, the rate after the wait in the
   * queue.
   */
  public static @Nullable Double of(Request request) {
    Double decoding = ofDecoding(request);
    Long tokens = request.completionTokens();
    return decoding != null || tokens == null || tokens < 2
        ? decoding
        : rate(tokens, request.durationSeconds(), request.queueSeconds());
  }

  private static @Nullable Double rate(
      long tokens, @Nullable Double endSeconds, @Nullable Double startSeconds) {
    return endSeconds == null || startSeconds == null || endSeconds <= startSeconds
        ? null
        : tokens / (endSeconds - startSeconds);
  }
}
