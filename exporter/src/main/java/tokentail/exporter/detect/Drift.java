package tokentail.exporter.detect;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;

/**
 * How far a worker's speed and accept length have slid. The expected speed follows a slow slide, so
 * that the slide is reported as a decay and only a sudden fall as a slowdown.
 */
final class Drift {
  /** The averages here have a time constant of so many windows, or 20 busy minutes. */
  private static final int WINDOWS = 30;

  /** Healthy servers stay within a tenth. */
  private static final double STEADY = 0.9;

  private static final double DECAYED = 0.8;

  /** The accept length depends on what is asked, so it is allowed to wander further. */
  private static final double ACCEPT_LENGTH_DECAYED = 0.7;

  private static final int WINDOWS_TO_DECIDE = 15;

  /** The share of the remembered speed that the worker has lately reached. At most 1. */
  private double level = 1;

  private double acceptLength;
  private double bestAcceptLength;
  private int windows;

  /** The last window before the slide. */
  private @Nullable Place lastSteady;

  private final Streak decay = new Streak();

  double level() {
    return level;
  }

  boolean isSteady() {
    return level >= STEADY;
  }

  Streak decay() {
    return decay;
  }

  /** Notes a window that was not slow, with the speed that the memory expects for it. */
  void add(Work work, Place first, double remembered) {
    // A window counts as only a little faster than expected, however fast it was, since it may just
    // have had easy work.
    level =
        Math.min(1, level + (Math.min(work.speed() / remembered, 1 / STEADY) - level) / WINDOWS);
    if (work.measure() == Work.Measure.STEPS) {
      windows = Math.min(WINDOWS, windows + 1);
      acceptLength += (work.acceptLength() - acceptLength) / windows;
      bestAcceptLength =
          windows < WINDOWS ? acceptLength : Math.max(bestAcceptLength, acceptLength);
    }
    if (lastSteady == null || (isSteady() && acceptLength >= STEADY * bestAcceptLength)) {
      lastSteady = first;
    }
    if (level < DECAYED) {
      decay.sign(
          lastSteady,
          work.endMillis(),
          WINDOWS_TO_DECIDE,
          onset -> speedFinding(work, remembered, onset));
    } else if (acceptLength < ACCEPT_LENGTH_DECAYED * bestAcceptLength) {
      decay.sign(lastSteady, work.endMillis(), WINDOWS_TO_DECIDE, this::acceptLengthFinding);
    } else {
      decay.noSign(WINDOWS_TO_DECIDE);
    }
  }

  /** A restart cures most decays, and may change the speculation's settings. */
  void restart() {
    level = 1;
    acceptLength = 0;
    bestAcceptLength = 0;
    windows = 0;
    lastSteady = null;
    decay.reset();
  }

  private Finding speedFinding(Work work, double remembered, Place onset) {
    Finding plain =
        work.withSpeed(level * remembered).against(remembered, onset, "was usual for this load");
    return new Finding(onset, "Speed has been sliding, to " + plain.summary(), plain.figures());
  }

  private Finding acceptLengthFinding(Place onset) {
    return new Finding(
        onset,
        "The speculative accept length has slid from %s to %s since %s"
            .formatted(
                Words.amount(bestAcceptLength),
                Words.amount(acceptLength),
                Words.time(onset.timeMillis())),
        Map.of("accept_length", acceptLength, "best_accept_length", bestAcceptLength));
  }
}
