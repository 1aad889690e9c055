package tokentail.ingest.tail.read;

import io.micrometer.core.instrument.Clock;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.PathStatus.Problem;
import tokentail.ingest.parse.ParserSink;
import tokentail.ingest.parse.Skip;
import tokentail.ingest.tail.identify.TrackedGeneration;
import tokentail.ingest.tail.report.LogSummary;
import tokentail.ingest.tail.report.Reporter;

/** Takes what the parser makes of one log: marks history, counts, and warns once. */
public final class LogSink implements ParserSink {
  private final Path live;
  private final Backfill backfill;
  private final Reporter report;
  private final Clock systemClock;
  private final Consumer<Observation> events;
  private final Set<Skip> warned = EnumSet.noneOf(Skip.class);
  private final LogSummary summary = new LogSummary();
  private Path file;
  private long historyBytes;
  private boolean passedOver;
  private @Nullable TrackedGeneration generation;

  public LogSink(
      Path live,
      Backfill backfill,
      Reporter report,
      Clock systemClock,
      Consumer<Observation> events) {
    this.systemClock = systemClock;
    this.live = live;
    this.backfill = backfill;
    this.report = report;
    this.events = events;
    file = live;
  }

  Path live() {
    return live;
  }

  public Path file() {
    return file;
  }

  public LogSummary summary() {
    return summary;
  }

  void reading(TrackedGeneration generation) {
    this.generation = generation;
    file = generation.path();
    historyBytes = generation.historyBytes;
  }

  /** Says once that a file is passed over, because of what it holds. */
  public void notALog(Path path, String content) {
    if (!passedOver) {
      passedOver = true;
      summary.note(Problem.NOT_A_LOG);
      report.countSkipped("not_a_log");
      report.warn(
          path
              + " holds "
              + content
              + ", not a log, and is passed over: narrow the paths or exclude it");
    }
  }

  public boolean wasPassedOver() {
    return passedOver;
  }

  /** The events that follow are news, whatever their offset. */
  void leaveHistory() {
    historyBytes = 0;
  }

  @Override
  public void event(Observation event) {
    summary.add(event);
    // Stamps and modification times follow the system's clock through its steps.
    long now = systemClock.wallTime();
    boolean stale =
        generation != null
            && backfill.isStale(event, historyBytes, generation.stat().modifiedMillis(), now);
    events.accept(
        backfill.covers(event, historyBytes, now)
            ? event.asBackfill()
            : stale ? event.asStale() : event);
  }

  @Override
  public void lines(long read, long recognised) {
    summary.addLines(read, recognised);
    report.lines(read, recognised);
  }

  @Override
  public void engineKnown() {
    summary.knowFormat();
  }

  @Override
  public void skipped(Skip reason, long offset) {
    summary.addSkipped();
    report.countSkipped(reason.label());
    if (warned.add(reason)) {
      report.warn(file + ": skipped at byte " + offset + ": " + reason.explanation());
    }
  }

  @Override
  public void advice(String message) {
    report.warn(file + ": " + message);
  }
}
