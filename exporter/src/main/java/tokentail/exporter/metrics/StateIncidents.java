package tokentail.exporter.metrics;

import tokentail.exporter.incidents.IncidentKind;
import tokentail.exporter.incidents.Place;

/** Keeps a server's incidents in step with its state: stalled, crashed or unhealthy. */
final class StateIncidents {
  private StateIncidents() {}

  /**
   * Opens and ends incidents as the state requires.
   *
   * @param source the server's own labels
   * @param stampMillis the stamp of a line in hand by which to look for a stall, or 0
   * @param latest the server's latest line
   */
  static void review(
      Life life, Models models, Labels source, long stampMillis, Place latest, Judging judging) {
    for (ModelSeries series : models.all()) {
      Worker stalled = life.state() == null ? series.stalledWorker(stampMillis, judging) : null;
      if (stalled == null) {
        series.detector().leave(IncidentKind.STALLED, latest.timeMillis());
      } else if (!series.detector().isOpen(IncidentKind.STALLED)) {
        series
            .detector()
            .enter(stalled.stall(latest), series.subject(source, judging), judging.moment());
      }
    }
    review(
        IncidentKind.CRASHED,
        life.state() == ServerState.CRASHED,
        life,
        models,
        source,
        latest,
        judging);
    review(
        IncidentKind.UNHEALTHY,
        life.state() == ServerState.UNHEALTHY,
        life,
        models,
        source,
        latest,
        judging);
  }

  /** A server with several models has one such incident, under the model that it last ran. */
  private static void review(
      IncidentKind kind,
      boolean holds,
      Life life,
      Models models,
      Labels source,
      Place latest,
      Judging judging) {
    boolean open = false;
    for (ModelSeries series : models.all()) {
      if (!holds) {
        series.detector().leave(kind, latest.timeMillis());
      }
      open |= series.detector().isOpen(kind);
    }
    ModelSeries last = holds && !open ? models.lastLogged() : null;
    if (last != null) {
      last.detector()
          .enter(life.incident(latest.file()), last.subject(source, judging), judging.moment());
    }
  }
}
