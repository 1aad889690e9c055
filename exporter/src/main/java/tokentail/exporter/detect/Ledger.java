package tokentail.exporter.detect;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A server's incidents. It opens one when a finding appears, ends it when the finding goes, and
 * announces each change.
 */
final class Ledger {
  private static final int ENDED_KEPT = 5;

  private final List<Incident> open = new ArrayList<>(0);
  private final List<Incident> ended = new ArrayList<>(0);
  private final Map<String, Long> counts = new TreeMap<>();

  @Nullable Incident find(IncidentKind kind, @Nullable String worker) {
    // Asked a dozen times for each line, nearly always of an empty list.
    if (open.isEmpty()) {
      return null;
    }
    for (Incident incident : open) {
      if (incident.kind() == kind && Objects.equals(incident.worker(), worker)) {
        return incident;
      }
    }
    return null;
  }

  boolean hasOpen() {
    return !open.isEmpty();
  }

  boolean hasOpen(IncidentKind kind) {
    return open.stream().anyMatch(incident -> incident.kind() == kind);
  }

  /** Does nothing if such a one is open already. */
  void open(Incident found, Subject subject) {
    if (find(found.kind(), found.worker()) == null) {
      Incident incident = found.identifiedOn(subject.server());
      open.add(incident);
      counts.merge(incident.kind().toString(), 1L, Long::sum);
      subject.announce(IncidentChange.OPENED, incident);
    }
  }

  /** Returns the incident that has ended, if there was one. */
  @Nullable Incident end(
      IncidentKind kind, @Nullable String worker, long endMillis, Subject subject) {
    Incident incident = find(kind, worker);
    if (incident == null) {
      return null;
    }
    open.remove(incident);
    Incident over = incident.endedAt(endMillis);
    ended.add(over);
    if (ended.size() > ENDED_KEPT) {
      ended.remove(0);
    }
    subject.announce(IncidentChange.ENDED, over);
    return over;
  }

  /**
   * Drops an open incident, and returns it. Its count falls only from 1 to 0, since Prometheus
   * would take any other fall for a restart and a rise.
   */
  @Nullable Incident withdraw(IncidentKind kind, Subject subject) {
    Incident incident = find(kind, null);
    if (incident == null) {
      return null;
    }
    open.remove(incident);
    counts.remove(kind.toString(), 1L);
    subject.announce(IncidentChange.WITHDRAWN, incident);
    return incident;
  }

  /** Takes over another ledger's open incident of this kind, which goes on unannounced. */
  void takeOver(IncidentKind kind, Ledger from) {
    Incident incident = from.find(kind, null);
    if (incident != null && find(kind, null) == null) {
      from.open.remove(incident);
      open.add(incident);
      counts.merge(kind.toString(), 1L, Long::sum);
    }
  }

  /** Drops every open incident, for the reason that {@code how} gives. */
  void closeAll(IncidentChange how, long endMillis, Subject subject) {
    open.stream()
        .filter(incident -> incident.kind() != null)
        .forEach(incident -> subject.announce(how, incident.endedAt(endMillis)));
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
