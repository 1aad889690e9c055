package tokentail.ingest.publish;

import io.micrometer.core.instrument.Clock;
import java.time.Duration;

/** A clock, and a way to wait on it. A test's sleeper moves the clock and returns at once. */
record Time(Clock clock, Sleeper sleeper) {
  @FunctionalInterface
  interface Sleeper {
    void sleep(Duration duration) throws InterruptedException;
  }

  static Time of(Clock clock) {
    return new Time(clock, duration -> Thread.sleep(duration.toMillis()));
  }

  /** Monotonic, so that setting the system's clock cannot shorten or lengthen a wait. */
  long nanos() {
    return clock.monotonicTime();
  }

  boolean hasPassed(Duration duration, long sinceNanos) {
    return nanos() - sinceNanos >= duration.toNanos();
  }

  void sleep(Duration duration) throws InterruptedException {
    sleeper.sleep(duration);
  }
}
