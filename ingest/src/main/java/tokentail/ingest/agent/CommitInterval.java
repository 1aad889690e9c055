package tokentail.ingest.agent;

import java.time.Duration;

/**
 * How long a following agent gathers a trickle of events before it commits them. A full batch does
 * not wait for it, and nor does an event that changes the state of a server.
 */
public record CommitInterval(Duration duration) {
  /** Whatever a look at the logs has found is committed at once. */
  public static final CommitInterval SHORTEST =
      new CommitInterval(Duration.ofMillis(Pump.TICK_MILLIS));

  /** A busy host then commits no more often than a quiet one, which must send its heartbeat. */
  public static final CommitInterval LONGEST =
      new CommitInterval(Duration.ofMillis(Pump.HEARTBEAT_MILLIS));

  /** Throws {@link IllegalArgumentException} for an interval that an agent could not keep. */
  public CommitInterval {
    if (duration.toMillis() < Pump.TICK_MILLIS || duration.toMillis() > Pump.HEARTBEAT_MILLIS) {
      throw new IllegalArgumentException(
          "it must be from "
              + Pump.TICK_MILLIS
              + "ms, which is how often logs are read, to "
              + Pump.HEARTBEAT_MILLIS / 1000
              + "s, which is how often a heartbeat is committed");
    }
  }
}
