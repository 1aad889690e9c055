package tokentail.exporter.incidents;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The server that a detector judges: its thresholds, and its place among its peers. */
public final class Subject {
  private final Object server;
  private final Function<String, String> labels;
  private final Objectives objectives;
  private final Peers peers;
  private final Objective objective;
  private final Consumer<Incident> listener;

  /** Null if the server lacks a label that its peers would have to share. */
  private final @Nullable List<String> group;

  /**
   * Looks up the server's thresholds.
   *
   * @param server equal for the same server, and for no other
   * @param labels gives "" for a label that the server lacks
   * @param listener is told of each incident when it opens, and when it ends
   */
  public Subject(
      Object server,
      Function<String, String> labels,
      Objectives objectives,
      Peers peers,
      Consumer<Incident> listener) {
    this.listener = listener;
    this.server = server;
    this.labels = labels;
    this.objectives = objectives;
    this.peers = peers;
    objective = objectives.of(labels);
    List<String> shared =
        objective.peersBy().stream().sorted().map(name -> name + "=" + labels.apply(name)).toList();
    group = objective.peersBy().stream().map(labels).anyMatch(String::isEmpty) ? null : shared;
  }

  void announce(@Nullable Incident incident) {
    if (incident != null) {
      listener.accept(incident);
    }
  }

  Objective objective() {
    return objective;
  }

  /** An entry can also match on {@code worker}. */
  Objective objective(@Nullable String worker) {
    return worker == null || objectives.entries().isEmpty()
        ? objective
        : objectives.of(name -> name.equals("worker") ? worker : labels.apply(name));
  }

  void post(SpeedMemory memory, long atMillis) {
    if (group != null) {
      peers.post(group, server, memory, atMillis);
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
