package tokentail.exporter.metrics;

import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;
import tokentail.exporter.incidents.Place;
import tokentail.exporter.incidents.StateIncident;

/** Where a server's process is between start and death. */
final class Life {
  /** A dying server goes on printing batch lines while it drains. */
  private static final long DYING_MILLIS = 2 * 60_000;

  private @Nullable ServerState state;
  private long sinceMillis;
  private long sinceEventMillis;

  /** The line that gave the state. */
  private @Nullable Place since;

  private Lifecycle.@Nullable Reason reason;

  /** The state that overrides what the load shows, or null for a running server. */
  @Nullable ServerState state() {
    return state;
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
    }
    return next == Lifecycle.State.STARTING || (wasDead && !isDead());
  }

  /**
   * Notes that tokens were processed, and returns whether that shows a new process. Stamps count as
   * well as the clock, since hours of a backlog are read within a moment.
   */
  boolean progress(long atMillis, long eventMillis) {
    boolean wasDead = isDead();
    if (wasDead
        && Math.max(atMillis - sinceMillis, eventMillis - sinceEventMillis) <= DYING_MILLIS) {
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
        ? StateIncident.crashed(place, reason)
        : StateIncident.unhealthy(place);
  }

  boolean isDead() {
    return state == ServerState.STOPPED || state == ServerState.CRASHED;
  }
}
