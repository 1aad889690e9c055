package tokentail.exporter.detect;

/**
 * The time by the stamps of one kind of line. Each kind has its own, since they can be hours apart
 * in one log: if the time zone is set wrongly, vLLM's statistics are off while its access lines,
 * which have no stamp, are not.
 */
final class StampClock {
  private long stampMillis;
  private long readAtMillis;

  void set(long stampMillis, long readAtMillis) {
    this.stampMillis = stampMillis;
    this.readAtMillis = readAtMillis;
  }

  /** The last stamp, plus the time for which the agent has since read no such line. */
  long now(long hostMillis) {
    return stampMillis + Math.max(0, hostMillis - readAtMillis);
  }
}
