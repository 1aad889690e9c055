package tokentail.exporter.detect;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Judges one worker by other servers' memories, for a worker that has been slow from its start and
 * so has learnt a slow speed itself.
 */
final class PeerWatch {
  /** With only one peer, a gap in speed does not show which of the two is abnormal. */
  private static final int LEAST_PEERS = 2;

  private static final int MOST_UNJUDGED = 10;

  /**
   * Once a new server has matched its predecessor in so many windows, it is no longer compared with
   * it.
   */
  private static final int PROBATION_WINDOWS = 40;

  /** A new server replaces one that stops within this time of its first work. */
  private static final long REPLACEMENT_MILLIS = Duration.ofMinutes(30).toMillis();

  /** A lower speed is the model's new normal, this long after its last faster server worked. */
  private static final long YOUNG_MILLIS = Duration.ofDays(1).toMillis();

  /**
   * Kept so that they can be judged once there are peers, as when logs are read one after another.
   */
  private final List<Stretch> unjudged = new ArrayList<>(0);

  private final Streak slowerThanPeers = new Streak();
  private final Shortfall belowPeers = new Shortfall();
  private final Streak slowRollout = new Streak();
  private final Shortfall belowPredecessor = new Shortfall();

  /** While the server is new: the speeds learnt by a server of its group that ran before it. */
  private @Nullable SpeedMemory predecessor;

  private @Nullable Stretch predecessorsUsual;
  private String predecessorsVersion = "";
  private int probation;

  /** On the exporter's clock. */
  private long bornMillis;

  /** Whether it has another version than its predecessor, or has taken another server's place. */
  private boolean replaces;

  /** By the stamps. */
  private long fasterPeerSeenMillis;

  /** One fault is one incident, so a slow rollout is not also this. */
  List<Streak> slowerThanPeers() {
    return slowRollout.finding() == null && (!replaces || belowPredecessor.size() == 0)
        ? List.of(slowerThanPeers)
        : List.of();
  }

  Streak slowRollout() {
    return slowRollout;
  }

  @Nullable Standard inherited() {
    return predecessor == null
        ? null
        : new Standard(predecessor, predecessorsUsual, predecessorsVersion);
  }

  /** Call it with a new worker's first window. */
  void choosePredecessor(Stretch first, List<Peers.Peer> others, long nowMillis) {
    record Rated(Standard standard, @Nullable Expectation expected) {}
    List<Standard> able =
        others.stream()
            .map(Peers.Peer::legacy)
            .filter(standard -> standard.memory().isEstablished())
            .map(standard -> new Rated(standard, standard.memory().expected(first.work())))
            .filter(rated -> rated.expected() != null)
            .sorted(Comparator.comparingDouble(rated -> requireNonNull(rated.expected()).speed()))
            .map(Rated::standard)
            .toList();
    if (!able.isEmpty()) {
      Standard chosen = lowerMedian(able);
      predecessor = chosen.memory().copy();
      predecessorsUsual = chosen.usual();
      predecessorsVersion = chosen.version();
      probation = PROBATION_WINDOWS;
      bornMillis = nowMillis;
      fasterPeerSeenMillis = first.work().endMillis();
    }
  }

  void add(
      Stretch stretch,
      Subject subject,
      List<Peers.Peer> others,
      long nowMillis,
      Objective objective) {
    if (unjudged.size() == MOST_UNJUDGED) {
      unjudged.remove(0);
      slowerThanPeers.reset();
      belowPeers.reset();
    }
    unjudged.add(stretch);
    compareWithPeers(others, nowMillis, objective);
    Standard before = inherited();
    if (before != null) {
      replaces |= isNewVersion(subject.version()) || others.stream().anyMatch(this::madeWay);
      compareWithPredecessor(before, stretch, atWork(others, nowMillis), objective);
    }
  }

  private boolean isNewVersion(String version) {
    return !version.isEmpty()
        && !predecessorsVersion.isEmpty()
        && !version.equals(predecessorsVersion);
  }

  private boolean madeWay(Peers.Peer other) {
    return other.retired() && Math.abs(other.postedAtMillis() - bornMillis) <= REPLACEMENT_MILLIS;
  }

  boolean awaitsPeers() {
    return !unjudged.isEmpty();
  }

  void compareWithPeers(List<Peers.Peer> others, long nowMillis, Objective objective) {
    List<Standard> peers = others.size() < LEAST_PEERS ? List.of() : atWork(others, nowMillis);
    if (peers.size() < LEAST_PEERS) {
      return;
    }
    for (Stretch stretch : unjudged) {
      List<Residual> residuals = measure(peers, stretch);
      if (residuals.size() >= LEAST_PEERS) {
        belowPeers.weigh(
            lowerMedian(residuals), null, Shortfall.Yardstick.PEERS, objective, slowerThanPeers);
      }
    }
    unjudged.clear();
  }

  private void compareWithPredecessor(
      Standard before, Stretch stretch, List<Standard> peers, Objective objective) {
    long nowMillis = stretch.work().endMillis();
    Residual residual = before.measure(stretch);
    double slowGap = -Math.log(objective.slowRatio());
    boolean fasterPeer =
        residual != null
            && residual.gap() > slowGap
            && measure(peers, stretch).stream().anyMatch(peer -> peer.gap() > slowGap);
    fasterPeerSeenMillis =
        fasterPeer || fasterPeerSeenMillis == 0 ? nowMillis : fasterPeerSeenMillis;
    if (fasterPeer && !replaces) {
      // It is only one slow replica beside faster ones.
      slowRollout.reset();
      belowPredecessor.reset();
    } else if (residual != null) {
      probation -=
          belowPredecessor
              .weigh(residual, null, Shortfall.Yardstick.PREDECESSOR, objective, slowRollout)
              .size();
    }
    if (probation <= 0 || nowMillis - fasterPeerSeenMillis > YOUNG_MILLIS) {
      predecessor = null;
      predecessorsUsual = null;
      replaces = false;
      slowRollout.reset();
      belowPredecessor.reset();
    }
  }

  void reset() {
    unjudged.clear();
    slowerThanPeers.reset();
    belowPeers.reset();
    slowRollout.reset();
    belowPredecessor.reset();
  }

  private static List<Standard> atWork(List<Peers.Peer> others, long nowMillis) {
    return others.stream()
        .filter(peer -> peer.isAtWork(nowMillis) && peer.own().memory().isEstablished())
        .map(Peers.Peer::own)
        .toList();
  }

  /** The window beside each peer that can tell a speed for it, slowest peer first. */
  private static List<Residual> measure(List<Standard> peers, Stretch stretch) {
    List<Residual> residuals = new ArrayList<>();
    for (Standard peer : peers) {
      Residual residual = peer.measure(stretch);
      if (residual != null) {
        residuals.add(residual);
      }
    }
    residuals.sort(Comparator.comparingDouble(Residual::gap));
    return residuals;
  }

  /** The lower one, so that one fast server does not make two others slow. */
  private static <T> T lowerMedian(List<T> sorted) {
    return sorted.get((sorted.size() - 1) / 2);
  }
}
