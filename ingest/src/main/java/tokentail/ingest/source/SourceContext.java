package tokentail.ingest.source;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;

/** What the logs of one source share. */
public record SourceContext(
    ReadSettings settings, Reporter report, SteadyClock clock, StateBudget memory) {
  public static SourceContext of(ReadSettings settings, MeterRegistry meters, Clock clock) {
    return new SourceContext(
        settings,
        new Reporter(meters, settings.follows()),
        new SteadyClock(clock),
        new StateBudget(Runtime.getRuntime().maxMemory() / 8));
  }

  /** The sources of one agent have one clock and one budget, and each its own totals. */
  public SourceContext forAnotherSource() {
    return new SourceContext(settings, report.withNewTotals(), clock, memory);
  }

  public boolean follows() {
    return settings.follows();
  }

  public String host() {
    return settings.host();
  }
}
