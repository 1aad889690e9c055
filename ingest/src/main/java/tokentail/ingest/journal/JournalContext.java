package tokentail.ingest.journal;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import tokentail.events.Observation;
import tokentail.ingest.source.SteadyClock;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.report.Reporter;

/** What the journals of one agent share. */
record JournalContext(
    TailSettings settings,
    Reporter reporter,
    SteadyClock clock,
    ExecutorService threads,
    Consumer<Observation> events) {
  boolean follows() {
    return settings.mode() == TailSettings.Mode.FOLLOW;
  }

  long elapsedMillis() {
    return TimeUnit.NANOSECONDS.toMillis(clock.monotonicTime());
  }
}
