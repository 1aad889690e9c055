package tokentail.ingest.tail;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import tokentail.events.Observation;
import tokentail.ingest.probe.Prober;
import tokentail.ingest.source.SteadyClock;
import tokentail.ingest.tail.find.Folders;
import tokentail.ingest.tail.identify.OpenFiles;
import tokentail.ingest.tail.identify.SurveyContext;
import tokentail.ingest.tail.read.MemoryBudget;
import tokentail.ingest.tail.read.ReadContext;
import tokentail.ingest.tail.report.Reporter;

/** What all the logs of one tailer share. */
record TailContext(
    TailSettings settings,
    SteadyClock clock,
    Folders folders,
    OpenFiles files,
    MemoryBudget memory,
    Reporter report,
    Consumer<Observation> sink,
    Prober prober,
    ByteBuffer buffer) {
  long now() {
    return clock.wallTime();
  }

  SurveyContext forSurveys() {
    return new SurveyContext(
        clock, folders, files, report, settings.ageLimit(), settings.follows());
  }

  ReadContext forReading() {
    return new ReadContext(clock, report, buffer, memory, settings.follows());
  }
}
