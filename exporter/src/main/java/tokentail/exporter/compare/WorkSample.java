package tokentail.exporter.compare;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.Work;

/** The windows of one measure: all of them, or a fair sample once there are too many. */
final class WorkSample {
  private static final int MOST = 2000;

  /** A window's work, and the model that did it. */
  record Entry(Work work, @Nullable String model) {
    double logSpeed() {
      return Math.log(work.tokensPerSecond(work.speed()));
    }
  }

  private final ArrayList<Entry> entries = new ArrayList<>();

  /** Seeded, so that the same logs always give the same answer. */
  private final SplittableRandom random = new SplittableRandom(0);

  private long seen;
  private int most = MOST;

  void add(Entry entry) {
    long slot = random.nextLong(++seen);
    if (entries.size() < most) {
      entries.add(entry);
    } else if (slot < most) {
      entries.set((int) slot, entry);
    }
  }

  /** Drops entries at random, so that the sample stays fair. */
  void keepAtMost(int count) {
    most = Math.min(most, count);
    while (entries.size() > most) {
      Collections.swap(entries, random.nextInt(entries.size()), entries.size() - 1);
      entries.remove(entries.size() - 1);
    }
    entries.trimToSize();
  }

  List<Entry> entries() {
    return entries;
  }
}
