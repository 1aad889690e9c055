package tokentail.ingest.tail;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.tail.find.AgeLimit;
import tokentail.ingest.tail.read.Backfill;

/**
 * What to read and how.
 *
 * @param maxHeldBytes how much of deleted files is kept on disk, by holding them open, until read
 * @param keepPositions how long the position of a file that is gone is remembered
 * @param descriptions sources that are not searched, but have the first say on the files that they
 *     match
 */
public record TailSettings(
    String host,
    List<SourceSpec> sources,
    Mode mode,
    @Nullable Duration ignoreOlder,
    @Nullable Duration backfillOlder,
    int maxFiles,
    long maxHeldBytes,
    Duration keepPositions,
    List<SourceSpec> descriptions) {

  /** Settings in which every source is searched. */
  public TailSettings(
      String host,
      List<SourceSpec> sources,
      Mode mode,
      @Nullable Duration ignoreOlder,
      @Nullable Duration backfillOlder,
      int maxFiles,
      long maxHeldBytes,
      Duration keepPositions) {
    this(
        host,
        sources,
        mode,
        ignoreOlder,
        backfillOlder,
        maxFiles,
        maxHeldBytes,
        keepPositions,
        List.of());
  }

  /** Which command is reading. */
  public enum Mode {
    /** Keep reading, all logs in turn. */
    FOLLOW,
    /** Read each log to its end, as history. */
    ONCE,
    /** Read each file to its end, but no rotated file that was not asked for. */
    PARSE
  }

  boolean follows() {
    return mode == Mode.FOLLOW;
  }

  AgeLimit ageLimit() {
    return new AgeLimit(ignoreOlder);
  }

  public Backfill backfill() {
    return new Backfill(mode == Mode.ONCE, backfillOlder, follows());
  }
}
