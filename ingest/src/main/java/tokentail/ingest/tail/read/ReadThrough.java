package tokentail.ingest.tail.read;

import org.jspecify.annotations.Nullable;
import tokentail.ingest.tail.identify.TrackedGeneration;

/**
 * The time before which every line of one log has been parsed. The exporter measures a server's
 * silence against it. If it ran ahead of unread lines, a busy server would look stalled.
 */
public final class ReadThrough {
  /**
   * The live file had this size at this time. A busy log may have grown again whenever we get to
   * its end, but once we have read past this size, all lines from before this time are parsed.
   */
  private record Milestone(TrackedGeneration generation, long size, long atMillis) {}

  private long millis;
  private boolean reachedOnce;
  private @Nullable Milestone milestone;

  public ReadThrough(long millis) {
    this.millis = millis;
  }

  public long millis() {
    return millis;
  }

  /** Whether reading has got as far as the log's end, or a place where it once ended. */
  public boolean reachedOnce() {
    return reachedOnce;
  }

  public void sawNothingNew(long atMillis) {
    millis = atMillis;
  }

  public void sawGrowth(TrackedGeneration live, long size, long atMillis) {
    if (milestone == null) {
      milestone = new Milestone(live, size, atMillis);
    }
  }

  /**
   * Call it after a survey, which may have found an older file that is unread. Passing the
   * milestone in the live file would then not mean that all earlier lines are parsed.
   */
  public void dropMilestone() {
    milestone = null;
  }

  public void readSome() {
    if (milestone != null && milestone.generation().offset() >= milestone.size()) {
      readAll(milestone.atMillis());
    }
  }

  public void readAll(long asOfMillis) {
    millis = asOfMillis;
    reachedOnce = true;
    milestone = null;
  }
}
