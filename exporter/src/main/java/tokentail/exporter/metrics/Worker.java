package tokentail.exporter.metrics;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.InFlight;
import tokentail.events.PrefillBatch;
import tokentail.exporter.incidents.Place;
import tokentail.exporter.incidents.StateIncident;

/** One scheduler of a server: what its batch lines last said, and whether that still holds. */
final class Worker {
  /** A server that prints nothing during an answer is given so many times the usual patience. */
  private static final int LONG_ANSWER = 20;

  private final Cadence activity = new Cadence();
  private final Cadence decoding = new Cadence();

  /**
   * The same by the lines' own stamps, which show a stall within a backlog that is read in a
   * moment.
   */
  private final Cadence stampedActivity = new Cadence();

  private final Cadence stampedDecoding = new Cadence();
  private @Nullable Place lastActivity;
  private boolean silentWhileWorking;
  private final TokenEstimator tokens = new TokenEstimator();

  private @Nullable Double running;
  private @Nullable Double queued;
  private @Nullable Double usedTokens;
  private @Nullable Double tokenUsage;
  private double generationTps;
  private @Nullable Double decodeSpeed;
  private @Nullable Double prefixCacheHitRate;
  private @Nullable Double acceptLength;

  /** Whether the next decode line's rate will average over a time with nothing running. */
  private boolean paused = true;

  /** vLLM follows its statistics with lines that hold a ratio or two and say nothing of load. */
  static boolean isFollowUp(DecodeBatch line) {
    return line.runningRequests() == null && line.generationTps() == null;
  }

  /** A very slow SGLang prints a rate of 0.00, but the line itself shows that it took steps. */
  static boolean isProgress(DecodeBatch line, EngineKind engine) {
    return isPositive(line.generationTps())
        || isPositive(line.promptTps())
        || (engine.printsOnlyWhenItSteps() && isPositive(line.runningRequests()));
  }

  TokenEstimator tokens() {
    return tokens;
  }

  void decode(DecodeBatch line, Place place, long atMillis, EngineKind engine) {
    prefixCacheHitRate = latest(line.prefixCacheHitRate(), prefixCacheHitRate);
    acceptLength = latest(line.acceptLength(), acceptLength);
    if (isFollowUp(line)) {
      return;
    }
    boolean hadWork = hasWorkLeft(engine);
    boolean wasRunning = isPositive(running);
    running = latest(line.runningRequests(), running);
    queued = latest(line.waitingRequests(), queued);
    usedTokens = latest(line.usedTokens(), usedTokens);
    tokenUsage = latest(line.tokenUsage(), tokenUsage);
    generationTps = requireNonNullElse(line.generationTps(), 0.0);
    double requests = requireNonNullElse(running, 0.0);
    decodeSpeed =
        paused || requests == 0 || line.generationTps() == null ? null : generationTps / requests;
    if (isProgress(line, engine)) {
      active(place, atMillis, wasRunning);
      decoding.beat(atMillis, paused ? 0 : Long.MAX_VALUE);
      stampedDecoding.beat(place.timeMillis(), paused ? 0 : Long.MAX_VALUE);
    } else if (!hadWork && hasWorkLeft(engine)) {
      // Work that has only just arrived is not yet overdue.
      active(place, atMillis, false);
    }
    paused = requests == 0;
  }

  void prefill(PrefillBatch line, Place place, long atMillis) {
    Long before = line.runningRequests();
    double added = requireNonNullElse(line.newRequests(), 0L);
    active(place, atMillis, isPositive(before) || isPositive(queued));
    if (before != null) {
      running = before + added;
      paused |= before == 0;
    } else if (paused) {
      running = added;
    }
    queued = latest(line.waitingRequests(), queued);
    tokenUsage = latest(line.tokenUsage(), tokenUsage);
  }

  /** For an engine with no batch lines. The gaps are measured while a request runs. */
  void inFlight(InFlight work, Place place, long atMillis) {
    active(place, atMillis, isPositive(running));
    running = (double) work.runningRequests();
    silentWhileWorking = !work.reportsProgress();
  }

