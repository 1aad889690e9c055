package tokentail.ingest.tail;

import io.micrometer.core.instrument.MeterRegistry;
import tokentail.ingest.tail.report.Reporter;

/**
 * What a tailer has read and what it could not, for its owner. Messages and meters go to the user
 * as it reads.
 */
public final class TailReport {
  private final Reporter reporter;

  public TailReport(MeterRegistry meters, TailSettings settings) {
    reporter = new Reporter(meters, settings.follows());
  }

  public long lostBytes() {
    return reporter.lostBytes();
  }

  public long gaps() {
    return reporter.gaps();
  }

  /** Whether some file that was asked for could not be read, or not to its end. */
  public boolean isIncomplete() {
    return reporter.isIncomplete();
  }

  public long events() {
    return reporter.events();
  }

  /** Such as "111 events from 4 files". */
  public String total() {
    return reporter.total();
  }

  public Reporter reporter() {
    return reporter;
  }
}
