package tokentail.ingest.source;

import io.micrometer.core.instrument.Clock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.ClockSteps;

/**
 * The system's time without its steps. A server's quiet is the difference of two of a source's
 * times, so a step of an hour between them would look like an hour's stall. After a step, this
 * clock runs 5% fast or slow until it agrees with the system's again.
 */
public final class SteadyClock implements Clock {
  private static final Logger LOG = LoggerFactory.getLogger(SteadyClock.class);
  private static final long NANOS_TO_MAKE_UP_A_MILLI = 20_000_000;

  private final Clock system;
  private final ClockSteps steps;
  private long owedMillis;
  private long owedAtNanos;

  public SteadyClock(Clock system) {
    this.system = system;
    steps = new ClockSteps(system::wallTime, system::monotonicTime);
  }

  /** The clock to compare with files' times and lines' stamps. */
  public Clock system() {
    return system;
  }

  @Override
  public synchronized long wallTime() {
    long step = steps.look();
    if (step != 0) {
      LOG.warn(
          "This machine's clock was set {}. The step does not count as any server's quiet",
          ClockSteps.inWords(step, "forward", "back"));
      owedMillis = stillOwed() + step;
      owedAtNanos = system.monotonicTime();
    }
    return steps.wallMillis() - stillOwed();
  }

  /** A recent time of the system's clock, on this one. */
  public synchronized long fromSystem(long millis) {
    return millis - stillOwed();
  }

  private long stillOwed() {
    if (owedMillis == 0) {
      return 0;
    }
    long madeUp = (system.monotonicTime() - owedAtNanos) / NANOS_TO_MAKE_UP_A_MILLI;
    return Long.signum(owedMillis) * Math.max(0, Math.abs(owedMillis) - madeUp);
  }

  @Override
  public long monotonicTime() {
    return system.monotonicTime();
  }
}
