package tokentail.exporter.detect;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Healthy work that one worker has done, at as many different loads as it has seen. */
final class SpeedMemory {
  private static final int MOST = 32;

  /** A load is well known once so many windows are like it. */
  private static final int MOST_ALIKE = 4;

  /** A noisier window was one of a changing load, and teaches little. */
  private static final double MOST_NOISE = 0.25;

  /** A well-known load is learnt again this seldom, so that its windows span a day. */
  private static final long REFRESH_MILLIS = Duration.ofHours(6).toMillis();

  private static final long OLDEST_MILLIS = Duration.ofDays(7).toMillis();

  /** Oldest first. */
  private final List<Work> known = new ArrayList<>();

  @Nullable Expectation expected(Work work) {
    return StepCost.expect(known, work);
  }

  /** Learns work, unless its load is well known. */
  void learnIfNew(Work work) {
    if (work.noise() <= MOST_NOISE && alike(work).size() < MOST_ALIKE) {
      add(work);
    }
  }

  /** Learns work. At a well-known load it replaces the oldest like it, and only if that is due. */
  void learn(Work work, boolean dueAtOnce) {
    if (work.noise() > MOST_NOISE) {
      return;
    }
    List<Work> alike = alike(work);
    if (alike.size() < MOST_ALIKE) {
      add(work);
    } else if (dueAtOnce
        || Math.abs(work.endMillis() - alike.get(alike.size() - 1).endMillis()) >= REFRESH_MILLIS) {
      known.remove(alike.get(0));
      known.add(work);
    }
  }

  private void add(Work work) {
    known.removeIf(earlier -> work.endMillis() - earlier.endMillis() > OLDEST_MILLIS);
    known.add(work);
    if (known.size() > MOST) {
      known.remove(mostCommon());
    }
  }

  /** The index of the oldest work among those with the most others near them. */
  private int mostCommon() {
    int[] near = new int[known.size()];
    int most = 0;
    for (int i = 0; i < near.length; i++) {
      for (int j = i + 1; j < near.length; j++) {
        if (StepCost.isWithin(2 * StepCost.ALIKE, known.get(i), known.get(j))) {
          near[i]++;
          near[j]++;
        }
      }
      most = near[i] > near[most] ? i : most;
    }
    return most;
  }

  private List<Work> alike(Work work) {
    List<Work> alike = new ArrayList<>();
    for (Work earlier : known) {
      if (StepCost.isWithin(StepCost.ALIKE, earlier, work)) {
        alike.add(earlier);
      }
    }
    return alike;
  }

  boolean isEmpty() {
    return known.isEmpty();
  }

  /** Whether it has seen enough to be the yardstick of another server. */
  boolean isEstablished() {
    return known.size() >= MOST_ALIKE;
  }

  void forget() {
    known.clear();
  }

  SpeedMemory copy() {
    SpeedMemory copy = new SpeedMemory();
    copy.known.addAll(known);
    return copy;
  }
}
