package tokentail.exporter.detect;

import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.labels.Labels;

/** The server that a detector judges: its thresholds, and its place among its peers. */
public final class Subject {
  private final Labels server;
  private final Function<String, String> labels;
  private final Objectives objectives;
  private final Peers peers;
  private final Objective objective;
  private final long fromMillis;
  private final long untilMillis;
  private final BiConsumer<IncidentChange, Incident> listener;

  /** Null if the server lacks a label that its peers would have to share. */
  private final @Nullable List<String> group;

  /**
   * Looks up the server's thresholds.
   *
   * @param server its host, its name and the labels of its source
   * @param labels gives "" for a label that the server lacks
   * @param listener is told of each change of an incident
   */
  public Subject(
      Labels server,
      Function<String, String> labels,
      Criteria criteria,
      long atMillis,
      BiConsumer<IncidentChange, Incident> listener) {
    this.listener = listener;
    this.server = server;
    this.labels = labels;
    objectives = criteria.objectives();
    peers = criteria.peers();
    fromMillis = atMillis;
    untilMillis = objectives.nextEndMillis(atMillis);
    objective = objectives.of(labels, atMillis);
    List<String> shared =
        objective.peersBy().stream().sorted().map(name -> name + "=" + labels.apply(name)).toList();
    // Servers outside Kubernetes have no namespace, and are peers all the same.
    group =
        objective.peersBy().stream()
                .anyMatch(name -> !name.equals("namespace") && labels.apply(name).isEmpty())
            ? null
            : shared;
  }

  /** Whether its thresholds still hold, or were reloaded or have run out. */
  @SuppressWarnings(
      "ReferenceEquality") // A reload makes another instance, and this is asked for every event.
  public boolean isCurrent(Criteria criteria, long atMillis) {
    return objectives == criteria.objectives() && atMillis < untilMillis;
  }

  /** Leaves its peers, if the same server has others under its new thresholds. */
  public void giveWayTo(Subject next) {
    if (!Objects.equals(group, next.group)) {
      retire();
    }
  }

  /** The labels that its peers share with it, or null if it can have none. */
  public @Nullable List<String> group() {
    return group;
  }

  Labels server() {
    return server;
  }

  void announce(IncidentChange change, Incident incident) {
    listener.accept(change, incident);
  }

  Objective objective() {
    return objective;
  }

  /** An entry can also match on {@code worker}. */
  Objective objective(@Nullable String worker) {
    return worker == null || objectives.entries().isEmpty()
        ? objective
        : objectives.of(name -> name.equals("worker") ? worker : labels.apply(name), fromMillis);
  }

  /** Its engine's version, or "". */
  String version() {
    return labels.apply("version");
  }

  void post(Peers.Peer self) {
    if (group != null) {
      peers.post(group, server, self);
    }
  }

  /** Says that the server has stopped, or goes on under another name. */
  public void retire() {
    if (group != null) {
      peers.retire(group, server);
    }
  }

  List<Peers.Peer> others() {
    return group == null ? List.of() : peers.others(group, server);
  }
}
