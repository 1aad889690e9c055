package tokentail.exporter.fleet;

import tokentail.events.Heartbeat;

/**
 * The time of a server whose lines come through a source topic. It belongs to the server and not to
 * its host, so it holds when another agent takes over the partition.
 */
final class PartitionClock {
  /** A node's time runs on with each of its lines, so this long a halt means that none has come. */
  private static final long HALT_MILLIS = 15_000;

  /** How far the server's own lines have come. It stands still while its node sends nothing. */
  private long millis;

  /**
   * How far the partition has been read, and how far it had been when {@link #millis} last moved.
   */
  private long partitionMillis;

  private long movedAtPartitionMillis;

  /** When the partition was last read further, on the exporter's clock. */
  private long readAtOwnMillis;

  /** Whether its agent has given the partition up, and no other has been heard to read it. */
  private boolean released;

  static PartitionClock at(long millis, long ownMillis) {
    PartitionClock clock = new PartitionClock();
    clock.millis = millis;
    clock.readAtOwnMillis = ownMillis;
    return clock;
  }

  /** Takes what a heartbeat says of the server, and of its partition. */
  void advance(long serverMillis, long readMillis, Heartbeat beat, long ownMillis) {
    released = false;
    if (readMillis > partitionMillis) {
      readAtOwnMillis = ownMillis;
    }
    partitionMillis = Host.advanced(partitionMillis, readMillis, beat);
    long next = Host.advanced(millis, Math.min(serverMillis, readMillis), beat);
    if (next != millis || movedAtPartitionMillis == 0) {
      movedAtPartitionMillis = partitionMillis;
    }
    millis = next;
  }

  long millis() {
    return millis;
  }

  /** If the node's lines have stopped coming, the time up to which none has. Otherwise 0. */
  long silentThroughMillis() {
    return partitionMillis - movedAtPartitionMillis >= HALT_MILLIS ? partitionMillis : 0;
  }

  long readAtOwnMillis() {
    return readAtOwnMillis;
  }

  void ownClockStepped(long step) {
    readAtOwnMillis += step;
  }

  void setReleased(boolean released) {
    this.released = released;
  }

  boolean isReleased() {
    return released;
  }
}
