package tokentail.exporter.fleet;

import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.events.EngineKind.Figure;
import tokentail.exporter.labels.Labels;

/**
 * The gauges of one scheduler. What has no series is null.
 *
 * @param labels {@code worker}, or none for a server with one scheduler
 * @param throughputTps null for an engine that prints no throughput
 */
public record WorkerView(
    Labels labels,
    @Nullable Double runningRequests,
    @Nullable Double queuedRequests,
    @Nullable Double tokenUsage,
    @Nullable Double usedTokens,
    @Nullable Double throughputTps,
    @Nullable Double decodeSpeedTps,
    @Nullable Double prefixCacheHitRate,
    @Nullable Double acceptLength) {

  /** Stands in for the workers of a server that is ready and has not yet named them. */
  static WorkerView unused(EngineKind engine) {
    Double queued = engine.reports(Figure.QUEUE) ? 0.0 : null;
    Double usedTokens = engine.reports(Figure.USED_TOKENS) ? 0.0 : null;
    return new WorkerView(Labels.NONE, 0.0, queued, 0.0, usedTokens, 0.0, null, null, null);
  }
}
