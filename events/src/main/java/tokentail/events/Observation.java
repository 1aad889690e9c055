package tokentail.events;

import org.jspecify.annotations.Nullable;

/**
 * Something that a server or a benchmark wrote, with where and when it was read.
 *
 * @param stale whether its file had long been still when the agent first saw it
 */
public record Observation(
    Source source,
    long offset,
    Origin origin,
    boolean backfill,
    long observedAtMillis,
    long timeMillis,
    boolean timeEstimated,
    @Nullable String engine,
    @Nullable String model,
    @Nullable String worker,
    Body body,
    boolean stale)
    implements Event {

  /** What an agent has found out by itself at a time, and not read in a line. */
  public static Observation found(
      Source source,
      long offset,
      long nowMillis,
      @Nullable String engine,
      @Nullable String model,
      @Nullable String worker,
      Body body) {
    return new Observation(
        source,
        offset,
        Origin.LOG,
        false,
        nowMillis,
        nowMillis,
        false,
        engine,
        model,
        worker,
        body,
        false);
  }

  @Override
  public String host() {
    return source.host();
  }

  @Override
  public EventType type() {
    return body.type();
  }

  /** The same event, marked as history that live export ignores. */
  public Observation asBackfill() {
    return copy(source, offset, true, stale);
  }

  /** The same event, marked as one that opens no live incident. */
  public Observation asStale() {
    return copy(source, offset, backfill, true);
  }

  /** The same event from another source. */
  public Observation withSource(Source other) {
    return copy(other, offset, backfill, stale);
  }

  public Observation withBody(Body other) {
    return new Observation(
        source,
        offset,
        origin,
        backfill,
        observedAtMillis,
        timeMillis,
        timeEstimated,
        engine,
        model,
        worker,
        other,
        stale);
  }

  public Observation withOffset(long other) {
    return copy(source, other, backfill, stale);
  }

  /** The same event at an estimated time, in place of one that is wrong. */
  public Observation withTime(long millis) {
    return new Observation(
        source,
        offset,
        origin,
        backfill,
        observedAtMillis,
        millis,
        true,
        engine,
        model,
        worker,
        body,
        stale);
  }

  private Observation copy(Source source, long offset, boolean backfill, boolean stale) {
    return new Observation(
        source,
        offset,
        origin,
        backfill,
        observedAtMillis,
        timeMillis,
        timeEstimated,
        engine,
        model,
        worker,
        body,
        stale);
  }
}
