package tokentail.exporter.metrics;

import java.util.List;
import java.util.Map;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.PrefillBatch;

/**
 * A disaggregated SGLang server keeps waiting requests in queues of its own, beside {@code
 * #queue-req}.
 */
final class Queues {
  /**
   * Requests that wait for KV cache or for their other half. Those in transfer are being worked on.
   */
  private static final List<String> OTHERS =
      List.of("prealloc_req", "retracted_req", "bootstrap_req", "unbootstrapped_req");

  private Queues() {}

  /** The same line, with all that waits in its queued requests. */
  static Body joined(Body body) {
    if (body instanceof DecodeBatch line
        && line.queuedRequests() != null
        && others(line.extra()) > 0) {
      return new DecodeBatch(
          line.runningRequests(),
          line.queuedRequests() + others(line.extra()),
          line.usedTokens(),
          line.tokenUsage(),
          line.generationTps(),
          line.promptTps(),
          line.acceptLength(),
          line.acceptRate(),
          line.prefixCacheHitRate(),
          line.cudaGraph(),
          line.extra());
    }
    if (body instanceof PrefillBatch line
        && line.queuedRequests() != null
        && others(line.extra()) > 0) {
      return new PrefillBatch(
          line.newRequests(),
          line.newTokens(),
          line.cachedTokens(),
          line.tokenUsage(),
          line.runningRequests(),
          line.queuedRequests() + others(line.extra()),
          line.promptTps(),
          line.extra());
    }
    return body;
  }

  private static long others(Map<String, Double> extra) {
    return extra.isEmpty()
        ? 0
        : OTHERS.stream()
            .mapToLong(key -> (long) Math.max(0, Math.min(1e9, extra.getOrDefault(key, 0.0))))
            .sum();
  }
}
