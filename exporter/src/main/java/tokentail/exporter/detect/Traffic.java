package tokentail.exporter.detect;

/**
 * What a worker's clients asked of it during one window. Requests pile up both when more are sent
 * and when the worker slows down, and these figures tell which it was.
 *
 * @param running requests, on average
 * @param admitted requests a second that began to run, or 0 if the log does not show them
 * @param total steps a second, summed over the running requests
 * @param jump the largest rise in running requests from one line to the next
 * @param cachedTps prompt tokens a second that the prefix cache gave
 * @param jumpSeconds the time between those two lines
 */
record Traffic(
    double seconds,
    double running,
    double admitted,
    double promptTps,
    double total,
    double jump,
    double jumpSeconds,
    double cachedTps,
    double preempted) {
  /** Under the same traffic, each of these figures varies by up to this factor between windows. */
  private static final double SAME_RUNNING = 1.15;

  private static final double SAME_TOTAL = 1.15;
  private static final double SAME_ADMITTED = 1.25;
  private static final double SAME_PROMPTS = 1.5;

  boolean hasMoreRunningThan(Traffic before) {
    return running > SAME_RUNNING * before.running;
  }

  /** Whether requests have stopped coming, and the last ones are finishing. */
  boolean drains(Traffic before) {
    return admitted == 0 && promptTps == 0 && before.hasMoreRunningThan(this);
  }

  boolean hasHigherTotalThan(Traffic before) {
    return total > SAME_TOTAL * before.total;
  }

  /**
   * A slower worker admits no more requests than before, and does no more work. Nor can requests
   * pile up on it faster than they used to arrive.
   */
  boolean showsMoreDemandThan(Traffic before) {
    return admitted * seconds > before.mostArrivalsIn(seconds)
        || hasHigherTotalThan(before)
        || promptTps > SAME_PROMPTS * before.promptTps
        || (before.admitted > 0 && jump > before.mostArrivalsIn(jumpSeconds));
  }

  /** Requests arrive at random, so their count varies by its square root. */
  private double mostArrivalsIn(double span) {
    double usual = admitted * span;
    return SAME_ADMITTED * usual + 2 * Math.sqrt(Math.max(1, usual));
  }
}
