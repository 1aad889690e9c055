package tokentail.exporter.advice;

import static tokentail.events.text.Words.amount;
import static tokentail.events.text.Words.count;
import static tokentail.events.text.Words.duration;
import static tokentail.events.text.Words.percent;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;

/**
 * Advice that rests on batch lines. Each rule gives null unless the setting does harm under this
 * load.
 */
final class BatchRules {
  /** A burst that is over sooner, or covers less of the busy time, calls for no change. */
  private static final double LEAST_SECONDS = 60;

  private static final double LEAST_SHARE = 0.1;

  /** A setting that costs a little on every step is worth a line only after so much work. */
  private static final double LONG_SECONDS = 300;

  /** With so many prompt tokens to a generated one, reading prompts is a good part of the work. */
  private static final double MANY_PROMPTS = 5;

  private static final double MOSTLY_PROMPTS = 40;
  private static final double FULL = 0.8;
  private static final double MOST_MEMORY_TO_RAISE = 0.9;
  private static final double MORE_MEMORY = 0.05;
  private static final int MANY_PREEMPTED = 10;
  private static final double HOUR = 3600;

  private BatchRules() {}

  private static boolean lasts(Evidence seen, Sign sign) {
    return seen.of(sign) >= LEAST_SECONDS && seen.per(sign, Sign.BUSY) >= LEAST_SHARE;
  }

  private static boolean isSglang(Evidence seen) {
    return seen.engine == EngineKind.SGLANG;
  }

  private static boolean hasFlags(Evidence seen) {
    return isSglang(seen) || seen.engine == EngineKind.VLLM;
  }

  private static double powerOfTwoFrom(double value) {
    return Math.pow(2, Math.ceil(Math.log(value) / Math.log(2) - 1e-9));
  }

  private static String memoryFlag(Evidence seen) {
    return isSglang(seen) ? "--mem-fraction-static" : "--gpu-memory-utilization";
  }

  static @Nullable Advice runningLimit(Evidence seen) {
    double running = seen.runningLimit() > 0 ? seen.runningLimit() : seen.of(Sign.MOST_RUNNING);
    double queued = seen.per(Sign.AT_LIMIT_QUEUED, Sign.AT_LIMIT);
    double usage = seen.per(Sign.AT_LIMIT_USAGE, Sign.AT_LIMIT);
    if (!hasFlags(seen) || !lasts(seen, Sign.AT_LIMIT) || running < 1) {
      return null;
    }
    // Enough for the queue, as far as the cache holds them.
    double better =
        Math.min(
            powerOfTwoFrom(running + queued), Math.floor(running * FULL / Math.max(usage, 1e-3)));
    double left = Math.max(0, running + queued - better);
    return new Advice(
        AdviceKind.RUNNING_LIMIT,
        "%s queued for %s behind a limit of %s running, with the KV cache %s full"
            .formatted(
                count(queued, "request"),
                duration(seen.of(Sign.AT_LIMIT)),
                amount(running),
                percent(usage)),
        Map.of(
            "queued",
            queued,
            "running",
            running,
            "token_usage",
            usage,
            "seconds",
            seen.of(Sign.AT_LIMIT),
            "try",
            better),
        "Try %s %d"
            .formatted(isSglang(seen) ? "--max-running-requests" : "--max-num-seqs", (long) better),
        seen.per(Sign.AT_LIMIT, Sign.BUSY),
        left < 1
            ? "the queue should go, and each request decode somewhat more slowly"
            : "the queue should shrink by " + count(queued - left, "request"));
  }

  static @Nullable Advice cacheTooSmall(Evidence seen) {
    double preempted = seen.of(Sign.PREEMPTED);
    boolean preempts = preempted >= MANY_PREEMPTED && preempted >= seen.of(Sign.BUSY) / 60;
    if (!hasFlags(seen) || !(preempts || lasts(seen, Sign.CACHE_SHORT))) {
      return null;
    }
    double share = seen.setup.memoryShare();
    String more =
        share > 0 && share <= MOST_MEMORY_TO_RAISE
            ? "Try %s %s if the GPU has memory to spare"
                .formatted(memoryFlag(seen), amount(share + MORE_MEMORY))
            : "Give the cache more memory, with %s or more GPUs".formatted(memoryFlag(seen));
    String full =
        seen.of(Sign.CACHE_SHORT) > 0
            ? "had no room for the queued requests for " + duration(seen.of(Sign.CACHE_SHORT))
            : "ran out of room";
    return new Advice(
        AdviceKind.CACHE_TOO_SMALL,
        "The KV cache "
            + full
            + (preempted > 0 ? ", and " + count(preempted, "request") + " had to begin again" : ""),
        Map.of(
            "seconds",
            seen.of(Sign.CACHE_SHORT),
            "preempted",
            preempted,
            "cache_tokens",
            seen.setup.cacheTokens()),
        more
            + ", or halve its entries with --kv-cache-dtype "
            + (isSglang(seen) ? "fp8_e4m3" : "fp8"),
        Math.max(seen.per(Sign.CACHE_SHORT, Sign.BUSY), preempts ? LEAST_SHARE : 0),
        null);
  }

