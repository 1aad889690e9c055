package tokentail.ingest.source;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How every source of one command is read.
 *
 * @param ignoreOlder the age past which a log of which nothing has been read is passed over
 * @param backfillOlder the age past which a line that was there at the start is marked as history
 * @param keepPositions how long the position of a log that is gone is remembered
 */
public record ReadSettings(
    String host,
    Mode mode,
    @Nullable Duration ignoreOlder,
    @Nullable Duration backfillOlder,
    Duration keepPositions) {
  /** Which command is reading. */
  public enum Mode {
    /** Keep reading, all logs in turn. */
    FOLLOW,
    /** Read each log to its end, as history. */
    ONCE,
    /** Read each file to its end, but no rotated file that was not asked for. */
    PARSE
  }

  public boolean follows() {
    return mode == Mode.FOLLOW;
  }
}
