package tokentail.exporter.report;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.incidents.Incident;
import tokentail.exporter.incidents.IncidentKind;
import tokentail.exporter.incidents.Place;

/** One server's incidents, all through a history. */
final class Episodes {
  /** A server in a crash loop can have any number. Further ones are only counted. */
  static final int MOST = 10_000;

  private static final int GROUPS_TO_TRY = 4;

  /** Counts the incidents of all servers. */
  static final class Tally {
    final Map<IncidentKind, Long> kinds = new EnumMap<>(IncidentKind.class);
    private final boolean joinsWorkers;
    private int kept;

    /** If it joins workers, their incidents of one kind that overlap in time count as one. */
    Tally(boolean joinsWorkers) {
      this.joinsWorkers = joinsWorkers;
    }
  }

  record Episode(@Nullable String model, Incident incident) {
    long startMillis() {
      return incident.finding().onset().timeMillis();
    }

    private boolean goesWith(Episode earlier) {
      return incident.kind() == earlier.incident.kind()
          && incident.worker() != null
          && earlier.incident.worker() != null
          && startMillis() < requireNonNullElse(earlier.incident.endMillis(), Long.MAX_VALUE);
    }
  }

  private record Key(IncidentKind kind, @Nullable String worker, Place onset) {}

  private final Tally tally;
  private final long fromMillis;
  private final Map<Key, Episode> open = new LinkedHashMap<>(2);
  private final List<List<Episode>> ended = new ArrayList<>(0);
  private long count;

  /** Incidents that ended before {@code fromMillis} are left out. */
  Episodes(Tally tally, long fromMillis) {
    this.tally = tally;
    this.fromMillis = fromMillis;
  }

  void add(@Nullable String model, Incident incident) {
    Key key = new Key(incident.kind(), incident.worker(), incident.finding().onset());
    if (incident.endMillis() == null) {
      open.put(key, new Episode(model, incident));
    } else if (open.remove(key) != null && incident.endMillis() >= fromMillis) {
      keep(new Episode(model, incident));
    }
  }

  void withdraw(Incident incident) {
    open.values().removeIf(episode -> episode.incident().equals(incident));
  }

  private void keep(Episode episode) {
    List<Episode> group =
        ended.subList(Math.max(0, ended.size() - GROUPS_TO_TRY), ended.size()).stream()
            .filter(others -> episode.goesWith(others.get(others.size() - 1)))
            .findFirst()
            .orElse(null);
    if (group == null || !tally.joinsWorkers) {
      count++;
      tally.kinds.merge(episode.incident().kind(), 1L, Long::sum);
    }
    if (tally.kept++ >= MOST) {
      return;
    }
    if (group == null) {
      ended.add(new ArrayList<>(List.of(episode)));
    } else {
      group.add(episode);
    }
  }

  /**
   * Ends what the fleet will say no more of, because it has dropped that model or forgotten the
   * server.
   */
  void abandon(Predicate<Episode> which, long endMillis) {
    List.copyOf(open.values()).stream()
        .filter(which)
        .forEach(episode -> add(episode.model(), episode.incident().endedAt(endMillis)));
  }

  boolean anyOpen() {
    return !open.isEmpty();
  }

  boolean isSlow() {
    return anyOpen()
        && open.keySet().stream()
            .anyMatch(key -> key.kind() == IncidentKind.SLOW || key.kind() == IncidentKind.DECAY);
  }

  /**
   * Call once, at the end of the history. Each list holds the incidents that several workers had at
   * once, or else one.
   */
  List<List<Episode>> finish() {
    open.values().forEach(this::keep);
    open.clear();
    return ended;
  }

  long count() {
    return count;
  }
}
