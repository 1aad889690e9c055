package tokentail.events;

import java.util.List;

/**
 * A following agent's sign of life.
 *
 * @param readThroughMillis every line written before this time precedes the heartbeat on the topic
 * @param lostBytes bytes known to have vanished unread, over all of the agent's runs
 * @param gaps files that were truncated or removed with no copy, whether or not bytes were lost
 * @param behind how far each server has been read, if some are further than {@code
 *     readThroughMillis}
 * @param paths what has come of the paths that the agent follows. Most heartbeats have none, and
 *     then the last that were sent still hold.
 */
public record Heartbeat(
    String host,
    long timeMillis,
    long readThroughMillis,
    long lagBytes,
    long lostBytes,
    long gaps,
    boolean stopping,
    Behind behind,
    List<PathStatus> paths)
    implements Event {
  /** A heartbeat with no news of paths. */
  public Heartbeat(
      String host,
      long timeMillis,
      long readThroughMillis,
      long lagBytes,
      long lostBytes,
      long gaps,
      boolean stopping,
      Behind behind) {
    this(
        host,
        timeMillis,
        readThroughMillis,
        lagBytes,
        lostBytes,
        gaps,
        stopping,
        behind,
        List.of());
  }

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
