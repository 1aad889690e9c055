package tokentail.exporter.detect;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Judges each window of one worker against the worker's own memory, and learns from the healthy
 * ones.
 */
final class SpeedWatch {
  /** Two minutes. A restart of a neighbour or a burst of long prompts is over sooner. */
  private static final int WINDOWS_TO_DECIDE = 3;

  /**
   * A window that is above the threshold by less than this is too close to call. It neither adds to
   * a streak nor breaks it.
   */
  private static final double NEAR_MISS = 0.1;

  /** A speed that has lasted this long is the new normal. */
  private static final long YOUNG_MILLIS = Duration.ofDays(1).toMillis();

  /** A worker that keeps beating its memory by this much has been made faster. */
  private static final double FASTER = 1.15;

  private static final int WINDOWS_TO_BE_FASTER = 10;

  private SpeedMemory memory = new SpeedMemory();
  private final Drift drift = new Drift();
  private final Streak slow = new Streak();
  private @Nullable Long faultSinceMillis;
  private int fasterWindows;
  private boolean forgiven;
  private Verdicts.@Nullable Speed latest;

  SpeedMemory memory() {
    return memory;
  }

  void recall(SpeedMemory learnt) {
    memory = learnt;
  }

  Streak slow() {
    return slow;
  }

  Streak decay() {
    return drift.decay();
  }

  Verdicts.@Nullable Speed latest() {
    return latest;
  }

  void judge(Work work, Place first, @Nullable String worker, Objective objective) {
    if (faultSinceMillis != null && work.endMillis() - faultSinceMillis > YOUNG_MILLIS) {
      faultSinceMillis = null;
      memory.forget();
      restart();
    }
    Double remembered = memory.expected(work);
    if (remembered == null) {
      latest = null;
      if (!slow.hasSigns()) {
        memory.learnIfNew(work);
      }
      return;
    }
    double expected = remembered * drift.level();
    double ratio = work.speed() / expected;
    latest =
        new Verdicts.Speed(
            worker,
            work.measure() == Work.Measure.PROMPTS ? null : work.tokensPerSecond(expected),
            ratio);
    if (ratio < objective.slowRatio()) {
      slow.sign(
          first,
          work.endMillis(),
          WINDOWS_TO_DECIDE,
          onset -> work.against(expected, onset, "is usual for this load"));
      forgiven = false;
    } else if (slow.hasSigns() && !forgiven && ratio < objective.slowRatio() + NEAR_MISS) {
      forgiven = true;
    } else {
      slow.noSign(WINDOWS_TO_DECIDE);
    }
    if (slow.finding() != null) {
      drift.decay().reset();
    } else if (!slow.hasSigns()) {
      drift.add(work, first, remembered);
      learn(work, ratio);
    }
    if (slow.finding() != null || drift.decay().finding() != null) {
      faultSinceMillis = requireNonNullElse(faultSinceMillis, work.endMillis());
    } else if (!slow.hasSigns() && drift.isSteady()) {
      faultSinceMillis = null;
    }
  }

  private void learn(Work work, double ratio) {
    fasterWindows = ratio > FASTER ? fasterWindows + 1 : 0;
    if (!drift.isSteady()) {
      // If the worker is slowly decaying when it meets a new load, we remember the speed that it
      // would have had without the decay.
      memory.learnIfNew(work.withSpeed(work.speed() / drift.level()));
    } else if (!memory.learnIfNew(work)) {
      memory.refresh(work, fasterWindows >= WINDOWS_TO_BE_FASTER);
    }
  }

  /** A window that does not tell the speed breaks a streak, and leaves a finding as it is. */
  void cannotTell() {
    latest = null;
    if (slow.finding() == null) {
      slow.reset();
    }
  }

  /**
   * The worker has had no work for a while, so it is not slow at present. A decay is still there.
   */
  void pause() {
    latest = null;
    if (slow.finding() != null) {
      slow.reset();
    }
  }

  /** A new process is held to the speed of the old one, so that a bad rollout shows. */
  void restart() {
    latest = null;
    slow.reset();
    drift.restart();
    fasterWindows = 0;
  }
}
