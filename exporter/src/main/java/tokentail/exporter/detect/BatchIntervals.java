package tokentail.exporter.detect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.PrefillBatch;

/**
 * Finds the intervals in one worker's batch lines. A line's rate is a mean since the line before.
 */
public final class BatchIntervals {
  /** Past this, lines are missing or the clock was set. */
  private static final double LONGEST_SECONDS = 300;

  /** The KV cache grows by whole pages, of at most this size. */
  private static final double PAGE_TOKENS = 256;

  /** vLLM prints the cache's share in steps of this. */
  private static final double SHARE_STEP = 0.001;

  /**
   * If a worker is idle for no more than this share of its lines, its best lines still show over
   * 70% of its true speed. With more idleness they may not.
   */
  private static final double SELDOM_EMPTY = 0.15;

  private static final int LINES_REMEMBERED = 30;

  /** The share of recent lines that showed no request running. */
  private double emptyShare;

  private long lastMillis;
  private double lastRunning;
  private double lastUsedTokens;
  private double promptTokens;
  private double prefillPasses;
  private double admitted;
  private double cachedTokens;
  private double preempted;
  private double acceptLength = 1;
  private boolean printsPrefills;
  private boolean lastWasBusy;

  /** vLLM gives an interval's accept length in a line of its own, just after the statistics. */
  private @Nullable Interval awaitingAcceptLength;

  /** Data-parallel ranks wait for one another, so any worker's prefill takes this one's time. */
  public void prefill(PrefillBatch line, boolean own) {
    promptTokens += requireNonNullElse(line.newTokens(), 0L);
    prefillPasses++;
    cachedTokens += requireNonNullElse(line.cachedTokens(), 0L);
    printsPrefills = true;
    if (own && Objects.equals(line.runningRequests(), 0L)) {
      lastRunning = 0;
    }
  }

  void preempted(long requests) {
    preempted += (double) requests;
  }

  void admitted(double requests) {
    admitted += requests;
  }

  public void decode(
      DecodeBatch line, Place place, EngineKind engine, Consumer<Interval> intervals) {
    boolean hasLoad = line.runningRequests() != null && line.generationTps() != null;
    boolean followsUp = !hasLoad && line.acceptLength() != null;
    if (line.acceptLength() != null) {
      acceptLength = Math.max(1, line.acceptLength());
    }
    if (awaitingAcceptLength != null && (hasLoad || followsUp)) {
      intervals.accept(awaitingAcceptLength.withAcceptLength(acceptLength));
      awaitingAcceptLength = null;
    }
    if (!hasLoad) {
      return;
    }
    Interval interval = interval(line, place, engine);
    lastMillis = place.timeMillis();
    lastRunning = requireNonNull(line.runningRequests());
    lastUsedTokens = requireNonNullElse(line.usedTokens(), 0L);
    emptyShare += ((lastRunning == 0 ? 1 : 0) - emptyShare) / LINES_REMEMBERED;
    lastWasBusy = interval != null;
    promptTokens = 0;
    prefillPasses = 0;
    admitted = 0;
    cachedTokens = 0;
    preempted = 0;
    if (acceptLength > 1 && line.acceptLength() == null) {
      awaitingAcceptLength = interval;
    } else if (interval != null) {
      intervals.accept(interval);
    }
  }

  private @Nullable Interval interval(DecodeBatch line, Place place, EngineKind engine) {
    double running = requireNonNull(line.runningRequests());
    double rate = requireNonNull(line.generationTps());
    double seconds = (place.timeMillis() - lastMillis) / 1000.0;
    if (running == 0 || lastRunning == 0 || seconds < 0 || seconds > LONGEST_SECONDS) {
      return null;
    }
    boolean timer = engine.batchLines() == EngineKind.BatchLines.ON_A_TIMER;
    double prompts = timer ? requireNonNullElse(line.promptTps(), 0.0) * seconds : promptTokens;
    double context =
        line.usedTokens() != null
            ? line.usedTokens()
            : line.tokenUsage() != null ? line.tokenUsage() + SHARE_STEP : 0;
    // With one request running, the next may have come after a pause, which the rate then includes.
    // A prefill line would say so. Without one, we can tell only that the request has changed, and
    // for a timer's lines, how often they find the worker empty.
    double growth = requireNonNullElse(line.usedTokens(), 0L) - lastUsedTokens;
    boolean mayHavePaused =
        timer
            ? prompts > 0 && emptyShare > SELDOM_EMPTY
            : !printsPrefills && (growth < 0 || growth > rate * (seconds + 1) + PAGE_TOKENS);
    return new Interval(
        place,
        seconds,
        (running + lastRunning) / 2,
        rate,
        acceptLength,
        context,
        prompts,
        lastWasBusy,
        mayHavePaused && Math.max(running, lastRunning) < 2,
        running - lastRunning,
        Boolean.FALSE.equals(line.cudaGraph()),
        prefillPasses,
        admitted,
        timer ? line.cachedBeside(prompts) : cachedTokens,
        preempted);
  }
}
