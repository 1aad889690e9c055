package tokentail.exporter.fleet;

import java.util.function.LongSupplier;
import tokentail.events.Observation;

/** The clock on which quiet is measured, and the only difference between live export and replay. */
public final class FleetClock {
  private final boolean live;
  private final LongSupplier millis;

  private FleetClock(boolean live, LongSupplier millis) {
    this.live = live;
    this.millis = millis;
  }

  /**
   * Each server's time is how far its agent has read it, so that no backlog, outage or time zone
   * passes for quiet. The exporter's own time serves to tell that an agent is silent.
   */
  public static FleetClock live(LongSupplier ownMillis) {
    return new FleetClock(true, ownMillis);
  }

  /** Events happen when they say, and there are no agents. */
  public static FleetClock eventTime(LongSupplier nowMillis) {
    return new FleetClock(false, nowMillis);
  }

  boolean isLive() {
    return live;
  }

  long timeOf(Observation event) {
    return live ? event.observedAtMillis() : event.timeMillis();
  }

  long timeOn(TrackedServer server) {
    if (!live) {
      return millis.getAsLong();
    }
    PartitionClock own = server.partitionClock();
    return own != null ? own.millis() : server.host().readThroughMillis(server);
  }

  long ownMillis() {
    return millis.getAsLong();
  }
}
