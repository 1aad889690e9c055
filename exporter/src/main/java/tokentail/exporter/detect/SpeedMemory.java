package tokentail.exporter.detect;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Healthy work that one worker has done, at as many different loads as it has seen. */
final class SpeedMemory {
  private static final int MOST = 32;

  /**
   * The expected speed is the median of this many earlier windows, so that one odd window cannot
   * move it.
   */
  private static final int ENOUGH = 3;

  private static final int NEAREST = 5;

  /** Work is alike within this {@link Work#distanceTo distance}. */
  private static final double ALIKE = 0.5;

  private static final int MOST_ALIKE = 8;

  /** A well-known load is learnt again this seldom, so that its eight windows span a day. */
  private static final long REFRESH_MILLIS = Duration.ofHours(3).toMillis();

  private static final long OLDEST_MILLIS = Duration.ofDays(7).toMillis();

  /** Oldest first. */
  private final List<Work> known = new ArrayList<>();

  /** The speed to expect for the work: the median of what the most similar earlier work implies. */
  @Nullable Double expected(Work work) {
    record Neighbour(double distance, Work work) {}
    double[] speeds =
        known.stream()
            .filter(earlier -> earlier.measure() == work.measure())
            .map(earlier -> new Neighbour(earlier.distanceTo(work), earlier))
            .sorted(Comparator.comparingDouble(Neighbour::distance))
            .limit(NEAREST)
            .mapToDouble(neighbour -> neighbour.work().speedFor(work))
            .sorted()
            .toArray();
    return speeds.length < ENOUGH
        ? null
        : (speeds[(speeds.length - 1) / 2] + speeds[speeds.length / 2]) / 2;
  }

  /** Learns work at a load that is not yet well known, and says whether it was such. */
  boolean learnIfNew(Work work) {
    if (alike(work).size() >= MOST_ALIKE) {
      return false;
    }
    known.removeIf(earlier -> work.endMillis() - earlier.endMillis() > OLDEST_MILLIS);
    known.add(work);
    if (known.size() > MOST) {
      known.remove(mostCommon());
    }
    return true;
  }

  /** The index of the oldest work among those with the most others like them. */
  private int mostCommon() {
    int[] alike = new int[known.size()];
    int most = 0;
    for (int i = 0; i < alike.length; i++) {
      for (int j = i + 1; j < alike.length; j++) {
        if (areAlike(known.get(i), known.get(j))) {
          alike[i]++;
          alike[j]++;
        }
      }
      most = alike[i] > alike[most] ? i : most;
    }
    return most;
  }

  private static boolean areAlike(Work earlier, Work work) {
    return earlier.measure() == work.measure() && earlier.distanceTo(work) < ALIKE;
  }

  /** Puts work at a well-known load in the place of the oldest like it, if that is due. */
  void refresh(Work work, boolean atOnce) {
    List<Work> alike = alike(work);
    if (atOnce
        || Math.abs(work.endMillis() - alike.get(alike.size() - 1).endMillis()) >= REFRESH_MILLIS) {
      known.remove(alike.get(0));
      known.add(work);
    }
  }

  private List<Work> alike(Work work) {
    return known.stream().filter(earlier -> areAlike(earlier, work)).toList();
  }

  boolean isEmpty() {
    return known.isEmpty();
  }

  /** Whether it has seen enough to be the yardstick of a new server. */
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
