package tokentail.exporter.incidents;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;

/** A state of a server that is an incident in itself, with the words for it. */
public final class StateIncident {
  private final IncidentKind kind;
  private final @Nullable String reason;
  private final Finding finding;

  private StateIncident(
      IncidentKind kind,
      @Nullable String reason,
      Place onset,
      String summary,
      Map<String, Double> figures) {
    this.kind = kind;
    this.reason = reason;
    this.finding = new Finding(onset, summary, figures);
  }

  /** The onset is the last line that showed progress. */
  public static StateIncident stalled(Place onset, double running, double queued) {
    return new StateIncident(
        IncidentKind.STALLED,
        null,
        onset,
        "No token since %s, with %s requests running and %s queued"
            .formatted(Words.time(onset), Words.amount(running), Words.amount(queued)),
        Map.of("running", running, "queued", queued));
  }

  public static StateIncident unhealthy(Place onset) {
    return new StateIncident(
        IncidentKind.UNHEALTHY,
        null,
        onset,
        "Its own health check failed at %s, and it has processed no token since"
            .formatted(Words.time(onset)),
        Map.of());
  }

  public static StateIncident crashed(Place onset, Lifecycle.@Nullable Reason reason) {
    String summary = "Crashed at " + Words.time(onset);
    return reason == null
        ? new StateIncident(IncidentKind.CRASHED, null, onset, summary, Map.of())
        : new StateIncident(
            IncidentKind.CRASHED,
            reason.toString(),
            onset,
            summary + ": " + cause(reason),
            Map.of());
  }

  private static String cause(Lifecycle.Reason reason) {
    return switch (reason) {
      case OOM -> "out of memory";
      case WATCHDOG -> "its watchdog found a step that hung";
      case NCCL -> "its GPUs lost contact with one another (NCCL)";
      case CUDA -> "a GPU error";
      case EXCEPTION -> "an error in the server";
    };
  }

  IncidentKind kind() {
    return kind;
  }

  Incident toIncident() {
    return new Incident(kind, null, reason, finding, null);
  }
}
