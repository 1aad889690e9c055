package tokentail.events;

/**
 * A following agent's sign of life.
 *
 * @param readThroughMillis every line written before this time precedes the heartbeat on the topic
 * @param lostBytes bytes known to have vanished unread, over all of the agent's runs
 * @param gaps files that were truncated or removed with no copy, whether or not bytes were lost
 * @param behind how far each server has been read, if some are further than {@code
 *     readThroughMillis}
 */
public record Heartbeat(
    String host,
    long timeMillis,
    long readThroughMillis,
    long lagBytes,
    long lostBytes,
    long gaps,
    boolean stopping,
    Behind behind)
    implements Event {
  /** A heartbeat that names no server as behind. */
  public Heartbeat(
      String host,
      long timeMillis,
      long readThroughMillis,
      long lagBytes,
      long lostBytes,
      long gaps,
      boolean stopping) {
    this(host, timeMillis, readThroughMillis, lagBytes, lostBytes, gaps, stopping, Behind.NONE);
  }

  @Override
  public EventType type() {
    return EventType.HEARTBEAT;
  }

  @Override
  public long observedAtMillis() {
    return timeMillis;
  }
}
