package tokentail.exporter.incidents;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A server's incidents: opens one when a finding appears, and ends it when the finding goes. */
final class Ledger {
  private static final int ENDED_KEPT = 5;

  private final List<Incident> open = new ArrayList<>(0);
  private final List<Incident> ended = new ArrayList<>(0);
  private final Map<String, Long> counts = new TreeMap<>();

  @Nullable Incident find(IncidentKind kind, @Nullable String worker) {
    for (Incident incident : open) {
      if (incident.kind() == kind && Objects.equals(incident.worker(), worker)) {
        return incident;
      }
    }
    return null;
  }

  /** Returns the incident, or null if such a one is open already. */
  @Nullable Incident open(Incident incident) {
    if (find(incident.kind(), incident.worker()) != null) {
      return null;
    }
    open.add(incident);
    counts.merge(incident.kind().toString(), 1L, Long::sum);
    return incident;
  }

  /** Returns the incident that has ended, if there was one. */
  @Nullable Incident end(IncidentKind kind, @Nullable String worker, long endMillis) {
    Incident incident = find(kind, worker);
    if (incident == null) {
      return null;
    }
    open.remove(incident);
    ended.add(incident.endedAt(endMillis));
    if (ended.size() > ENDED_KEPT) {
      ended.remove(0);
    }
    return ended.get(ended.size() - 1);
  }

  /**
   * Drops an open incident. Its count falls only to 0, which Prometheus does not take for a rise.
   */
  @Nullable Incident withdraw(IncidentKind kind) {
    Incident incident = find(kind, null);
    if (open.remove(incident)) {
      counts.remove(kind.toString(), 1L);
    }
    return incident;
  }

  /** Drops the open incidents, as if they had never been. */
  void discard() {
    open.clear();
  }

  void resetCounts() {
    counts.clear();
  }

  /** A kind that a later release stored is read as null, and is left out. */
  Verdicts verdicts(@Nullable Incident recentCrash, List<Verdicts.Speed> speeds) {
    return new Verdicts(
        open.stream()
            .filter(incident -> incident.kind() != null)
            .sorted(Comparator.comparing(Incident::kind))
            .toList(),
        ended.stream().filter(incident -> incident.kind() != null).toList(),
        Map.copyOf(counts),
        recentCrash,
        speeds);
  }
}
