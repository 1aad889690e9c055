package tokentail.exporter.fleet;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.PrefillBatch;
import tokentail.exporter.detect.Place;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.detect.StallWatch;
import tokentail.exporter.labels.Labels;

/** One scheduler of a server: what its batch lines last said, and whether that still holds. */
final class Worker {
  @JsonUnwrapped private final StallWatch stalls = new StallWatch();
  private final TokenEstimator tokens = new TokenEstimator();
  private @Nullable Double usedTokens;
  private @Nullable Double tokenUsage;
  private double generationTps;
  private @Nullable Double decodeSpeed;
  private @Nullable Double prefixCacheHitRate;
  private @Nullable Double acceptLength;

  /** vLLM follows its statistics with lines that hold a ratio or two and say nothing of load. */
  static boolean isFollowUp(DecodeBatch line) {
    return line.runningRequests() == null && line.generationTps() == null;
  }

  TokenEstimator tokens() {
    return tokens;
  }

  StallWatch stalls() {
    return stalls;
  }

  void decode(DecodeBatch line, Place place, long atMillis, EngineKind engine) {
    prefixCacheHitRate = StallWatch.latest(line.prefixCacheHitRate(), prefixCacheHitRate);
    acceptLength = StallWatch.latest(line.acceptLength(), acceptLength);
    if (isFollowUp(line)) {
      return;
    }
    boolean afterPause = stalls.isPaused();
    stalls.decode(line, place, atMillis, engine);
    usedTokens = StallWatch.latest(line.usedTokens(), usedTokens);
    tokenUsage = StallWatch.latest(line.tokenUsage(), tokenUsage);
    generationTps = requireNonNullElse(line.generationTps(), 0.0);
    double requests = requireNonNullElse(stalls.running(), 0.0);
    decodeSpeed =
        afterPause || requests == 0 || line.generationTps() == null
            ? null
            : generationTps / requests;
  }

  void prefill(PrefillBatch line, Place place, long atMillis) {
    stalls.prefill(line, place, atMillis);
    tokenUsage = StallWatch.latest(line.tokenUsage(), tokenUsage);
  }

  void addTo(LoadSampler all, boolean withThroughput) {
    all.add(
        withThroughput ? generationTps : Double.NaN, stalls.running(), stalls.queued(), tokenUsage);
  }

  @Nullable Double decodeSpeed() {
    return decodeSpeed;
  }

  /** The gauges. An unhealthy server keeps its load however quiet it is. */
  WorkerView view(
      Labels labels, long nowMillis, long idleAfterMillis, EngineKind engine, boolean unhealthy) {
    ServerState state = stalls.state(nowMillis, idleAfterMillis, engine);
    boolean idle = state == ServerState.IDLE && !unhealthy;
    boolean decodes = stalls.decodesAt(nowMillis, idleAfterMillis);
    // Only decode lines tell the used tokens, so prefill lines alone must not keep them alive.
    boolean emptied = idle || (state == ServerState.SERVING && stalls.isPaused() && !decodes);
    return new WorkerView(
        labels,
        zeroIf(idle, stalls.running()),
        zeroIf(idle, stalls.queued()),
        zeroIf(idle, tokenUsage),
        zeroIf(emptied, usedTokens),
        engine.batchLines() == EngineKind.BatchLines.NONE
            ? null
            : Double.valueOf(decodes ? generationTps : 0),
        decodes ? decodeSpeed : speedWithoutDecoding(state, idleAfterMillis),
        prefixCacheHitRate,
        acceptLength);
  }

  /** Zero if running requests are known to get no tokens; else they may simply have finished. */
  private @Nullable Double speedWithoutDecoding(ServerState state, long idleAfterMillis) {
    boolean starved =
        state == ServerState.STALLED
            || (state == ServerState.SERVING && stalls.onlyPrefills(idleAfterMillis));
    return starved && !stalls.isPaused() ? zeroIf(true, decodeSpeed) : null;
  }

  private static @Nullable Double zeroIf(boolean zero, @Nullable Double value) {
    return zero && value != null ? Double.valueOf(0) : value;
  }
}
