package tokentail.exporter.metrics;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;
import tokentail.exporter.incidents.Incident;
import tokentail.exporter.incidents.IncidentKind;
import tokentail.exporter.incidents.Place;
import tokentail.exporter.incidents.StateIncident;

/**
 * Carries out the changes in one server's life, and keeps its incidents in step with its state:
 * stalled, crashed or unhealthy. A server with several models has a crash under the one that it
 * last ran.
 *
 * @param source the server's own labels
 */
record LifeChanges(Life life, Models models, Labels source, Judging judging)
    implements Takeover.Conclusions {
  @Override
  public void change(Lifecycle change, Place place) {
    boolean newProcess = life.change(change, judging.moment().readAtMillis(), place);
    for (ModelSeries series : models.all()) {
      if (newProcess) {
        series.restart();
      }
      if (newProcess || life.isDead()) {
        series.detector().restart(series.subject(source, judging), judging.moment());
      }
    }
    if (change.state() == Lifecycle.State.CRASHED) {
      leave(IncidentKind.CRASHED, place);
      running()
          .counters()
          .addCrash(requireNonNullElse(change.reason(), Lifecycle.Reason.EXCEPTION));
      enter(running(), life.incident(place.file()));
    }
  }

  @Override
  public void killed(Place lastProgress, Place before) {
    running().counters().addCrash(requireNonNull(Life.KILLED.reason()));
    enter(
        running(), StateIncident.crashed(lastProgress, Life.KILLED.reason(), Life.KILLED.detail()));
    leave(IncidentKind.CRASHED, before);
  }

  /** Forgets the open crash, as if it had never been. */
  void withdrawCrash(@Nullable Follower follower) {
    Lifecycle.Reason reason = life.withdrawCrash();
    if (reason == null) {
      return;
    }
    for (ModelSeries series : models.all()) {
      Incident crash = series.detector().withdrawCrash();
      if (crash != null) {
        series.counters().withdrawCrash(reason);
        if (follower != null) {
          follower.withdrawn(crash);
        }
      }
    }
  }

  /**
   * Opens and ends incidents as the state requires.
   *
   * @param stampMillis the stamp of a line in hand by which to look for a stall, or 0
   * @param latest the server's latest line
   */
  void reviewIncidents(long stampMillis, Place latest) {
    Place unanswered = life.unanswered();
    for (ModelSeries series : models.all()) {
      Worker stalled =
          life.state() == null || unanswered != null
              ? series.stalledWorker(stampMillis, judging)
              : null;
      if (stalled == null && (unanswered == null || !series.equals(running()))) {
        series
            .detector()
            .leave(IncidentKind.STALLED, latest.timeMillis(), series.subject(source, judging));
      } else if (!series.detector().isOpen(IncidentKind.STALLED)) {
        enter(
            series,
            stalled != null
                ? stalled.stall(latest)
                : StateIncident.unanswered(requireNonNull(unanswered)));
      }
    }
    review(IncidentKind.CRASHED, life.state() == ServerState.CRASHED, latest);
    review(IncidentKind.UNHEALTHY, life.state() == ServerState.UNHEALTHY, latest);
  }

  /** {@code throughMillis} is the time up to which its node has sent nothing, or 0 if it sends. */
  void reviewSilence(long throughMillis, Place latest) {
    for (ModelSeries series : models.all()) {
      Worker silent =
          throughMillis == 0
                  || life.state() != null
                  || series.detector().isOpen(IncidentKind.STALLED)
              ? null
              : series.silentWorker(throughMillis, judging.idleAfterMillis());
      if (silent == null) {
        series
            .detector()
            .leave(IncidentKind.SILENT, latest.timeMillis(), series.subject(source, judging));
      } else {
        enter(series, silent.silence(latest));
      }
    }
  }

  private void review(IncidentKind kind, boolean holds, Place latest) {
    if (!holds) {
      leave(kind, latest);
    } else if (models.all().stream().noneMatch(series -> series.detector().isOpen(kind))) {
      enter(running(), life.incident(latest.file()));
    }
  }

  private void enter(ModelSeries series, StateIncident incident) {
    series.detector().enter(incident, series.subject(source, judging), judging.moment());
  }

  private void leave(IncidentKind kind, Place place) {
    for (ModelSeries series : models.all()) {
      series.detector().leave(kind, place.timeMillis(), series.subject(source, judging));
    }
  }

  private ModelSeries running() {
    return requireNonNull(models.lastLogged());
  }
}
