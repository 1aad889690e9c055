package tokentail.exporter.detect;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;
import tokentail.events.Probe;

/** Where a server's process is between start and death. */
final class ProcessState {
  /** A death that no line tells of. */
  static final Lifecycle KILLED =
      new Lifecycle(Lifecycle.State.CRASHED, Lifecycle.Reason.EXCEPTION, Lifecycle.Detail.KILLED);

  private @Nullable ServerState state;
  private long sinceMillis;
  private long sinceEventMillis;

  /** The line that gave the state. */
  private @Nullable Place since;

  private Lifecycle.@Nullable Reason reason;
  private Lifecycle.@Nullable Detail detail;

  /** The probe that got no answer, until the server shows life again. */
  private @Nullable Place unanswered;

  /** The state that overrides what the load shows, or null for a running server. */
  @Nullable ServerState state() {
    return unanswered == null ? state : ServerState.STALLED;
  }

  /** Returns whether this is a new process, whose load has nothing to do with the old one's. */
  boolean change(Lifecycle change, long atMillis, Place place) {
    Lifecycle.State next = change.state();
    boolean wasDead = isDead();
    ServerState before = state;
    state =
        switch (next) {
          case STARTING -> ServerState.STARTING;
          case READY -> null;
          case UNHEALTHY -> wasDead ? state : ServerState.UNHEALTHY;
          case STOPPED -> wasDead ? state : ServerState.STOPPED;
          case CRASHED -> ServerState.CRASHED;
        };
    if (state != before || next == Lifecycle.State.CRASHED) {
      sinceMillis = atMillis;
      sinceEventMillis = place.timeMillis();
      since = place;
      reason = change.reason();
      detail = change.detail();
    }
    unanswered = next == Lifecycle.State.UNHEALTHY ? unanswered : null;
    return next == Lifecycle.State.STARTING || (wasDead && !isDead());
  }

  /**
   * Notes that tokens were processed, and returns whether that shows a new process. Stamps count as
   * well as the clock, since hours of a backlog are read within a moment.
   */
  boolean progress(long atMillis, long eventMillis) {
    boolean wasDead = isDead();
    unanswered = null;
    // Lines about the work before a pause still come after it, and the parser says when it ends.
    if (state == ServerState.PAUSED) {
      return false;
    }
    if (wasDead
        && canDrain()
        && Math.max(atMillis - sinceMillis, eventMillis - sinceEventMillis)
            <= Lifecycle.DYING_MILLIS) {
      return false;
    }
    state = null;
    return wasDead;
  }

  /**
   * The incident that the state is. State that was saved without its line is placed in {@code
   * file}.
   */
  StateIncident incident(String file) {
    Place place = since == null ? new Place(sinceEventMillis, file, 0) : since;
    return state == ServerState.CRASHED
        ? StateIncident.crashed(place, reason, detail)
        : StateIncident.unhealthy(place);
  }

  /** Begins or ends a pause, and returns whether one has ended. A dead server has none. */
  boolean pause(boolean paused) {
    boolean ends = !paused && state == ServerState.PAUSED;
    if (ends || (paused && isUp())) {
      state = paused ? ServerState.PAUSED : null;
      unanswered = null;
    }
    return ends;
  }

  /** Takes a crashed server for one that was stopped on purpose. */
  void giveUp() {
    state = state == ServerState.CRASHED ? ServerState.STOPPED : state;
  }

  /** Takes a crashed server for a running one, and returns the crash's reason if there was one. */
  Lifecycle.@Nullable Reason withdrawCrash() {
    if (state != ServerState.CRASHED) {
      return null;
    }
    state = null;
    return requireNonNullElse(reason, Lifecycle.Reason.EXCEPTION);
  }

  /** A process that was killed, or never got as far as serving, has no requests to finish. */
  private boolean canDrain() {
    return detail == null || (detail != Lifecycle.Detail.KILLED && !detail.endsAStart());
  }

  /** Takes a probe's outcome, and returns the change of state that it shows, if any. */
  @Nullable Lifecycle probed(Probe.Outcome outcome, Place place) {
    unanswered =
        outcome == Probe.Outcome.SILENT && isUp() ? requireNonNullElse(unanswered, place) : null;
    if (outcome == Probe.Outcome.REFUSED && isUp()) {
      return KILLED;
    }
    boolean isBack =
        outcome == Probe.Outcome.ALIVE
            && state == ServerState.CRASHED
            && detail == Lifecycle.Detail.KILLED;
    return isBack ? new Lifecycle(Lifecycle.State.READY, null) : null;
  }

  @Nullable Place unanswered() {
    return unanswered;
  }

  /** Whether it has finished starting, and has not ended. */
  boolean isUp() {
    return state == null || state == ServerState.UNHEALTHY || state == ServerState.PAUSED;
  }

  boolean isDead() {
    return state == ServerState.STOPPED || state == ServerState.CRASHED;
  }
}
