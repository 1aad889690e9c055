package tokentail.exporter.detect;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Judges each window of one worker against the worker's own memory, and learns from the healthy
 * ones.
 */
final class SpeedWatch {
  /** A speed that has lasted this long is the new normal. */
  private static final long YOUNG_MILLIS = Duration.ofDays(1).toMillis();

  /** A worker that keeps beating its memory by this much has been made faster. */
  private static final double FASTER = 1.15;

  private static final int WINDOWS_TO_BE_FASTER = 15;

  /** After so many low windows, more demand is no excuse: clients retry when a server is slow. */
  private static final int WINDOWS_TO_SUSPECT = 3;

  private SpeedMemory memory = new SpeedMemory();
  private final Drift drift = new Drift();
  private final Streak slow = new Streak();
  @JsonUnwrapped private final Shortfall shortfall = new Shortfall();

  /** The last healthy window, unless demand has risen since. */
  private @Nullable Stretch usual;

  private @Nullable Long faultSinceMillis;
  private int fasterWindows;

  private Verdicts.@Nullable Speed latest;

  SpeedMemory memory() {
    return memory;
  }

  void recall(SpeedMemory learnt) {
    memory = learnt;
  }

  @Nullable Stretch usual() {
    return usual;
  }

  /** Whether the last window fell short, so that a slowdown is suspected or found. */
  boolean fallsShort() {
    return shortfall.size() > 0 || slow.finding() != null;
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

  void judge(Stretch stretch, @Nullable String worker, Objective objective) {
    Work work = stretch.work();
    if (faultSinceMillis != null && work.endMillis() - faultSinceMillis > YOUNG_MILLIS) {
      faultSinceMillis = null;
      memory.forget();
      restart();
    }
    Work excused = work.withAtMostRunning(runningThatDemandExplains(stretch));
    Expectation remembered = memory.expected(excused);
    latest = null;
    if (remembered == null) {
      if (!fallsShort()) {
        memory.learnIfNew(work);
      }
      return;
    }
    Expectation expected = remembered.times(drift.level());
    if (expected.isSure()) {
      latest =
          new Verdicts.Speed(
              worker,
              work.measure() == Work.Measure.PROMPTS
                  ? null
                  : work.tokensPerSecond(expected.speed()),
              work.speed() / expected.speed());
    }
    Residual residual = new Residual(stretch, expected, excused.running() < work.running());
    shortfall.weigh(residual, usual, Shortfall.Yardstick.OWN, objective, slow).forEach(this::learn);
    if (slow.finding() != null) {
      drift.decay().reset();
    }
    if (slow.finding() != null || drift.decay().finding() != null) {
      faultSinceMillis = requireNonNullElse(faultSinceMillis, work.endMillis());
    } else if (shortfall.size() == 0 && drift.isSteady()) {
      faultSinceMillis = null;
    }
  }

  /** Requests that have only piled up are an effect of a slowdown, and no excuse for it. */
  private double runningThatDemandExplains(Stretch now) {
    Stretch before = usual;
    if (before == null
        || now.work().measure() != Work.Measure.STEPS
        || !now.traffic().hasMoreRunningThan(before.traffic())) {
      return Double.POSITIVE_INFINITY;
    }
    boolean suspect = slow.finding() != null || shortfall.size() >= WINDOWS_TO_SUSPECT;
    if (suspect
        ? !now.traffic().hasHigherTotalThan(before.traffic())
        : now.hasPiledUpSince(before)) {
      return before.running();
    }
    usual = suspect ? before : null;
    return Double.POSITIVE_INFINITY;
  }

  private void learn(Residual healthy) {
    Work work = healthy.stretch().work();
    if (slow.finding() != null) {
      memory.learnIfNew(work);
      return;
    }
    usual = healthy.stretch();
    drift.add(healthy.stretch(), healthy.expected().times(1 / drift.level()));
    fasterWindows = healthy.gap() < -Math.log(FASTER) ? fasterWindows + 1 : 0;
    if (!drift.isSteady()) {
      // If the worker is slowly decaying when it meets a new load, we remember the speed that it
      // would have had without the decay.
      memory.learnIfNew(work.fasterBy(1 / drift.level()));
    } else {
      memory.learn(work, fasterWindows >= WINDOWS_TO_BE_FASTER);
    }
  }

  /** A window that does not tell the speed changes no verdict. */
  void cannotTell() {
    latest = null;
  }

  /**
   * The worker has had no work for a while, so it is not slow at present. A decay is still there.
   */
  void pause() {
    latest = null;
    usual = null;
    slow.reset();
    shortfall.reset();
  }

  /** A new process is held to the speed of the old one, so that a bad rollout shows. */
  void restart() {
    pause();
    drift.restart();
    fasterWindows = 0;
  }
}
