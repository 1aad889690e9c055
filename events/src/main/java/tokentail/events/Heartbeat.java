package tokentail.events;

import java.util.List;
import java.util.Map;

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
 * @param partitions the time up to which each of the agent's partitions of a source topic has been
 *     read, whether or not its shippers have sent anything. It is 0 while that is not known.
 * @param copy whether this one only accompanies a source topic's events, in another partition of
 *     the events topic than the host's own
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
    List<PathStatus> paths,
    Map<String, Long> partitions,
    boolean copy)
    implements Event {

  /** The same heartbeat as a {@link #copy}, which needs no paths. */
  public Heartbeat asCopy() {
    return new Heartbeat(
        host,
        timeMillis,
        readThroughMillis,
        lagBytes,
        lostBytes,
        gaps,
        stopping,
        behind,
        List.of(),
        partitions,
        true);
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
