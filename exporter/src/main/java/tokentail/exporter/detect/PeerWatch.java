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
   * More than {@link SpeedWatch} takes, so that a worker which has slowed down is called that
   * first.
   */
  private static final int WINDOWS = 5;

  private static final int WINDOWS_TO_END = 3;

  /** Of two servers, neither is the odd one. */
  private static final int LEAST_PEERS = 2;

  /** A new server that has kept up for 20 busy minutes is on its own from then on. */
  private static final int PROBATION_WINDOWS = 30;

  private static final long YOUNG_MILLIS = Duration.ofDays(1).toMillis();

  private record Recent(Work work, Place first) {}

  /**
   * Kept so that they can be judged once there are peers, as when logs are read one after another.
   */
  private final List<Recent> unjudged = new ArrayList<>(0);

  private final Streak slowerThanPeers = new Streak();
  private final Streak slowRollout = new Streak();

  /** During its probation, the memory of a server of its group that was there before it. */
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
   * While a faster server is still at work, this one is a slow replica, and the model is not slow.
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
