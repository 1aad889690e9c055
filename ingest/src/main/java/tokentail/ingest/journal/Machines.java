package tokentail.ingest.journal;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The machines of one {@link JournalSpec}: finds each its stored position. */
final class Machines {
  private final JournalSpec spec;
  private final Predicate<String> leftToOthers;
  private final Map<String, JournalPosition> stored;
  private final JournalContext context;
  private final long foundMillis;

  /** By name, which is empty for a journal that is read as a whole. */
  private final Map<String, MachineLog> logs = new TreeMap<>();

  /**
   * One position for all machines, as 0.2.0 stored it. Those that are listed next go on from it.
   */
  private @Nullable JournalPosition shared;

  Machines(
      JournalSpec spec,
      Predicate<String> leftToOthers,
      Map<String, JournalPosition> stored,
      JournalContext context) {
    this.spec = spec;
    this.leftToOthers = leftToOthers;
    this.stored = stored;
    this.context = context;
    JournalPosition first = stored.get(spec.name());
    foundMillis = first == null ? context.clock().system().wallTime() : first.foundMillis();
    shared = first == null || first.machine() != null ? null : first;
    stored.forEach(
        (name, position) -> {
          if (position.machine() != null
              && (name.equals(spec.name()) || name.equals(nameOf(position.machine())))) {
            add(position.machine(), name, position);
          }
        });
  }

  /**
   * The logs to read, now that the journal holds these machines. With none, it is read as a whole.
   */
  List<MachineLog> listed(List<String> names) {

    if (!names.isEmpty() && logs.containsKey("")) {
      shared = logs.remove("").position();
    }
    for (String name : names.isEmpty() && logs.isEmpty() ? List.of("") : names) {
      if (!logs.containsKey(name)) {
        boolean taken = logs.values().stream().anyMatch(log -> log.storedAs.equals(spec.name()));
        add(name, taken ? nameOf(name) : spec.name(), shared);
      }
    }
    if (!names.isEmpty()) {
      shared = null;
    }
    return List.copyOf(logs.values());
  }

  private void add(String name, String storedAs, @Nullable JournalPosition own) {
    List<JournalPosition> others =
        stored.values().stream()
            .filter(other -> other.place().equals(spec.place()))
            .filter(
                other ->
                    other.machine() == null
                        ? !other.equals(stored.get(spec.name()))
                        : other.machine().equals(name))
            .toList();
    Units units = new Units(spec, leftToOthers, own, others, foundMillis, context);
    logs.put(
        name,
        new MachineLog(
            spec, name.isEmpty() ? null : name, storedAs, own, foundMillis, units, context));
  }

  private String nameOf(String machine) {
    return spec.name() + " on " + machine;
  }

  Stream<MachineLog> all() {
    return logs.values().stream();
  }
}