  private void active(Place place, long atMillis, boolean wasBusy) {
    activity.beat(atMillis, wasBusy ? Long.MAX_VALUE : 0);
    stampedActivity.beat(place.timeMillis(), wasBusy ? Long.MAX_VALUE : 0);
    lastActivity = place;
  }

  /** Whether, by the stamps, its last line still held at that time. */
  boolean wasActiveAt(long stampMillis, long idleAfterMillis) {
    return !stampedActivity.isQuiet(stampMillis, stampedDecoding.patienceMillis(idleAfterMillis));
  }

  void addTo(Readings all, boolean withThroughput) {
    all.add(withThroughput ? generationTps : Double.NaN, running, queued, tokenUsage);
  }

  @Nullable Double decodeSpeed() {
    return decodeSpeed;
  }

  @Nullable Double running() {
    return running;
  }

  /** Whether it is stalled now, or was when another line of its server was stamped. */
  boolean isStalled(long nowMillis, long stampMillis, long idleAfterMillis, EngineKind engine) {
    return hasWorkLeft(engine)
        && (state(nowMillis, idleAfterMillis, engine) == ServerState.STALLED
            || (lastActivity != null
                && stampedActivity.isQuiet(
                    stampMillis, stampedDecoding.patienceMillis(leastPatience(idleAfterMillis)))));
  }

  /** State that was saved without a place for the last activity uses {@code otherwise}. */
  StateIncident stall(Place otherwise) {
    return StateIncident.stalled(
        requireNonNullElse(lastActivity, otherwise), requireNonNullElse(running, 0.0), queued);
  }

  StateIncident silence(Place otherwise) {
    return StateIncident.silent(
        requireNonNullElse(lastActivity, otherwise), requireNonNullElse(running, 0.0));
  }

  ServerState state(long nowMillis, long idleAfterMillis, EngineKind engine) {
    if (!activity.isQuiet(nowMillis, decoding.patienceMillis(leastPatience(idleAfterMillis)))) {
      return ServerState.SERVING;
    }
    return hasWorkLeft(engine) ? ServerState.STALLED : ServerState.IDLE;
  }

  private long leastPatience(long idleAfterMillis) {
    return silentWhileWorking && isPositive(running)
        ? LONG_ANSWER * idleAfterMillis
        : idleAfterMillis;
  }

  /** SGLang's last line before it idles still shows running requests. */
  boolean hasWorkLeft(EngineKind engine) {
    return isPositive(queued) || (engine.printsWhenItEmpties() && isPositive(running));
  }

  /** The gauges. An unhealthy server keeps its load however quiet it is. */
  WorkerView view(
      Labels labels, long nowMillis, long idleAfterMillis, EngineKind engine, boolean unhealthy) {
    ServerState state = state(nowMillis, idleAfterMillis, engine);
    boolean idle = state == ServerState.IDLE && !unhealthy;
    boolean decodes = !decoding.isQuiet(nowMillis, idleAfterMillis);
    // Only decode lines tell the used tokens, so prefill lines alone must not keep them alive.
    boolean emptied = idle || (state == ServerState.SERVING && paused && !decodes);
    return new WorkerView(
        labels,
        zeroIf(idle, running),
        zeroIf(idle, queued),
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
            || (state == ServerState.SERVING
                && decoding.isQuiet(activity.lastMillis(), idleAfterMillis));
    return starved && !paused ? zeroIf(true, decodeSpeed) : null;
  }

  private static @Nullable Double zeroIf(boolean zero, @Nullable Double value) {
    return zero && value != null ? Double.valueOf(0) : value;
  }

  private static @Nullable Double latest(@Nullable Number logged, @Nullable Double before) {
    return logged == null ? before : Double.valueOf(logged.doubleValue());
  }

  private static boolean isPositive(@Nullable Number value) {
    return value != null && value.doubleValue() > 0;
  }
}
