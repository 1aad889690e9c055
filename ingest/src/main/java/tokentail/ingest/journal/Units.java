package tokentail.ingest.journal;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.PathStatus;

/** The units that one {@link MachineLog} has met. */
final class Units {
  /** Their states are stored in one record, which must stay below Kafka's limit. */
  static final int MOST = 200;

  private static final Logger LOG = LoggerFactory.getLogger(Units.class);

  private final JournalSpec spec;
  private final Predicate<String> leftToOthers;
  private final long foundMillis;
  private final JournalContext context;
  private final Map<String, UnitLog> logs = new TreeMap<>();
  private final Set<String> described = new HashSet<>();
  private boolean saidFull;

  /** Each unit goes on from its furthest position, under whichever list of units it was stored. */
  Units(
      JournalSpec spec,
      Predicate<String> leftToOthers,
      @Nullable JournalPosition own,
      List<JournalPosition> others,
      long foundMillis,
      JournalContext context) {
    this.spec = spec;
    this.leftToOthers = leftToOthers;
    this.foundMillis = foundMillis;
    this.context = context;

    if (own != null) {
      own.units().forEach((unit, at) -> resume(unit, at, at.takenOver()));
    }
    others.forEach(other -> other.units().forEach(this::takeOver));
  }

  private void takeOver(String unit, JournalPosition.Unit at) {
    UnitLog known = logs.get(unit);
    if (spec.covers(unit) && (known == null || at.offset() > known.position().offset())) {
      resume(unit, at, true);
    }
  }

  private void resume(String unit, JournalPosition.Unit at, boolean takenOver) {
    if (!leftToOthers.test(unit)) {
      logs.put(unit, new UnitLog(spec, unit, at, takenOver, foundMillis, context));
    }
  }

  Optional<Cursor> firstToRecall() {
    return logs.values().stream().flatMap(log -> log.firstToRecall().stream()).min(Cursor::compare);
  }

  void recall(String unit, Cursor at, byte[] json) {
    Optional.ofNullable(logs.get(unit)).ifPresent(log -> log.recall(at, json));
  }

  void feed(String unit, Cursor at, byte[] json) {
    UnitLog log = logs.get(unit);
    if (log == null) {
      if (leftToOthers.test(unit)) {
        return;
      }
      makeRoom();
      log = new UnitLog(spec, unit, null, false, foundMillis, context);
      logs.put(unit, log);
    }
    log.feed(at, json);
  }

  /** Forgets the longest silent unit, a server only if there is no other. */
  private void makeRoom() {
    if (logs.size() < MOST) {
      return;
    }
    Comparator<UnitLog> expendable =
        Comparator.comparing((UnitLog log) -> log.summary().status("").problem() == null)
            .thenComparingLong(UnitLog::modifiedMillis);
    UnitLog forgotten = Collections.min(logs.values(), expendable);
    forgotten.forget();
    logs.values().remove(forgotten);
    described.remove(forgotten.name());
    context.reporter().countSkipped("state_forgotten");
    if (!saidFull) {
      saidFull = true;
      context
          .reporter()
          .warn(
              spec.name()
                  + " has over "
                  + MOST
                  + " units, so what is known of the longest silent ones is forgotten: narrow the glob, or split the source");
    }
  }

  /** Says that the journal has no more for now. Returns whether that changed a position. */
  boolean atEnd() {
    boolean changed = false;
    for (UnitLog log : logs.values()) {
      changed |= log.atEnd();
      if (log.summary().events() > 0 && described.add(log.name())) {
        LOG.info("{}: {}", log.name(), log.summary().describe(context.clock().wallTime()));
      }
    }
    return changed;
  }

  Map<String, JournalPosition.Unit> positions() {
    Map<String, JournalPosition.Unit> positions = new TreeMap<>();
    logs.forEach((unit, log) -> positions.put(unit, log.position()));
    return positions;
  }

  /** The names that their events have as {@code file}. */
  Stream<String> names() {
    return logs.values().stream().map(UnitLog::name);
  }

  Stream<PathStatus> statuses() {
    return logs.values().stream().map(log -> log.summary().status(""));
  }
}
