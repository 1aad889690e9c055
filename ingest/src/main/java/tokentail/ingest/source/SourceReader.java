package tokentail.ingest.source;

import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import tokentail.events.Behind;
import tokentail.events.PathStatus;

/**
 * An open source. It has no thread: one owner calls it, and no call waits for new lines. Its owner
 * keeps what it was given until that is committed, so it rewinds only when a {@link Lease} ends.
 */
public interface SourceReader extends AutoCloseable {
  /**
   * How far the reader is.
   *
   * @param readThroughMillis every line written before this time has been given; 0 if not yet known
   * @param lagBytes how much there is that has not been read
   * @param lostBytes how much vanished unread during this run
   * @param gaps how often lines were lost, or may have been, during this run
   * @param behind the servers that hold {@code readThroughMillis} back, and how far the others are.
   *     All times, like the events' {@code observedAtMillis}, should come from one {@link
   *     SteadyClock}.
   * @param paths what has come of the paths that the user gave, {@linkplain PathStatus#bounded
   *     bounded}
   * @param partitions by the {@code file} of their events
   */
  record Status(
      long readThroughMillis,
      long lagBytes,
      long lostBytes,
      long gaps,
      Behind behind,
      List<PathStatus> paths,
      Map<String, SharedPartition> partitions) {}

  /** Looks for new logs and lines. It is called a few times a second, even if Kafka is away. */
  void watch();

  /** Gives events to the sink while {@code hasRoom} says so, and returns whether there are more. */
  boolean read(BooleanSupplier hasRoom);

  /** Whether every log that has been found was read to its end at least once. */
  boolean hasCaughtUp();

  Status status();

  /**
   * {@linkplain Behind#selector Selectors} that together match all of this reader's servers, or
   * none if there are no such. With them, its backlog does not stop the time of an agent's other
   * kinds of source.
   */
  default List<String> selectors() {
    return List.of();
  }

  /** The positions that have changed since the last call. They cover every event given so far. */
  Advance takeAdvance();

  @Override
  void close();
}