  static @Nullable Advice graphsOff(Evidence seen) {
    boolean never = seen.of(Sign.MOST_GRAPHED) == 0 && seen.per(Sign.GRAPHLESS, Sign.BUSY) > FULL;
    double small = seen.per(Sign.SMALL_BATCHES, Sign.BUSY);
    if (!hasFlags(seen)
        || seen.setup.onCpu()
        || !(seen.setup.graphsOff() || never)
        || seen.of(Sign.SMALL_BATCHES) < LONG_SECONDS
        || small < 0.5
        || seen.per(Sign.PROMPTS, Sign.GENERATED) > MOSTLY_PROMPTS) {
      return null;
    }
    return new Advice(
        AdviceKind.GRAPHS_OFF,
        "It decoded small batches without CUDA graphs for %s, which is where graphs help most"
            .formatted(duration(seen.of(Sign.SMALL_BATCHES))),
        Map.of(
            "seconds", seen.of(Sign.SMALL_BATCHES), "running", seen.per(Sign.RUNNING, Sign.BUSY)),
        !seen.setup.graphsOff()
            ? "See in the log of its start why no graphs were captured"
            : "Start it without "
                + (isSglang(seen)
                    ? "--disable-cuda-graph or --disable-decode-cuda-graph"
                    : "--enforce-eager"),
        small,
        null);
  }

  static @Nullable Advice graphsOutgrown(Evidence seen) {
    double graphed = seen.of(Sign.MOST_GRAPHED);
    double without = seen.per(Sign.GRAPHLESS_TOKENS, Sign.GRAPHLESS);
    // Large batches often lose nothing without graphs. Then their throughput goes on rising.
    if (graphed == 0
        || seen.of(Sign.MOST_RUNNING) <= graphed
        || !lasts(seen, Sign.GRAPHLESS)
        || without >= seen.of(Sign.MOST_GRAPHED_TPS)) {
      return null;
    }
    double better = powerOfTwoFrom(seen.of(Sign.MOST_RUNNING));
    return new Advice(
        AdviceKind.GRAPHS_OUTGROWN,
        "Its batches were too large for its CUDA graphs for %s. It then made %s tokens/s, against up to %s with graphs and at most %s requests"
            .formatted(
                duration(seen.of(Sign.GRAPHLESS)),
                amount(without),
                amount(seen.of(Sign.MOST_GRAPHED_TPS)),
                amount(graphed)),
        Map.of(
            "seconds",
            seen.of(Sign.GRAPHLESS),
            "most_graphed",
            graphed,
            "most_running",
            seen.of(Sign.MOST_RUNNING),
            "try",
            better),
        "Try --cuda-graph-max-bs-decode %d (--cuda-graph-max-bs in older releases)"
            .formatted((long) better),
        seen.per(Sign.GRAPHLESS, Sign.BUSY),
        null);
  }

  static @Nullable Advice prefixCacheOff(Evidence seen) {
    double prompts = seen.per(Sign.PROMPTS, Sign.GENERATED);
    if (!seen.setup.prefixCacheOff()
        || seen.of(Sign.BUSY) < LONG_SECONDS
        || prompts < MANY_PROMPTS) {
      return null;
    }
    return new Advice(
        AdviceKind.PREFIX_CACHE_OFF,
        "Its prefix cache is off, and it read %s prompt tokens for each that it generated"
            .formatted(amount(prompts)),
        Map.of("prompt_tokens", seen.of(Sign.PROMPTS), "generated_tokens", seen.of(Sign.GENERATED)),
        "If prompts share their beginnings, start it "
            + (isSglang(seen) ? "without --disable-radix-cache" : "with --enable-prefix-caching"),
        1,
        null);
  }

  static @Nullable Advice prefixCacheCold(Evidence seen) {
    double share = seen.per(Sign.CACHE_COLD, Sign.BUSY);
    if (!hasFlags(seen)
        || seen.of(Sign.CACHE_COLD) < 2 * LONG_SECONDS
        || share < 0.5
        || seen.per(Sign.PROMPTS, Sign.GENERATED) < MANY_PROMPTS) {
      return null;
    }
    double best = seen.of(Sign.BEST_HITS);
    double hits = seen.per(Sign.COLD_HITS, Sign.CACHE_COLD);
    return new Advice(
        AdviceKind.PREFIX_CACHE_COLD,
        "Its prefix cache gave %s of the prompts for %s, where it had given %s"
            .formatted(percent(hits), duration(seen.of(Sign.CACHE_COLD)), percent(best)),
        Map.of("seconds", seen.of(Sign.CACHE_COLD), "hit_rate", hits, "best_hit_rate", best),
        "See whether prompts now begin with text that changes, and whether the router sends like prompts to one replica"
            + (isSglang(seen) ? ". Then try --schedule-policy lpm" : ""),
        share,
        "at the earlier rate it would read %s fewer prompt tokens"
            .formatted(percent(1 - (1 - best) / (1 - hits))));
  }

  /** Idle most of the time, or never more than one or two requests. */
  static @Nullable Advice underused(Evidence seen) {
    double busy = seen.of(Sign.BUSY) / seen.seconds();
    double running = seen.per(Sign.RUNNING, Sign.BUSY);
    double peak = seen.of(Sign.MOST_USAGE);
    boolean roomy = peak > 0 && peak < 0.25 && seen.per(Sign.QUEUED, Sign.BUSY) < 0.1;
    if (!hasFlags(seen) || seen.seconds() < HOUR || !roomy || (busy > 0.2 && running > 2)) {
      return null;
    }
    return new Advice(
        AdviceKind.UNDERUSED,
        "It was busy for %s of %s, with %s running on average and the KV cache at most %s full"
            .formatted(
                percent(Math.min(1, busy)),
                duration(seen.seconds()),
                amount(running),
                percent(peak)),
        Map.of("busy_share", Math.min(1, busy), "running", running, "token_usage", peak),
        "Send it more requests at once, run fewer replicas, or lower "
            + memoryFlag(seen)
            + " and share the GPU",
        1,
        null);
  }
}
