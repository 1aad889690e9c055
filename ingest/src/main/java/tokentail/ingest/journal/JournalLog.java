package tokentail.ingest.journal;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import tokentail.events.PathStatus;
import tokentail.events.PathStatus.Problem;
import tokentail.ingest.journal.Journalctl.Ending;
import tokentail.ingest.journal.Journalctl.Trouble;
import tokentail.ingest.parse.Skip;
import tokentail.ingest.source.PositionChange;

/** Reads one {@link JournalSpec} with one run of journalctl after another. */
final class JournalLog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JournalLog.class);
  private static final long PAUSE_MILLIS = 1_000;
  private static final long LONGEST_BACK_OFF_MILLIS = 30_000;
  private static final long HUNG_MILLIS = 120_000;
  private static final long QUIET_MILLIS = 3_600_000;
  private static final long WAIT_MILLIS = 10;
  private static final int TURN_BYTES = 256 << 10;

  private final JournalSpec spec;
  private final JournalContext context;
  private final Units units;
  private final long foundMillis;
  private @Nullable Cursor cursor;
  private boolean vacuumed;
  private boolean changed;
  private @Nullable Run run;
  private long nextRunMillis;
  private long backOffMillis;
  private long throughMillis;
  private boolean ended;
  private @Nullable Trouble trouble;

  /** A run, and what it has shown so far. */
  private static final class Run {
    final Journalctl journalctl;
    final long startMillis;
    long heardMillis;
    boolean metCursor;
    boolean passedCursor;

    Run(Journalctl journalctl, JournalContext context) {
      this.journalctl = journalctl;
      startMillis = context.clock().wallTime();
      heardMillis = context.elapsedMillis();
    }
  }

  JournalLog(
      JournalSpec spec,
      Predicate<String> leftToOthers,
      Map<String, JournalPosition> stored,
      JournalContext context) {
    this.spec = spec;
    this.context = context;
    JournalPosition own = stored.get(spec.name());
    cursor = own == null ? null : new Cursor(own.cursor());
    vacuumed = own != null && own.vacuumed();
    foundMillis = own == null ? context.clock().system().wallTime() : own.foundMillis();
    units = new Units(spec, leftToOthers, stored, foundMillis, context);
    nextRunMillis = context.elapsedMillis();
  }

  /** Takes a turn, and returns whether there is more at once. */
  boolean read(BooleanSupplier hasRoom) {
    if (run == null) {
      if ((ended && !context.follows()) || context.elapsedMillis() < nextRunMillis) {
        return false;
      }
      run = new Run(new Journalctl(spec, start(), context.threads()), context);
    }
    Run current = run;
    for (long bytes = 0; bytes < TURN_BYTES && hasRoom.getAsBoolean(); ) {
      Entry entry = current.journalctl.poll(WAIT_MILLIS);
      if (entry == null) {
        Ending ending = current.journalctl.ending();
        if (ending != null) {
          end(current, ending);
        } else if (context.elapsedMillis() - current.heardMillis > HUNG_MILLIS) {
          end(
              current,
              Ending.failed(
                  Problem.UNREADABLE,
                  "journalctl has printed nothing for two minutes: check the journal's disk"));
        }
        return run != null && bytes > 0;
      }
      current.heardMillis = context.elapsedMillis();
      bytes += entry.bytes();
      take(current, entry);
    }
    return true;
  }

  /** Not {@code --after-cursor}, which drops the next entry if the cursor's own is gone. */
  private List<String> start() {
    if (cursor != null) {
      return List.of("--cursor=" + cursor);
    }
    Duration limit = context.settings().ignoreOlder();
    return limit == null
        ? List.of()
        : List.of("--since=@" + Math.max(0, foundMillis - limit.toMillis()) / 1000);
  }

  private void take(Run current, Entry entry) {
    if (!current.passedCursor && cursor != null) {
      boolean same = entry.cursor().isSameEntry(cursor);
      if (same || (!current.metCursor && entry.cursor().compare(cursor) < 0)) {
        current.metCursor |= same;
        return;
      }
      noteIfVacuumed(current);
    }
    current.passedCursor = true;
    cursor = entry.cursor();
    vacuumed = false;
    changed = true;
    if (entry.json() == null) {
      context.reporter().countSkipped(Skip.LINE_TOO_LONG.label());
      LOG.warn(
          "{}: skipped the entry of {}: {}",
          spec.name(),
          Instant.ofEpochMilli(cursor.timeMillis()),
          Skip.LINE_TOO_LONG.explanation());
    } else if (entry.unit() != null) {
      units.feed(entry.unit(), cursor, entry.json());
    }
  }

  /**
   * The old last entry of a quiet unit is vacuumed in time. If we were watching, nothing is lost.
   */
  private void noteIfVacuumed(Run current) {
    if (cursor == null || vacuumed || current.metCursor || current.passedCursor) {
      return;
    }
    vacuumed = true;
    changed = true;
    boolean watching = current.startMillis - throughMillis < LONGEST_BACK_OFF_MILLIS;
    if (!watching || throughMillis - cursor.timeMillis() < QUIET_MILLIS) {
      context
          .reporter()
          .gap(
              spec.name()
                  + ": the last entry that was read, of "
                  + Instant.ofEpochMilli(cursor.timeMillis())
                  + ", is no longer in the journal, so later ones may be lost: keep more with SystemMaxUse in journald.conf");
    }
  }

  private void end(Run current, Ending ending) {
    current.journalctl.close();
    run = null;
    Trouble now = ending.trouble();
    if (now == null) {
      noteIfVacuumed(current);
      changed |= units.atEnd();
      throughMillis = current.startMillis;
      backOffMillis = 0;
    } else {
      backOffMillis = Math.min(LONGEST_BACK_OFF_MILLIS, Math.max(PAUSE_MILLIS, 2 * backOffMillis));
    }
    say(now);
    ended = true;
    nextRunMillis = context.elapsedMillis() + Math.max(PAUSE_MILLIS, backOffMillis);
  }

  private void say(@Nullable Trouble now) {
    if (now != null && !now.equals(trouble)) {
      LOG.atLevel(context.follows() ? Level.WARN : Level.ERROR)
          .log("{}: {}", spec.name(), now.message());
    } else if (now == null && trouble != null) {
      LOG.info("{} can be read again", spec.name());
    } else if (now == null && !ended && cursor == null) {
      LOG.warn(
          "{}: the journal has no entry of such a unit: check the name with systemctl list-units",
          spec.name());
    } else if (now == null && !ended && units.status().problem() == Problem.UNKNOWN_FORMAT) {
      LOG.warn(
          "{}: no record that tokentail recognises; docs/formats.md lists the formats and the server flags they need",
          spec.name());
    }
    trouble = now;
  }

  /** Whether a run has come to an end, even a bad one. */
  boolean hasEnded() {
    return ended;
  }

  boolean isIncomplete() {
    return trouble != null || (!context.follows() && cursor == null);
  }

  /** When the last run that reached the end began; 0 before there is one. */
  long throughMillis() {
    return throughMillis;
  }

  long waitingBytes() {
    return run == null ? 0 : run.journalctl.waitingBytes();
  }

  String name() {
    return spec.name();
  }

  Stream<String> unitNames() {
    return units.names();
  }

  PathStatus status() {
    PathStatus read = units.status();
    Problem problem = trouble != null ? trouble.problem() : ended ? read.problem() : null;
    return new PathStatus(
        read.path(), read.files(), read.linesRead(), read.linesRecognised(), problem);
  }

  Optional<PositionChange<?>> takeChange() {
    if (!changed || cursor == null) {
      return Optional.empty();
    }
    changed = false;
    var position =
        new JournalPosition(
            spec.place(), cursor.toString(), vacuumed, foundMillis, units.positions());
    return Optional.of(new PositionChange<>(JournalPosition.FORMAT, spec.name(), position));
  }

  @Override
  public void close() {
    if (run != null) {
      run.journalctl.close();
    }
  }
}
