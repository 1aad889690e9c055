package tokentail.ingest.journal;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.ingest.parse.Skip;
import tokentail.ingest.source.PositionChange;

/**
 * How far one machine's entries have been read. Each machine of a folder needs a cursor of its own,
 * since its entries may arrive after later ones of another machine.
 */
final class MachineLog {
  private static final Logger LOG = LoggerFactory.getLogger(MachineLog.class);
  private static final long WATCHING_MILLIS = 30_000;
  private static final long QUIET_MILLIS = 3_600_000;

  /** The name of its stored position. */
  final String storedAs;

  final Units units;
  private final JournalSpec spec;
  private final JournalContext context;
  private final @Nullable String machine;
  private final long foundMillis;
  private @Nullable Cursor cursor;
  private boolean vacuumed;
  private boolean changed;
  private long throughMillis;

  // Of the present run of journalctl.
  private long startMillis;
  private boolean metCursor;
  private boolean passedCursor;

  /** {@code own} is where it left off. It may be a position that covered every machine. */
  MachineLog(
      JournalSpec spec,
      @Nullable String machine,
      String storedAs,
      @Nullable JournalPosition own,
      long foundMillis,
      Units units,
      JournalContext context) {
    this.spec = spec;
    this.machine = machine;
    this.storedAs = storedAs;
    this.foundMillis = foundMillis;
    this.units = units;
    this.context = context;
    cursor = own == null ? null : new Cursor(own.cursor());
    changed = own != null && !Objects.equals(own.machine(), machine);
    // An inherited cursor may be another machine's, and then is never met.
    vacuumed = own != null && (own.vacuumed() || changed);
  }

  /** Begins a run, and returns the arguments that select its entries. */
  List<String> begin() {
    startMillis = context.clock().wallTime();
    metCursor = false;
    passedCursor = false;
    return Stream.concat(
            start().stream(), Stream.ofNullable(machine).map(name -> "_HOSTNAME=" + name))
        .toList();
  }

  /** Not {@code --after-cursor}, which drops the next entry if the cursor's own is gone. */
  private List<String> start() {
    if (cursor != null) {
      return List.of("--cursor=" + units.firstToRecall().orElse(cursor));
    }
    Duration limit = context.source().settings().ignoreOlder();
    return limit == null
        ? List.of()
        : List.of("--since=@" + Math.max(0, foundMillis - limit.toMillis()) / 1000);
  }

  void take(Entry entry) {
    if (!passedCursor && cursor != null) {
      boolean same = entry.cursor().isSameEntry(cursor);
      if (same || (!metCursor && entry.cursor().compare(cursor) < 0)) {
        metCursor |= same;
        if (entry.unit() != null && entry.json() != null) {
          units.recall(entry.unit(), entry.cursor(), entry.json());
        }
        return;
      }
      noteIfVacuumed();
    }
    passedCursor = true;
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
   * journald deletes old entries, in time also the last one that we read of a quiet unit. If we
   * were reading all along, no later entry can have been deleted unread.
   */
  private void noteIfVacuumed() {
    if (cursor == null || vacuumed || metCursor || passedCursor) {
      return;
    }
    vacuumed = true;
    changed = true;
    boolean watching = startMillis - throughMillis < WATCHING_MILLIS;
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

  /** Says that the run has given all that the journal holds. */
  void reachedEnd() {
    noteIfVacuumed();
    changed |= units.atEnd();
    throughMillis = startMillis;
  }

  boolean hasEntries() {
    return cursor != null;
  }

  /** Null until it has read an entry. */
  @Nullable JournalPosition position() {
    return cursor == null
        ? null
        : new JournalPosition(
            spec.place(), machine, cursor.toString(), vacuumed, foundMillis, units.positions());
  }

  Optional<PositionChange<?>> takeChange() {
    JournalPosition position = changed ? position() : null;
    if (position == null) {
      return Optional.empty();
    }
    changed = false;
    return Optional.of(
        new PositionChange<>(JournalPosition.FORMAT, spec.name(), position, storedAs, null));
  }
}
