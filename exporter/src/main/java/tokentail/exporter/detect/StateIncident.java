package tokentail.exporter.detect;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;
import tokentail.events.text.Words;

/** A state of a server that is an incident in itself, with the words for it. */
final class StateIncident {
  private final Incident incident;

  private StateIncident(
      IncidentKind kind, Place onset, String summary, Map<String, Double> figures) {
    this(new Incident(null, kind, null, null, null, new Finding(onset, summary, figures), null));
  }

  private StateIncident(Incident incident) {
    this.incident = incident;
  }

  /** The onset is the last line that showed progress. */
  static StateIncident stalled(Place onset, double running, @Nullable Double queued) {
    String summary =
        "No token since %s, with %s running"
            .formatted(Words.time(onset.timeMillis()), Words.count(running, "request"));
    return queued == null
        ? new StateIncident(IncidentKind.STALLED, onset, summary, Map.of("running", running))
        : new StateIncident(
            IncidentKind.STALLED,
            onset,
            summary + " and " + Words.amount(queued) + " queued",
            Map.of("running", running, "queued", queued));
  }

  static StateIncident stuckTransfers(Place onset, double requests) {
    return new StateIncident(
        IncidentKind.STALLED,
        onset,
        "No token since %s, with %s waiting for KV cache from a prefill server"
            .formatted(Words.time(onset.timeMillis()), Words.count(requests, "request")),
        Map.of("running", 0.0, "queued", requests));
  }

  static StateIncident silent(Place onset, double running) {
    return new StateIncident(
        IncidentKind.SILENT,
        onset,
        "No line from its node since %s, when it had %s running: it or its shipper is stuck"
            .formatted(Words.time(onset.timeMillis()), Words.count(running, "request")),
        Map.of("running", running));
  }

  static StateIncident unanswered(Place onset) {
    return new StateIncident(
        IncidentKind.STALLED,
        onset,
        "Its log is quiet, and it has not answered a probe since " + Words.time(onset.timeMillis()),
        Map.of());
  }

  static StateIncident unhealthy(Place onset) {
    return new StateIncident(
        IncidentKind.UNHEALTHY,
        onset,
        "It reported itself unwell at %s, and has processed no token since"
            .formatted(Words.time(onset.timeMillis())),
        Map.of());
  }

  /** The onset is the last sign of progress. */
  static StateIncident stuckStarting(Place onset, long beganMillis, Duration limit) {
    return new StateIncident(
        IncidentKind.STUCK_STARTING,
        onset,
        "It began to start at %s, was not ready after %s, and has shown no progress since %s"
            .formatted(
                Words.time(beganMillis),
                Words.duration((double) limit.toSeconds()),
                Words.time(onset.timeMillis())),
        Map.of());
  }

  /** The same crash, as the end of a hang that began earlier. */
  StateIncident afterHangFrom(Place onset) {
    Finding crash = incident.finding();
    double seconds = (crash.onset().timeMillis() - onset.timeMillis()) / 1000.0;
    if (seconds <= 0) {
      return this;
    }
    Finding whole =
        new Finding(
            onset,
            crash.summary() + ". It had hung since " + Words.time(onset.timeMillis()),
            Map.of(Incident.HUNG_SECONDS, seconds));
    return new StateIncident(
        new Incident(
            null, incident.kind(), null, incident.reason(), incident.detail(), whole, null));
  }

  static StateIncident crashed(
      Place onset, Lifecycle.@Nullable Reason reason, Lifecycle.@Nullable Detail detail) {
    String cause =
        detail != null && reason == Lifecycle.Reason.EXCEPTION
            ? ": " + detail.explanation()
            : reason == null
                ? ""
                : ": " + cause(reason) + (detail == null ? "" : " (" + detail.explanation() + ")");
    Finding finding =
        new Finding(onset, "Crashed at " + Words.time(onset.timeMillis()) + cause, Map.of());
    return new StateIncident(
        new Incident(
            null,
            IncidentKind.CRASHED,
            null,
            Objects.toString(reason, null),
            Objects.toString(detail, null),
            finding,
            null));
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
    return incident.kind();
  }

  Incident toIncident() {
    return incident;
  }
}
