package tokentail.ingest.tail.read;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.Origin;

/**
 * Which events of a log are marked as history. Those of result files never are.
 *
 * @param always whether all are, as for {@code ingest --once}
 * @param older otherwise, the age past which an event is, if it was there when its file was found
 */
public record Backfill(boolean always, @Nullable Duration older) {
  boolean covers(Observation event, long historyBytes) {
    return event.origin() == Origin.LOG
        && (always
            || (older != null
                && event.offset() < historyBytes
                && event.timeMillis() < event.observedAtMillis() - older.toMillis()));
  }
}
