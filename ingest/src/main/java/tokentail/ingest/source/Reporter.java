package tokentail.ingest.source;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import tokentail.events.Failure;
import tokentail.events.text.Words;
import tokentail.ingest.compress.WindowTooLargeException;
import tokentail.ingest.parse.Skip;

/** Tells the user, by messages and by meters, what was read and what could not be. */
public final class Reporter {
  private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);

  /** Past this many logs, one line for each would bury the warnings. */
  private static final int MAX_DESCRIBED = 50;

  private static final int MAX_REMEMBERED = 10_000;

  private final MeterRegistry meters;
  private final boolean follows;
  private final Counter linesRead;
  private final Counter linesRecognised;
  private final Counter lostBytes;
  private final Counter gaps;
  private final Set<String> said = new HashSet<>();
  private final double lostBefore;
  private long ownGaps;
  private @Nullable Map<String, Findings> findings;
  private long logs;
  private long events;
  private boolean incomplete;
  private boolean quiet;
  private boolean opensArchives;

  /** An agent that {@code follows} its logs tries again, so it warns where others give an error. */
  public Reporter(MeterRegistry meters, boolean follows) {
    this.meters = meters;
    this.follows = follows;
    linesRead =
        Counter.builder("tokentail.ingest.lines.read")
            .description("Lines and JSON values read")
            .register(meters);
    linesRecognised =
        Counter.builder("tokentail.ingest.lines.recognised")
            .description("Lines and JSON values in a known format")
            .register(meters);
    lostBytes =
        Counter.builder("tokentail.ingest.lost.bytes")
            .description("Bytes that vanished from disk before they were read")
            .register(meters);
    gaps =
        Counter.builder("tokentail.ingest.gaps")
            .description("Times that a log lost, or may have lost, an unread end")
            .register(meters);
    // After a reload, the meter holds the losses of the earlier sources too.
    lostBefore = lostBytes.count();
    for (Skip reason : Skip.values()) {
      skipped(reason.label());
    }
  }

  Reporter withNewTotals() {
    return new Reporter(meters, follows);
  }

  public long lostBytes() {
    return (long) (lostBytes.count() - lostBefore);
  }

  public long gaps() {
    return ownGaps;
  }

  /** The meter is shared with the agent's other kinds of source, so its count is not ours. */
  public void countGap() {
    ownGaps++;
    gaps.increment();
  }

  /** Whether some file that was asked for could not be read, or not to its end. */
  public boolean isIncomplete() {
    return incomplete;
  }

  public long events() {
    return events;
  }

  /** Such as "111 events from 4 files". */
  public String total() {
    return Words.plainCount(events, "event") + " from " + Words.plainCount(logs, "file");
  }

  public void gauge(String name, String description, AtomicLong value) {
    Gauge.builder(name, value::get).description(description).register(meters);
  }

  public void lines(long read, long recognised) {
    linesRead.increment((double) read);
    linesRecognised.increment((double) recognised);
  }

  public void countSkipped(String reason) {
    skipped(reason).increment();
  }

  private Counter skipped(String reason) {
    return Counter.builder("tokentail.ingest.skipped")
        .description("Records and files that were skipped")
        .tag("reason", reason)
        .register(meters);
  }

  /**
   * Counts skipped input, and warns of the first of each kind. {@code where} begins the warning.
   */
  public void skipped(Skip reason, LogSummary summary, Supplier<String> where) {
    summary.addSkipped();
    countSkipped(reason.label());
    if (!explains() && summary.isNews(reason)) {
      warn(where.get() + ": " + reason.explanation());
    }
  }

  public void warn(String message) {
    LOG.warn("{}", message);
  }

  /** From now on, what each file gave is said only with {@code --verbose}. Losses still are. */
  public void quiet() {
    quiet = true;
  }

  /** From now on, keeps what is found in each file in this map. */
  public void explainInto(Map<String, Findings> findings) {
    this.findings = findings;
  }

  /** Where to note what is found in a file, or null if nobody has asked. */
  public @Nullable Findings findings(String file) {
    return findings == null ? null : findings.computeIfAbsent(file, name -> new Findings());
  }

  public boolean explains() {
    return findings != null;
  }

  /** What to tell a user who wants a stream followed. */
  public static String isAStream(String name) {
    return name
        + " is a stream, not a regular file, so it has no position to store: write it to a file"
        + " (SERVER 2>&1 | tee -a server.log) and give that, or read it once with `tokentail parse -`"
        + " or `tokentail report -`. For the journal or a topic, put a `journal` or `kafka-topic`"
        + " source in a --config file";
  }

  /** Says that the owner reads tar and zip files itself, so that they need no warning. */
  public void opensArchives() {
    opensArchives = true;
  }

  public void archive(Path path) {
    if (!opensArchives) {
      countSkipped("archive");
      warn(
          path
              + " is a tar or zip archive, and is passed over: read it with `tokentail report`, or unpack it");
    }
  }

  /** Says once for each log that it is passed over, because of what it holds. */
  public void notALog(Path path, String content, LogSummary summary) {
    if (!summary.passOver()) {
      return;
    }
    countSkipped("not_a_log");
    LOG.atLevel(quiet ? Level.DEBUG : Level.WARN)
        .log(
            "{} holds {}, not a log, and is passed over: narrow the paths or exclude it",
            path,
            content);
  }

  /** Says once why some input is left out. */
  public void leftOut(String message) {
    incomplete = true;
    if (said.size() < MAX_REMEMBERED && said.add(message)) {
      if (follows) {
        LOG.warn("{}", message);
      } else {
        LOG.error("{}", message);
      }
    }
  }

  public void unreadable(Path path, IOException error) {
    if (error instanceof WindowTooLargeException) {
      String message =
          cannotRead(path) + error.getMessage() + "): decompress it, or compress it with less";
      if (!said.contains(message)) {
        countSkipped("window_too_large");
      }
      leftOut(message);
      return;
    }
    String cure =
        error instanceof AccessDeniedException
            ? "let this user read it"
            : String.valueOf(error.getMessage()).contains("Too many open files")
                ? "raise the limit on open files (ulimit -n)"
                : "check the file and its disk";
    leftOut(
        cannotRead(path)
            + Failure.reason(error)
            + "): "
            + cure
            + (follows ? "; it is tried again meanwhile" : ""));
  }

  /** The path can be read again, so a later failure is reported even if its message is the same. */
  public void readable(Path path) {
    if (!said.isEmpty()) {
      String prefix = cannotRead(path);
      said.removeIf(message -> message.startsWith(prefix));
    }
  }

  private static String cannotRead(Path path) {
    return "cannot read " + path + " (";
  }

  /** A pattern led to no file. The path is its part before the first wildcard. */
  public void unmatched(String pattern, Path path) {
    if (Files.exists(path) && !Files.isDirectory(path) && !Files.isRegularFile(path)) {
      leftOut(isAStream(pattern));
    } else if (follows) {
      LOG.info("{}: no file yet; waiting for one", pattern);
    } else {
      leftOut(pattern + ": no such file; check the path");
    }
  }

  public void lost(Path path, long bytes, String how) {
    if (bytes > 0) {
      lostBytes.increment((double) bytes);
      countGap();
      LOG.warn("{} {}: {} bytes are lost", path, how, bytes);
    }
  }

  /**
   * A file was truncated after we read it to its end. Its writer may have added lines between our
   * last look and the truncation, so this counts a gap but no bytes.
   */
  public void gap(Path path, long offset) {
    countGap();
    LOG.warn(
        "{} was truncated or replaced and has no copy beside it: anything it held after byte {} is lost",
        path,
        offset);
  }

  /** Counts a file that was deleted while we could not keep it open. */
  public void unwatched(Path path, long offset) {
    countGap();
    LOG.warn(
        "{} was deleted while it was closed for lack of descriptors, so anything it held after byte {} is lost:"
            + " raise the limit on open files (ulimit -n)",
        path,
        offset);
  }

  /** Counts a loss of unknown size. */
  public void gap(String message) {
    countGap();
    warn(message);
  }

  public void damaged(Path archive, long unreadBytes) {
    lostBytes.increment((double) unreadBytes);
    countGap();
    leftOut(
        archive
            + " is a damaged or unfinished archive, and was read as far as it goes: restore it to get the rest");
  }

  /** Says what a log gave, when it has first been read to its end. */
  public void caughtUp(Path path, LogSummary summary, boolean gaveEventsBefore, long nowMillis) {
    events += summary.events();
    if (++logs == MAX_DESCRIBED + 1 && !quiet) {
      LOG.info("More files follow; --verbose lists them all");
    }
    boolean listed = logs <= MAX_DESCRIBED && !quiet;
    if (summary.events() > 0 || gaveEventsBefore) {
      LOG.atLevel(listed ? Level.INFO : Level.DEBUG)
          .log("{}: {}", path, summary.describe(nowMillis));
    } else if (!follows && !summary.sawText() && path.toFile().length() == 0) {
      LOG.atLevel(listed ? Level.WARN : Level.DEBUG)
          .log("{} is empty: check that the server's output goes there", path);
    } else if (summary.sawText() || !follows) {
      LOG.atLevel(listed ? Level.WARN : Level.DEBUG)
          .log(
              "{}: no record that tokentail recognises{}; docs/formats.md lists the formats and the server flags they need",
              path,
              follows ? " so far" : "");
    }
  }
}
