package tokentail.ingest.journal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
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
import tokentail.ingest.source.PositionChange;

/** Reads one {@link JournalSpec} in rounds, each with a run of journalctl for every machine. */
final class JournalLog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JournalLog.class);
  private static final long PAUSE_MILLIS = 1_000;
  private static final long LONGEST_BACK_OFF_MILLIS = 30_000;
  private static final long HUNG_MILLIS = 120_000;

  private static final long WAIT_MILLIS = 10;
  private static final int TURN_BYTES = 256 << 10;

  private final JournalSpec spec;
  private final JournalContext context;
  private final Machines machines;

  /** The machines that this round has yet to read. */
  private final Queue<MachineLog> round = new ArrayDeque<>();

  private long roundStartMillis;
  private @Nullable Run run;
  private long heardMillis;
  private long nextRunMillis;
  private long backOffMillis;
  private long throughMillis;
  private boolean ended;
  private @Nullable Trouble trouble;

  /** A run of journalctl. With no machine, it lists the machines. */
  private record Run(Journalctl journalctl, @Nullable MachineLog machine) {}

  JournalLog(
      JournalSpec spec,
      Predicate<String> leftToOthers,
      Map<String, JournalPosition> stored,
      JournalContext context) {
    this.spec = spec;
    this.context = context;
    machines = new Machines(spec, leftToOthers, stored, context);
    nextRunMillis = context.elapsedMillis();
  }

  /** Takes a turn, and returns whether there is more at once. */
  boolean read(BooleanSupplier hasRoom) {
    if (run == null) {
      if ((ended && !context.follows()) || context.elapsedMillis() < nextRunMillis) {
        return false;
      }
      roundStartMillis = context.clock().wallTime();
      run =
          spec.mayHoldSeveralMachines()
              ? begin(Journalctl.listingMachines(spec, context.threads()), null)
              : begin(machines.listed(List.of()).get(0));
    }
    Run current = run;
    for (long bytes = 0; bytes < TURN_BYTES && hasRoom.getAsBoolean(); ) {
      Entry entry = current.journalctl.poll(WAIT_MILLIS);
      if (entry == null) {
        Ending ending = current.journalctl.ending();
        if (ending != null) {
          end(current, ending);
        } else if (context.elapsedMillis() - heardMillis > HUNG_MILLIS) {
          end(
              current,
              Ending.failed(
                  Problem.UNREADABLE,
                  "journalctl has printed nothing for two minutes: check the journal's disk"));
        }
        return run != null && (bytes > 0 || !run.equals(current));
      }
      heardMillis = context.elapsedMillis();
      bytes += entry.bytes();
      requireNonNull(current.machine()).take(entry);
    }
    return true;
  }

  private Run begin(MachineLog machine) {
    return begin(new Journalctl(spec, machine.begin(), context.threads()), machine);
  }

  private Run begin(Journalctl journalctl, @Nullable MachineLog machine) {
    heardMillis = context.elapsedMillis();
    return new Run(journalctl, machine);
  }

  private void end(Run current, Ending ending) {
    current.journalctl.close();
    Trouble now = ending.trouble();
    if (now != null) {
      round.clear();
    } else if (current.machine() == null) {
      round.addAll(machines.listed(current.journalctl.machines()));
    } else {
      current.machine().reachedEnd();
    }
    run = round.isEmpty() ? null : begin(round.remove());
    if (run == null) {
      endRound(now);
    }
  }

  private void endRound(@Nullable Trouble now) {
    if (now == null) {
      throughMillis = roundStartMillis;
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
    } else if (now == null && !ended && isEmpty()) {
      LOG.warn(
          "{}: the journal has no entry of such a unit: check the name with systemctl list-units",
          spec.name());
    } else if (now == null && !ended && unitsStatus().problem() == Problem.UNKNOWN_FORMAT) {
      LOG.warn(
          "{}: no record that tokentail recognises; docs/formats.md lists the formats and the server flags they need",
          spec.name());
    }
    trouble = now;
  }

  private boolean isEmpty() {
    return machines.all().noneMatch(MachineLog::hasEntries);
  }

  /** Whether a round has come to an end, even a bad one. */
  boolean hasEnded() {
    return ended;
  }

  boolean isIncomplete() {
    return trouble != null || (!context.follows() && isEmpty());
  }

  /** When the last round that reached the end began; 0 before there is one. */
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
    return machines.all().flatMap(machine -> machine.units.names()).distinct();
  }

  /** One row for all the units, which has a problem only if each has. */
  private PathStatus unitsStatus() {
    List<PathStatus> all = machines.all().flatMap(machine -> machine.units.statuses()).toList();
    long lines = all.stream().mapToLong(PathStatus::linesRead).sum();
    return new PathStatus(
        spec.name(),
        all.size(),
        lines,
        all.stream().mapToLong(PathStatus::linesRecognised).sum(),
        all.stream().anyMatch(unit -> unit.problem() == null)
            ? null
            : lines == 0 ? Problem.EMPTY : Problem.UNKNOWN_FORMAT);
  }

  PathStatus status() {
    PathStatus read = unitsStatus();
    Problem problem = trouble != null ? trouble.problem() : ended ? read.problem() : null;
    return new PathStatus(
        read.path(), read.files(), read.linesRead(), read.linesRecognised(), problem);
  }

  Stream<PositionChange<?>> takeChanges() {
    return machines.all().flatMap(machine -> machine.takeChange().stream());
  }

  @Override
  public void close() {
    if (run != null) {
      run.journalctl.close();
    }
  }
}
