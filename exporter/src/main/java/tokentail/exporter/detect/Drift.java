package tokentail.exporter.detect;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;

/**
 * How far a worker's speed and accept length have slid. The expected speed follows a slow slide, so
 * that the slide is reported as a decay and only a sudden fall as a slowdown.
 */
final class Drift {
  /** The time constant of the averages here, in busy seconds. */
  private static final double SECONDS = 1200;

  /** Healthy servers stay within a tenth. */
  private static final double STEADY = 0.9;

  private static final double DECAYED = 0.8;

  /** The accept length depends on what is asked, so it is allowed to wander further. */
  private static final double ACCEPT_LENGTH_DECAYED = 0.7;

  private static final double SECONDS_TO_DECIDE = 600;

  /** The share of the remembered speed that the worker has lately reached. At most 1. */
  private double level = 1;

  private double acceptLength;
  private double bestAcceptLength;
  private int windows;

  /** Whether the mean accept length has covered its whole span. */
  private boolean settled;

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

  /** Notes a window that was not slow, with what the memory expects of it. */
  void add(Stretch stretch, Expectation remembered) {
    Work work = stretch.work();
    int span = (int) Math.ceil(SECONDS / stretch.seconds());
    int toDecide = (int) Math.ceil(SECONDS_TO_DECIDE / stretch.seconds());
    if (remembered.isSure()) {
      // A window counts as only a little faster than expected, however fast it was, since it may
      // just have had easy work.
      level =
          Math.min(
              1, level + (Math.min(work.speed() / remembered.speed(), 1 / STEADY) - level) / span);
    }
    if (work.measure() == Work.Measure.STEPS) {
      windows = Math.min(span, windows + 1);
      acceptLength += (work.acceptLength() - acceptLength) / windows;
      bestAcceptLength =
          windows < span && !settled ? acceptLength : Math.max(bestAcceptLength, acceptLength);
      settled |= windows == span;
    }
    if (lastSteady == null || (isSteady() && acceptLength >= STEADY * bestAcceptLength)) {
      lastSteady = stretch.first();
    }
    if (level < DECAYED) {
      decay.sign(
          lastSteady, work.endMillis(), toDecide, onset -> speedFinding(work, remembered, onset));
    } else if (acceptLength < ACCEPT_LENGTH_DECAYED * bestAcceptLength) {
      decay.sign(lastSteady, work.endMillis(), toDecide, this::acceptLengthFinding);
    } else {
      decay.noSign(toDecide);
    }
  }

  /** A restart cures most decays, and may change the speculation's settings. */
  void restart() {
    level = 1;
    acceptLength = 0;
    bestAcceptLength = 0;
    windows = 0;
    settled = false;
    lastSteady = null;
    decay.reset();
  }

  private Finding speedFinding(Work work, Expectation remembered, Place onset) {
    double usual = work.tokensPerSecond(remembered.sustained());
    Finding plain =
        Finding.ofSpeed(
            work.measure(),
            level * usual,
            usual,
            onset,
            remembered.seen()
                ? "was usual for this load"
                : "follows from its earlier speed at other loads");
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
