package tokentail.ingest.source;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.micrometer.core.instrument.Clock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SteadyClockTest implements Clock {
  private static final long START = 1_772_409_600_000L;

  private long elapsed;
  private long stepped;

  @Override
  public long wallTime() {
    return START + elapsed + stepped;
  }

  @Override
  public long monotonicTime() {
    return elapsed * 1_000_000;
  }

  @ParameterizedTest
  @ValueSource(longs = {7_200_000, -7_200_000})
  void spreadsAStepUntilItAgreesAgain(long step) {
    SteadyClock steady = new SteadyClock(this);
    elapsed = 1000;
    stepped = step;
    assertEquals(START + 1000, steady.wallTime());
    elapsed += 20_000;
    assertEquals(START + 21_000 + 1000L * Long.signum(step), steady.wallTime());
    elapsed += 21 * Math.abs(step);
    assertEquals(wallTime(), steady.wallTime());
  }
}
