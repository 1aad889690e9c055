package tokentail.exporter.detect;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Pools the windows in which a worker has fallen short, until they prove a slowdown or fail to. One
 * window is too noisy to tell, and its expectation may be in doubt.
 */
final class Shortfall {
  /** What the speed is held against. */
  enum Yardstick {
    /** A burst of long prompts, or the restart of a neighbour, is over sooner. */
    OWN(
        90,
        "is usual for this load",
        "follows from its speed at other loads",
        "was usual before requests piled up"),
    /** These take longer, so that a worker which falls below its own speed is called slow first. */
    PEERS(
        180,
        "is what its peers reach on like work",
        "follows from its peers' speed at other loads",
        "is what its peers reach on like traffic"),
    PREDECESSOR(
        180,
        "is what the servers before it reached on like work",
        "follows from the speed of the servers before it at other loads",
        "is what the servers before it reached on like traffic");

    private final double leastSeconds;
    private final String seen;
    private final String unseen;
    private final String piledUp;

    Yardstick(double leastSeconds, String seen, String unseen, String piledUp) {
      this.leastSeconds = leastSeconds;
      this.seen = seen;
      this.unseen = unseen;
      this.piledUp = piledUp;
    }
  }

  /**
   * Shares of the gap that is a slowdown. A window whose gap is past LOW is low, unless doubt
   * explains it. One that is past only CLOSE is too close to call, and one such window breaks no
   * run of low ones.
   */
  private static final double LOW = 0.7;

  private static final double CLOSE = 0.1;

  /** The pooled gap, less so many standard errors, must still be this share of a slowdown's. */
  private static final double ERRORS = 1.5;

  private static final double PROVEN = 0.72;

  /**
   * The verdict rests on the best lines. But the mean speed, which is what clients get, must have
   * fallen too, by this share of a slowdown's gap.
   */
  private static final double FELT = 0.25;

  /**
   * A gap counts for at most this much more than a slowdown's, so that one frozen window proves
   * nothing.
   */
  private static final double MOST_EXCESS = 0.65;

  /** Added to each window's error, so that no single one outweighs the rest. */
  private static final double LEAST_ERROR = 0.2;

  private static final int LEAST_WINDOWS = 3;
  private static final double SECONDS_TO_END = 100;

  private final List<Residual> held = new ArrayList<>(0);
  private boolean forgiven;

  /** How many windows are held. */
  int size() {
    return held.size();
  }

  /**
   * Weighs one more window, and tells the streak. Returns the windows that have proved to be no
   * slowdown, oldest first. {@code before} is the worker's last healthy window, if it has had one.
   */
  List<Residual> weigh(
      Residual residual,
      @Nullable Stretch before,
      Yardstick yardstick,
      Objective objective,
      Streak streak) {
    double limit = -Math.log(objective.slowRatio());
    boolean low = residual.gap() > Math.max(LOW * limit, residual.expected().doubt());
    Stretch stretch = residual.stretch();
    long endMillis = stretch.work().endMillis();
    if (streak.finding() != null) {
      if (low) {
        streak.prolong(endMillis);
      } else {
        streak.noSign((int) Math.ceil(SECONDS_TO_END / stretch.seconds()));
      }
      return residual.gap() < 0 ? List.of(residual) : List.of();
    }
    boolean close = !low && !held.isEmpty() && !forgiven && residual.gap() > CLOSE * limit;
    forgiven = close;
    held.add(residual);
    double seconds = held.stream().mapToDouble(each -> each.stretch().seconds()).sum();

    if (seconds >= yardstick.leastSeconds
        && held.size() >= LEAST_WINDOWS
        && low
        && goesOn(limit)
        && isProven(limit)
        && meanSpeeds().gap() > FELT * limit) {
      streak.sign(
          held.get(0).stretch().first(),
          endMillis,
          1,
          onset ->
              Coincidences.addTo(
                  finding(onset, yardstick),
                  before,
                  held.stream().map(Residual::stretch).toList()));
      reset();
    } else if ((!low && !close)
        || (seconds >= 2 * yardstick.leastSeconds && held.size() >= LEAST_WINDOWS)) {
      List<Residual> cleared = List.copyOf(held);
      reset();
      return cleared;
    }
    return List.of();
  }

  /** Nobody need be paged for a slowdown that is easing, or whose last requests are finishing. */
  private boolean goesOn(double limit) {
    Residual last = held.get(held.size() - 1);
    return last.gap() > limit
        && !last.stretch().traffic().drains(held.get(held.size() - 2).stretch().traffic());
  }

  /** Noise averages out over the windows. Doubt does not, since they all lean on one memory. */
  private boolean isProven(double limit) {
    double weights = 0;
    double gap = 0;
    double doubt = 0;
    double noise = 0;
    for (Residual each : held) {
      double ownDoubt = each.expected().doubt();
      double ownNoise = StepCost.noise(each.stretch().work());
      double weight = 1 / (ownDoubt * ownDoubt + ownNoise * ownNoise + LEAST_ERROR * LEAST_ERROR);
      weights += weight;
      gap += weight * Math.min(each.gap(), limit + MOST_EXCESS);
      doubt += weight * ownDoubt;
      noise = Math.hypot(noise, weight * ownNoise);
    }
    double error = Math.hypot(doubt, noise) / weights;
    return gap / weights > limit
        && gap / weights - ERRORS * error > PROVEN * limit
        && Expectation.isSure(error);
  }

  /** What a request got on average, and what it would have got at the expected speed. */
  private record MeanSpeeds(double got, double due) {
    double gap() {
      return Math.log(due / got);
    }
  }

  /** The first window is partly from before the onset. */
  private List<Residual> sinceOnset() {
    return held.subList(1, held.size());
  }

  private Work.Measure measure() {
    return held.get(held.size() - 1).stretch().work().measure();
  }

  private MeanSpeeds meanSpeeds() {
    double requestSeconds = 0;
    double got = 0;
    double due = 0;
    for (Residual each : sinceOnset()) {
      Work work = each.stretch().work();
      double weight =
          work.measure() == measure()
              ? each.stretch().seconds() * each.stretch().traffic().running()
              : 0;
      requestSeconds += weight;
      got += weight * work.tokensPerSecond(work.sustained() > 0 ? work.sustained() : work.speed());
      due += weight * work.tokensPerSecond(each.expected().sustained());
    }
    return new MeanSpeeds(got / requestSeconds, due / requestSeconds);
  }

  /** Such as "25 tokens/s a request since 15:45 UTC, where 68 is usual for this load". */
  private Finding finding(Place onset, Yardstick yardstick) {
    List<Residual> windows = sinceOnset();
    MeanSpeeds speeds = meanSpeeds();
    boolean seen =
        2 * windows.stream().filter(each -> each.expected().seen()).count() > windows.size();
    boolean piledUp = 2 * windows.stream().filter(Residual::piledUp).count() > windows.size();
    return Finding.ofSpeed(
        measure(),
        speeds.got(),
        speeds.due(),
        onset,
        !seen ? yardstick.unseen : piledUp ? yardstick.piledUp : yardstick.seen);
  }

  void reset() {
    held.clear();
    forgiven = false;
  }
}
