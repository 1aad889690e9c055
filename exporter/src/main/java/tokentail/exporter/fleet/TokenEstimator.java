package tokentail.exporter.fleet;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.PrefillBatch;

/** Turns the rates in one worker's decode lines into token counts, by the lines' own stamps. */
final class TokenEstimator {
  record Tokens(double generated, double prompt) {}

  private static final double USUAL_STEPS_PER_LINE = 40;
  private static final double MOST_STEPS_PER_LINE = 1000;
  private static final double LONGEST_TIMER_SECONDS = 300;
  private static final long SMALLEST_CHUNK = 1024;

  private @Nullable Long lastTimeMillis;
  private double lastRunning;
  private boolean lastHadThroughput;
  private double timerSeconds = 10;
  private double prefilling;

  /** The gap before the last line, if that was one tick of a timer. */
  private double lastTickSeconds;

  /**
   * SGLang's rates leave out each answer's first token, which comes from its prompt's step. They
   * are added at the next decode line, since a model that only embeds its prompts has none.
   */
  private double firstTokens;

  void prefill(PrefillBatch line) {
    prefilling = requireNonNullElse(line.newRequests(), 0L);
    // A batch that fills a whole chunk ends within a prompt, which the next batch counts again.
    long tokens = requireNonNullElse(line.newTokens(), 0L);
    boolean chunk = tokens > 0 && tokens % SMALLEST_CHUNK == 0;
    firstTokens += Math.max(0, prefilling - (chunk ? 1 : 0));
  }

  Tokens decode(DecodeBatch line, long timeMillis, EngineKind engine) {
    double gapSeconds =
        lastTimeMillis == null ? 0 : Math.max(0, timeMillis - lastTimeMillis) / 1000.0;
    double running = requireNonNullElse(line.runningRequests(), 0L);
    double generationTps = requireNonNullElse(line.generationTps(), 0.0);
    double promptTps = requireNonNullElse(line.promptTps(), 0.0);
    Tokens tokens =
        switch (engine.batchLines()) {
          case ON_A_TIMER -> {
            double seconds =
                line.extra().getOrDefault(DecodeBatch.INTERVAL, timerInterval(gapSeconds));
            yield new Tokens(generationTps * seconds, promptTps * seconds);
          }
          case EVERY_STEP -> new Tokens(Math.max(0, running - prefilling), 0);
          case EVERY_FEW_STEPS ->
              new Tokens(firstTokens + sinceLastLine(line, running, generationTps, gapSeconds), 0);
          case NONE, UNDECLARED ->
              new Tokens(sinceLastLine(line, running, generationTps, gapSeconds), 0);
        };
    lastTimeMillis = timeMillis;
    lastRunning = running;
    lastHadThroughput = generationTps > 0 || promptTps > 0;
    prefilling = 0;
    firstTokens = 0;
    return tokens;
  }

  private double sinceLastLine(
      DecodeBatch line, double running, double generationTps, double gapSeconds) {
    double perStep = Math.max(1, requireNonNullElse(line.acceptLength(), 1.0));
    double most = MOST_STEPS_PER_LINE * perStep * Math.max(1, Math.max(running, lastRunning));
    double generated = generationTps * gapSeconds;
    // A rate that is too high for its gap means that lines are missing, or the clock was set.
    boolean credible = generated <= most || gapSeconds <= 60;
    // The first line after a start has no gap, but the prompts before it show that it did work.
    credible &= lastTimeMillis != null || firstTokens == 0;
    return credible ? generated : USUAL_STEPS_PER_LINE * perStep * running;
  }

  /** vLLM's rates cover one tick of its timer, and after a line of zeros it hides idle ticks. */
  private double timerInterval(double gapSeconds) {
    if (gapSeconds == 0) {
      return timerSeconds;
    }
    if (!lastHadThroughput || gapSeconds > LONGEST_TIMER_SECONDS) {
      return Math.min(gapSeconds, timerSeconds);
    }
    // A process that was frozen makes one long tick, which says nothing of its timer.
    timerSeconds = lastTickSeconds == 0 ? gapSeconds : Math.min(gapSeconds, lastTickSeconds);
    lastTickSeconds = gapSeconds;
    return gapSeconds;
  }

  /** A batch's new tokens, less those that probably only fill up pages of the KV cache. */
  static @Nullable Long promptTokens(PrefillBatch line) {
    Long tokens = line.newTokens();
    long padding = Math.round(line.extra().getOrDefault(PrefillBatch.PADDING, 0.0));
    return tokens == null || padding <= 0 ? tokens : Long.valueOf(Math.max(0, tokens - padding));
  }
}
