package tokentail.exporter.detect;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges one worker by other servers' memories, for a worker that has been slow from its start and
 * so has learnt a slow speed itself.
 */
final class PeerWatch {
  /**
   * This takes more windows than {@link SpeedWatch} does. So a worker that falls below its own
   * earlier speed is reported as slow, before it can be reported as slower than its peers.
   */
  private static final int WINDOWS = 5;

  private static final int WINDOWS_TO_END = 3;

  /** With only one peer, a gap in speed does not show which of the two is abnormal. */
  private static final int LEAST_PEERS = 2;

  /**
   * Once a new server has matched its predecessor's speed for 20 busy minutes, it is no longer
   * compared with it.
   */
  private static final int PROBATION_WINDOWS = 30;

  private static final long YOUNG_MILLIS = Duration.ofDays(1).toMillis();

  private record Recent(Work work, Place first) {}

  /**
   * Kept so that they can be judged once there are peers, as when logs are read one after another.
   */
  private final List<Recent> unjudged = new ArrayList<>(0);

  private final Streak slowerThanPeers = new Streak();
  private final Streak slowRollout = new Streak();

  /** While the server is new: the speeds learnt by a server of its group that ran before it. */
  private @Nullable SpeedMemory predecessor;

  private int probation;

  Streak slowerThanPeers() {
    return slowerThanPeers;
  }

  Streak slowRollout() {
    return slowRollout;
  }

  /** Call it with a new worker's first window. */
  void choosePredecessor(Work work, List<Peers.Peer> others) {
    List<SpeedMemory> able =
        bySpeed(others.stream().filter(peer -> peer.memory().isEstablished()), work);
    if (!able.isEmpty()) {
      predecessor = able.get((able.size() - 1) / 2).copy();
      probation = PROBATION_WINDOWS;
    }
  }

  void add(Work work, Place first, List<Peers.Peer> others, long nowMillis, Objective objective) {
    if (unjudged.size() == WINDOWS) {
      unjudged.remove(0);
      slowerThanPeers.reset();
    }
    unjudged.add(new Recent(work, first));
    compareWithPeers(others, nowMillis, objective);
    if (predecessor != null) {
      compareWithPredecessor(predecessor, work, first, atWork(others, work, nowMillis), objective);
    }
  }

  boolean awaitsPeers() {
    return !unjudged.isEmpty();
  }

  void compareWithPeers(List<Peers.Peer> others, long nowMillis, Objective objective) {
    while (!unjudged.isEmpty()) {
      Work work = unjudged.get(0).work();
      List<SpeedMemory> peers = atWork(others, work, nowMillis);
      if (peers.size() < LEAST_PEERS) {
        return;
      }
      // The lower median, so that one fast server does not make two others slow.
      double expected = requireNonNull(peers.get((peers.size() - 1) / 2).expected(work));
      Place first = unjudged.remove(0).first();
      if (work.speed() < objective.slowRatio() * expected) {
        slowerThanPeers.sign(
            first,
            work.endMillis(),
            WINDOWS,
            onset -> work.against(expected, onset, "is what its peers reach on like work"));
      } else {
        slowerThanPeers.noSign(WINDOWS_TO_END);
      }
    }
  }

  /**
   * If the faster server is still working, this is one slow replica, not a rollout that has slowed
   * the whole model.
   */
  private void compareWithPredecessor(
      SpeedMemory before, Work work, Place first, List<SpeedMemory> peers, Objective objective) {
    Double expected = before.expected(work);
    double bar = work.speed() / objective.slowRatio();
    if (expected != null
        && expected > bar
        && peers.stream().allMatch(peer -> requireNonNull(peer.expected(work)) <= bar)) {
      slowRollout.sign(
          first,
          work.endMillis(),
          WINDOWS,
          onset ->
              work.against(expected, onset, "is what the servers before it reached on like work"));
    } else {
      slowRollout.noSign(WINDOWS_TO_END);
    }
    Finding finding = slowRollout.finding();
    if (finding == null
        ? --probation <= 0
        : work.endMillis() - finding.onset().timeMillis() > YOUNG_MILLIS) {
      predecessor = null;
      slowRollout.reset();
    }
  }

  void reset() {
    unjudged.clear();
    slowerThanPeers.reset();
    slowRollout.reset();
  }

  private static List<SpeedMemory> atWork(List<Peers.Peer> others, Work work, long nowMillis) {
    return bySpeed(others.stream().filter(peer -> peer.isAtWork(nowMillis)), work);
  }

  /** The memories that can tell a speed for the work, slowest first. */
  private static List<SpeedMemory> bySpeed(Stream<Peers.Peer> peers, Work work) {
    record Rated(SpeedMemory memory, @Nullable Double speed) {}
    return peers
        .map(peer -> new Rated(peer.memory(), peer.memory().expected(work)))
        .filter(rated -> rated.speed() != null)
        .sorted(Comparator.comparingDouble(rated -> requireNonNull(rated.speed())))
        .map(Rated::memory)
        .toList();
  }
}
