package tokentail.ingest.tail.read;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.Origin;

/**
 * Which events of a log are marked as history, or as stale. Those of result files never are.
 *
 * @param always whether all are, as for {@code ingest --once}
 * @param older otherwise, the age past which an event is, if it was there when its file was found
 * @param follows whether the agent keeps running, so that old events could page someone
 */
public record Backfill(boolean always, @Nullable Duration older, boolean follows) {
  /** A server that crashed less than this before its agent first started still pages. */
  private static final long LONG_STILL_MILLIS = Duration.ofHours(1).toMillis();

  /** Whether the event was there when its file was found, and nothing has been written for long. */
  public boolean isStale(
      Observation event, long historyBytes, long modifiedMillis, long nowMillis) {
    return follows
        && event.origin() == Origin.LOG
        && event.offset() < historyBytes
        && nowMillis - modifiedMillis > LONG_STILL_MILLIS;
  }

  public boolean covers(Observation event, long historyBytes, long nowMillis) {
    return event.origin() == Origin.LOG
        && (always
            || (older != null
                && event.offset() < historyBytes
                && event.timeMillis() < nowMillis - older.toMillis()));
  }
}
