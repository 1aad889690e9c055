package tokentail.events;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A scheduler's periodic report while it generates tokens. */
public record DecodeBatch(
    @Nullable Long runningRequests,
    @Nullable Long queuedRequests,
    @Nullable Long usedTokens,
    @Nullable Double tokenUsage,
    @Nullable Double generationTps,
    @Nullable Double promptTps,
    @Nullable Double acceptLength,
    @Nullable Double acceptRate,
    @Nullable Double prefixCacheHitRate,
    @Nullable Boolean cudaGraph,
    Map<String, Double> extra)
    implements Body {
  /** The key in {@code extra} of the seconds between lines, for a server that prints on a timer. */
  public static final String INTERVAL = "interval_s";

  private static final double MOST_HITS = 0.99;

  /** The requests in all of its queues. */
  public @Nullable Long waitingRequests() {
    return Queues.waiting(queuedRequests, extra);
  }

  /** The requests whose KV cache a disaggregated server is fetching. */
  public double transferringRequests() {
    return extra.getOrDefault("transfer_req", 0.0);
  }

  /** A very slow SGLang prints a rate of 0.00, but the line itself shows that it took steps. */
  public boolean showsProgress(EngineKind engine) {
    return requireNonNullElse(generationTps, 0.0) > 0
        || requireNonNullElse(promptTps, 0.0) > 0
        || (engine.printsOnlyWhenItSteps() && requireNonNullElse(runningRequests, 0L) > 0);
  }

  /** How many tokens came from the prefix cache beside those that were read, by the hit rate. */
  public double cachedBeside(double readTokens) {
    double hits = Math.min(MOST_HITS, requireNonNullElse(prefixCacheHitRate, 0.0));
    return readTokens * hits / (1 - hits);
  }

  public static DecodeBatch of(FieldSource in) {
    return new DecodeBatch(
        in.count(Field.RUNNING_REQUESTS),
        in.count(Field.QUEUED_REQUESTS),
        in.count(Field.USED_TOKENS),
        in.number(Field.TOKEN_USAGE),
        in.number(Field.GENERATION_TPS),
        in.number(Field.PROMPT_TPS),
        in.number(Field.ACCEPT_LENGTH),
        in.number(Field.ACCEPT_RATE),
        in.number(Field.PREFIX_CACHE_HIT_RATE),
        in.flag(Field.CUDA_GRAPH),
        in.numbers(Field.EXTRA));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.count(Field.RUNNING_REQUESTS, runningRequests);
    out.count(Field.QUEUED_REQUESTS, queuedRequests);
    out.count(Field.USED_TOKENS, usedTokens);
    out.number(Field.TOKEN_USAGE, tokenUsage);
    out.number(Field.GENERATION_TPS, generationTps);
    out.number(Field.PROMPT_TPS, promptTps);
    out.number(Field.ACCEPT_LENGTH, acceptLength);
    out.number(Field.ACCEPT_RATE, acceptRate);
    out.number(Field.PREFIX_CACHE_HIT_RATE, prefixCacheHitRate);
    out.flag(Field.CUDA_GRAPH, cudaGraph);
    out.numbers(Field.EXTRA, extra);
  }

  @Override
  public EventType type() {
    return EventType.DECODE_BATCH;
  }
}
