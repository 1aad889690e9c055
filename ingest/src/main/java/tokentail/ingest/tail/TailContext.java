package tokentail.ingest.tail;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import tokentail.events.Observation;
import tokentail.ingest.probe.Prober;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.source.SteadyClock;
import tokentail.ingest.tail.find.AgeLimit;
import tokentail.ingest.tail.find.Folders;
import tokentail.ingest.tail.identify.OpenFiles;
import tokentail.ingest.tail.identify.SurveyContext;
import tokentail.ingest.tail.read.ReadContext;
import tokentail.ingest.tail.read.RecordBudget;

/** What all the logs of one tailer share. */
record TailContext(
    SourceContext source,
    TailSettings tail,
    Folders folders,
    OpenFiles files,
    RecordBudget memory,
    Consumer<Observation> sink,
    Prober prober,
    ByteBuffer buffer) {
  ReadSettings settings() {
    return source.settings();
  }

  SteadyClock clock() {
    return source.clock();
  }

  Reporter report() {
    return source.report();
  }

  long now() {
    return clock().wallTime();
  }

  AgeLimit ageLimit() {
    return new AgeLimit(settings().ignoreOlder());
  }

  SurveyContext forSurveys() {
    return new SurveyContext(clock(), folders, files, report(), ageLimit(), source.follows());
  }

  ReadContext forReading() {
    return new ReadContext(source, buffer, memory);
  }
}
