package tokentail.cli.demo;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A toy model of continuous batching. A decode step takes longer as the batch grows, so a draining
 * server loses throughput while each of its requests speeds up.
 */
final class Scheduler {
  static final int MAX_RUNNING = 64;
  static final int USUAL_PROMPT_TOKENS = 900;
  static final int CACHED_TOKENS = 300;
  static final double ACCEPT_LENGTH = 2.4;
  private static final int ANSWER_TOKENS_HELD = 1575;
  private static final double PREFILL_TPS = 60_000;

  /** A request that has just ended. */
  record Finished(
      int completionTokens,
      double queueSeconds,
      double ttftSeconds,
      double durationSeconds,
      boolean aborted) {}

  /** The work of a span of time. */
  record Work(double seconds, double steps, double tokens, int admitted) {
    static final Work NONE = new Work(0, 0, 0, 0);

    Work plus(Work more) {
      return new Work(
          seconds + more.seconds,
          steps + more.steps,
          tokens + more.tokens,
          admitted + more.admitted);
    }
  }

  private final Random random;
  private final List<Finished> finished = new ArrayList<>();
  private final int poolTokens;
  private int promptTokens = USUAL_PROMPT_TOKENS;
  private int running;
  private int queued;
  private double drift;
  private Work unreported = Work.NONE;

  Scheduler(Random random, int poolTokens) {
    this.random = random;
    this.poolTokens = poolTokens;
  }

  int promptTokens() {
    return promptTokens;
  }

  void promptTokens(int tokens) {
    promptTokens = tokens;
  }

  /** Serves so many clients for a moment, each step taking {@code slowdown} times its due. */
  void run(double seconds, int clients, double slowdown) {
    int admitted = Math.max(0, Math.min(clients, MAX_RUNNING) - running);
    running += admitted;
    queued = Math.max(0, clients - running);
    drift = 0.98 * drift + 0.006 * random.nextGaussian();
    // Attention reads the whole cache at each step, and every answer of 1,500 tokens costs a
    // prefill.
    double prefillSeconds = running * ACCEPT_LENGTH / 1500 * promptTokens / PREFILL_TPS;
    double stepSeconds =
        (0.028 * (1 + running / 120.0) + usedTokens() / 5e7 + prefillSeconds)
            * slowdown
            * Math.exp(drift);
    double steps = running == 0 ? 0 : seconds / stepSeconds;
    double tokens = steps * running * ACCEPT_LENGTH;
    unreported = unreported.plus(new Work(seconds, steps, tokens, admitted));

    finished.clear();
    int answerTokens = 600 + random.nextInt(1800);
    if (running > clients || random.nextDouble() < tokens / answerTokens) {
      running--;
      double queueSeconds = 0.002 + queued * 0.3 * random.nextDouble();
      double ttft = queueSeconds + 0.15 * slowdown * Math.exp(0.5 * random.nextGaussian());
      double duration = ttft + answerTokens * stepSeconds / ACCEPT_LENGTH;
      finished.add(
          new Finished(answerTokens, queueSeconds, ttft, duration, random.nextInt(200) == 0));
    }
  }

  /** The requests that ended in the last {@link #run}. */
  List<Finished> finished() {
    return finished;
  }

  Work unreported() {
    return unreported;
  }

  /** Returns the work done since the last report, as an engine's statistics line covers it. */
  Work report() {
    Work work = unreported;
    unreported = Work.NONE;
    return work;
  }

  int running() {
    return running;
  }

  int queued() {
    return queued;
  }

  double tokenUsage() {
    return (double) usedTokens() / poolTokens;
  }

  int usedTokens() {
    return running * (promptTokens + ANSWER_TOKENS_HELD);
  }
}
