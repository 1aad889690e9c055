package tokentail.ingest.journal;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import tokentail.events.Observation;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.source.SteadyClock;

/** What the journals of one agent share. */
record JournalContext(SourceContext source, ExecutorService threads, Consumer<Observation> events) {
  boolean follows() {
    return source.follows();
  }

  SteadyClock clock() {
    return source.clock();
  }

  Reporter reporter() {
    return source.report();
  }

  long elapsedMillis() {
    return TimeUnit.NANOSECONDS.toMillis(clock().monotonicTime());
  }
}
