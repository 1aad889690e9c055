package tokentail.exporter.advice;

/**
 * A figure that advice rests on. Times are busy seconds. They are saved by position: add only at
 * the end.
 */
enum Sign {
  BUSY,
  /** The running requests, times the seconds for which they ran. The next is weighted likewise. */
  RUNNING,
  QUEUED,
  MOST_RUNNING(true),
  MOST_USAGE(true),
  GENERATED,
  /** Tokens that were read, without those from the cache. */
  PROMPTS,
  /** Requests queued at the running limit while the cache had room, and their load. */
  AT_LIMIT,
  AT_LIMIT_QUEUED,
  AT_LIMIT_USAGE,
  CACHE_SHORT,
  PREEMPTED,
  /** Batches so small that the launch of each kernel counts. */
  SMALL_BATCHES,
  GRAPHLESS,
  GRAPHLESS_TOKENS,
  MOST_GRAPHED(true),
  MOST_GRAPHED_TPS(true),
  CACHE_COLD,
  BEST_HITS(true),
  /** The hit rate, times the seconds for which the cache was cold. */
  COLD_HITS,
  ANSWERS,
  REFUSED,
  LOADS,
  LOADING,
  PROMPTS_CUT,
  LONGEST_PROMPT(true),
  PROMPTS_REREAD,
  LONGEST_ANSWER(true),
  LONGEST_ANSWER_SECONDS(true),
  /** Answers, and their seconds, while the whole model was on the GPU, and while it was not. */
  GPU_ANSWERS,
  GPU_ANSWER_SECONDS,
  CPU_ANSWERS,
  CPU_ANSWER_SECONDS;

  static final int COUNT = values().length;

  private final boolean peak;

  Sign() {
    this(false);
  }

  Sign(boolean peak) {
    this.peak = peak;
  }

  double join(double earlier, double later) {
    return peak ? Math.max(earlier, later) : earlier + later;
  }

  @SuppressWarnings("EnumOrdinal") // The order is the stored format.
  int position() {
    return ordinal();
  }
}
