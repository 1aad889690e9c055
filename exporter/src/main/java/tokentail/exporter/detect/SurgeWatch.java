package tokentail.exporter.detect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;

/**
 * Notices a surge that hurts: ever more requests run at once, and together they get no more tokens.
 * An engine with a high limit on running requests shows no queue then.
 */
final class SurgeWatch {
  private static final double LEAST_SECONDS = 100;
  private static final int LEAST_WINDOWS = 3;
  private static final int WINDOWS_TO_END = 3;

  /** With so many times the requests and the same total, each gets half of its speed or less. */
  private static final double LEAST_GROWTH = 2;

  private final Streak surge = new Streak();

  /** The window before the growth, and the latest. */
  private @Nullable Stretch before;

  private @Nullable Traffic last;
  private @Nullable Place onset;
  private int windows;
  private double seconds;

  Streak streak() {
    return surge;
  }

  /** Takes a window whose speed its load explains. */
  void add(Stretch stretch) {
    Traffic now = stretch.traffic();
    Finding open = surge.finding();
    if (open != null) {
      if (now.running() > open.figures().getOrDefault("running", 0.0) / LEAST_GROWTH) {
        surge.prolong(stretch.work().endMillis());
      } else {
        surge.noSign(WINDOWS_TO_END);
      }
    }
    Stretch base = before;
    boolean grows =
        last != null
            && base != null
            && stretch.work().measure() == Work.Measure.STEPS
            && now.hasMoreRunningThan(last)
            && !now.hasHigherTotalThan(base.traffic());
    last = now;
    if (!grows) {
      before = stretch;
      onset = null;
      windows = 0;
      seconds = 0;
      return;
    }
    onset = requireNonNullElse(onset, stretch.first());
    windows++;
    seconds += now.seconds();
    if (windows >= LEAST_WINDOWS
        && seconds >= LEAST_SECONDS
        && now.running() >= LEAST_GROWTH * requireNonNull(base).traffic().running()) {
      surge.sign(
          onset,
          stretch.work().endMillis(),
          1,
          first ->
              Coincidences.addTo(finding(base.traffic(), stretch, first), base, List.of(stretch)));
    }
  }

  private static Finding finding(Traffic before, Stretch now, Place onset) {
    double running = now.traffic().running();
    double speed = now.work().tokensPerSecond(now.traffic().total() / running);
    double speedBefore = now.work().tokensPerSecond(before.total() / before.running());
    return new Finding(
        onset,
        "Running requests have grown from %s to %s since %s with no more throughput, so each gets %s tokens/s in place of %s"
            .formatted(
                Words.amount(before.running()),
                Words.amount(running),
                Words.time(onset.timeMillis()),
                Words.amount(speed),
                Words.amount(speedBefore)),
        Map.of("running", running, "running_before", before.running(), "speed_tps", speed));
  }

  void reset() {
    surge.reset();
    before = null;
    last = null;
  }
}
