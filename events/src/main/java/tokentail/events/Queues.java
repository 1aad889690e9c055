package tokentail.events;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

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

  static @Nullable Long waiting(@Nullable Long queued, Map<String, Double> extra) {
    if (queued == null || extra.isEmpty()) {
      return queued;
    }
    long waiting = queued;
    for (String key : OTHERS) {
      waiting += (long) Math.max(0, Math.min(1e9, extra.getOrDefault(key, 0.0)));
    }
    return waiting;
  }
}
