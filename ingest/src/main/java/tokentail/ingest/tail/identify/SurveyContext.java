package tokentail.ingest.tail.identify;

import io.micrometer.core.instrument.Clock;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.tail.find.AgeLimit;
import tokentail.ingest.tail.find.Folders;

/**
 * What the generations of all logs share.
 *
 * @param follows whether the agent keeps running, so that it can wait for a file
 */
public record SurveyContext(
    Clock clock,
    Folders folders,
    OpenFiles files,
    Reporter report,
    AgeLimit ageLimit,
    boolean follows) {
  long now() {
    return clock.wallTime();
  }
}
