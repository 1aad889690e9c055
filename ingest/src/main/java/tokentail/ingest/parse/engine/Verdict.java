package tokentail.ingest.parse.engine;

/** What a line turned out to be, least telling first. */
public enum Verdict {
  /** Not this reader's: the next may try. */
  FOREIGN,
  /** This reader's, but of no use. No other may try, since it could quote a prompt. */
  NOISE,
  /** Understood, but only part of a record. */
  PART,
  /** The start of a record, without what a whole one has. */
  MALFORMED,
  /** A whole record, even if it repeats another and gives no event. */
  RECORD;

  /** The more telling of the two. */
  public Verdict or(Verdict other) {
    return other.compareTo(this) > 0 ? other : this;
  }

  /** This verdict on a line that is known to be the reader's own. */
  Verdict orNoise() {
    return this == FOREIGN ? NOISE : this;
  }
}
