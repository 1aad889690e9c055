package tokentail.exporter.report;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentKind;

/** The incidents that one server has had, with those of several workers at once in one group. */
final class EndedIncidents {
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

  /** Its incident has no end if the log does not show one. */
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

  private final Tally tally;

  private final List<List<Episode>> ended = new ArrayList<>(0);
  private long count;

  EndedIncidents(Tally tally) {
    this.tally = tally;
  }

  void add(Episode episode) {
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

  /** Each list holds the incidents that several workers had at once, or else one. */
  List<List<Episode>> groups() {
    return ended;
  }

  long count() {
    return count;
  }
}
