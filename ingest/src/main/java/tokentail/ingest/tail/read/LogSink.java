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
import tokentail.ingest.tail.report.Findings;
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
  private @Nullable String name;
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

  /** Gives the file's name in events, where that is not its path. */
  public void named(String name) {
    this.name = name;
  }

  private @Nullable Findings findings() {
    return report.explains() ? report.findings(name == null ? file.toString() : name) : null;
  }

  private void explain(Consumer<Findings> note) {
    Findings findings = findings();
    if (findings != null) {
      note.accept(findings);
    }
  }

  @Override
  public boolean explains() {
    return report.explains();
  }

  @Override
  public void wrapper(String wrapper) {
    if (explains()) {
      explain(found -> found.wrapper(wrapper));
    }
  }

  @Override
  public void nearMiss(String reason, long offset) {
    explain(found -> found.nearMiss(reason, offset));
  }

  @Override
  public void server(String server, String node, String engine) {
    explain(found -> found.server(server, node, engine));
  }

  /** Says once that a file is passed over, because of what it holds. */
  public void notALog(Path path, String content) {
    if (!passedOver) {
      passedOver = true;
      summary.note(Problem.NOT_A_LOG);
      report.notALog(path, content);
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
    if (explains()) {
      explain(found -> found.event(event));
    }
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
    explain(found -> found.lines(read, recognised));
  }

  @Override
  public void engineKnown() {
    summary.knowFormat();
  }

  @Override
  public void skipped(Skip reason, long offset) {
    summary.addSkipped();
    explain(found -> found.skipped(reason, offset));
    report.countSkipped(reason.label());
    if (warned.add(reason) && !explains()) {
      report.warn(file + ": skipped at byte " + offset + ": " + reason.explanation());
    }
  }

  @Override
  public void advice(String message) {
    if (explains()) {
      explain(found -> found.advice(message));
    } else {
      report.warn(file + ": " + message);
    }
  }
}
