package tokentail.exporter.detect;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.InFlight;
import tokentail.events.PrefillBatch;

/**
 * Tells whether one worker is serving, idle or stalled, from its load and from how regularly its
 * lines come.
 */
public final class StallWatch {
  /** A server that prints nothing during an answer is given so many times the usual patience. */
  private static final int LONG_ANSWER = 20;

  /**
   * A transfer of KV cache takes a moment. Requests that wait for one through so many lines are
   * work that is left.
   */
  private static final int LINES_OF_A_STUCK_TRANSFER = 4;

  /** A line with a stamp further on than this has a wrong one. */
  private static final long LONGEST_STAMPED_MILLIS = Duration.ofDays(1).toMillis();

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
  private @Nullable Double running;
  private @Nullable Double queued;
  private double transferring;
  private int transferLines;

  /** Whether its own metrics show requests running, and no work since the reading before. */
  private boolean standsStill;

  /** Whether the next decode line's rate will average over a time with nothing running. */
  private boolean paused = true;

  public void decode(DecodeBatch line, Place place, long atMillis, EngineKind engine) {
    boolean hadWork = hasWorkLeft(engine);
    boolean wasRunning = isPositive(running);
    boolean noneArrived =
        requireNonNullElse(line.runningRequests(), 0L) <= requireNonNullElse(running, 0.0)
            && line.transferringRequests() >= transferring;
    transferring = line.transferringRequests();
    transferLines = transferring == 0 ? 0 : noneArrived ? transferLines + 1 : 1;
    running = latest(line.runningRequests(), running);
    queued = latest(line.waitingRequests(), queued);
    if (line.showsProgress(engine)) {
      active(place, atMillis, wasRunning);
      decoding.beat(atMillis, paused ? 0 : Long.MAX_VALUE);
      stampedDecoding.beat(place.timeMillis(), paused ? 0 : Long.MAX_VALUE);
    } else if (!hadWork && hasWorkLeft(engine)) {
      // Work that has only just arrived is not yet overdue.
      active(place, atMillis, false);
    }
    paused = !isPositive(running);
  }

  public void prefill(PrefillBatch line, Place place, long atMillis) {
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
  }

  /** For an engine with no batch lines. The gaps are measured while a request runs. */
  public void inFlight(InFlight work, Place place, long atMillis) {
    active(place, atMillis, isPositive(running));
    running = (double) work.runningRequests();
    silentWhileWorking = !work.reportsProgress();
  }

  /** Notes that a request has failed. On a server with stuck transfers, it was one of those. */
  public void requestFailed() {
    transferring = Math.max(0, transferring - 1);
    transferLines = transferring == 0 ? 0 : transferLines;
  }

  private boolean hasStuckTransfers() {
    return transferLines >= LINES_OF_A_STUCK_TRANSFER;
  }

  /**
   * A pause may have aborted its requests, and a hole in the log may hide their end. So only the
   * next line says whether it has any.
   */
  public void resume(Place place, long atMillis) {
    active(place, atMillis, false);
    running = running == null ? null : 0.0;
    queued = queued == null ? null : 0.0;
    transferLines = 0;
    paused = true;
  }

  private void active(Place place, long atMillis, boolean wasBusy) {
    activity.beat(atMillis, wasBusy ? Long.MAX_VALUE : 0);
    stampedActivity.beat(place.timeMillis(), wasBusy ? Long.MAX_VALUE : 0);
    lastActivity = place;
    standsStill = false;
  }

  public void standsStill(boolean now) {
    standsStill = now;
  }

  public @Nullable Double running() {
    return running;
  }

  public @Nullable Double queued() {
    return queued;
  }

  public boolean isPaused() {
    return paused;
  }

  /** Whether decode lines are still coming. */
  public boolean decodesAt(long nowMillis, long idleAfterMillis) {
    return !decoding.isQuiet(nowMillis, idleAfterMillis);
  }

  /** Whether decode lines had ceased by the time of its last line of any kind. */
  public boolean onlyPrefills(long idleAfterMillis) {
    return decoding.isQuiet(activity.lastMillis(), idleAfterMillis);
  }

  /** Whether, by the stamps, its last line still held at that time. */
  public boolean wasActiveAt(long stampMillis, long idleAfterMillis) {
    return !stampedActivity.isQuiet(stampMillis, stampedDecoding.patienceMillis(idleAfterMillis));
  }

  /** Whether it is stalled now, or was when another line of its server was stamped. */
  boolean isStalled(long nowMillis, long stampMillis, long idleAfterMillis, EngineKind engine) {
    return hasWorkLeft(engine)
        && (state(nowMillis, idleAfterMillis, engine) == ServerState.STALLED
            || (lastActivity != null
                && stampMillis - lastActivity.timeMillis() < LONGEST_STAMPED_MILLIS
                && stampedActivity.isQuiet(
                    stampMillis, stampedDecoding.patienceMillis(leastPatience(idleAfterMillis)))));
  }

  /** State that was saved without a place for the last activity uses {@code otherwise}. */
  StateIncident stall(Place otherwise) {
    if (hasStuckTransfers() && !isPositive(queued)) {
      return StateIncident.stuckTransfers(
          requireNonNullElse(lastActivity, otherwise), transferring);
    }
    return StateIncident.stalled(
        requireNonNullElse(lastActivity, otherwise), requireNonNullElse(running, 0.0), queued);
  }

  StateIncident silence(Place otherwise) {
    return StateIncident.silent(
        requireNonNullElse(lastActivity, otherwise), requireNonNullElse(running, 0.0));
  }

  public ServerState state(long nowMillis, long idleAfterMillis, EngineKind engine) {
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

  /**
   * SGLang's last line before it idles still shows running requests, so for it only a queue counts.
   */
  public boolean hasWorkLeft(EngineKind engine) {
    return isPositive(queued)
        || standsStill
        || hasStuckTransfers()
        || (engine.printsWhenItEmpties() && isPositive(running));
  }

  /** The figure in a line, or else the one that was known before it. */
  public static @Nullable Double latest(@Nullable Number logged, @Nullable Double before) {
    return logged == null ? before : Double.valueOf(logged.doubleValue());
  }

  private static boolean isPositive(@Nullable Number value) {
    return value != null && value.doubleValue() > 0;
  }
}
