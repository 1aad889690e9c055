package tokentail.ingest.tail;

/** Where a {@link FollowedLog} stands: what it needs next, and what is yet to be said or stored. */
final class LogState {
  /**
   * What the log needs next.
   *
   * <pre>
   * NEEDS_SURVEY ── surveyed ──► BEHIND ── reachedEnd ──► AT_END
   *                                 ▲───── sawUnread ───────┘
   * </pre>
   *
   * <p>{@link #requireSurvey} leads back to the start from anywhere.
   */
  enum Phase {
    /** It is not known which file contains which generation, so nothing may be read. */
    NEEDS_SURVEY,
    /** There may be bytes to read. */
    BEHIND,
    /** All that was on disk at the last look has been read. */
    AT_END
  }

  /** What the user has been told of the log. */
  enum Announced {
    NOTHING,
    /** That it has no records so far. If some turn up, the user is told again. */
    NO_RECORDS,
    RECORDS
  }

  private Phase phase = Phase.NEEDS_SURVEY;
  private Announced announced = Announced.NOTHING;

  /** 0 unless reading fails. Rotated files may still be read while the live file cannot be. */
  private long failingSinceMillis;

  /** Reading and surveys change the position, and the owner may store it in any phase. */
  private boolean positionChanged;

  boolean is(Phase expected) {
    return phase == expected;
  }

  void requireSurvey() {
    phase = Phase.NEEDS_SURVEY;
  }

  void surveyed() {
    phase = Phase.BEHIND;
    positionChanged = true;
  }

  void sawUnread() {
    if (phase == Phase.AT_END) {
      phase = Phase.BEHIND;
    }
  }

  void reachedEnd() {
    phase = Phase.AT_END;
  }

  boolean isFailing() {
    return failingSinceMillis != 0;
  }

  long failingSinceMillis() {
    return failingSinceMillis;
  }

  void fail(long nowMillis) {
    if (!isFailing()) {
      failingSinceMillis = nowMillis;
    }
  }

  void recover() {
    failingSinceMillis = 0;
  }

  Announced announced() {
    return announced;
  }

  void announce(boolean hasRecords) {
    announced = hasRecords ? Announced.RECORDS : Announced.NO_RECORDS;
  }

  void changePosition() {
    positionChanged = true;
  }

  /** Whether the position has changed since the last call. */
  boolean takePositionChanged() {
    boolean was = positionChanged;
    positionChanged = false;
    return was;
  }
}
