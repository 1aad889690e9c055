package tokentail.exporter.detect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;
import tokentail.events.Pause;
import tokentail.events.Probe;

/**
 * Follows one server's process from its start to its death, and keeps its incidents in step with
 * its state: stalled, silent, crashed or unhealthy. A server with several models has a crash under
 * the one that it last ran.
 */
public final class ProcessWatch {
  /** The server whose process is watched. */
  public interface Server {
    List<? extends WatchedModel> models();

    /** The model that it last ran. */
    WatchedModel running();

    long idleAfterMillis();
  }

  private final ProcessState life = new ProcessState();
  private final Takeover takeover = new Takeover();

  public ProcessWatch() {}

  /** The state that overrides what the load shows, or null for a running server. */
  public @Nullable ServerState state() {
    return life.state();
  }

  public boolean isDead() {
    return life.isDead();
  }

  public void sawHttp() {
    takeover.sawHttp();
  }

  /** Notes that tokens were processed. */
  public void progress(Place place, boolean onlyPrefill, Server server, Moment moment) {
    takeover.progress(place, onlyPrefill);
    if (life.progress(moment.readAtMillis(), place.timeMillis())) {
      server.models().forEach(WatchedModel::restart);
    }
  }

  /**
   * {@code workLeft} is whether the lines before this one show requests that were yet to finish.
   */
  public void lifecycle(
      Lifecycle change, Place place, boolean workLeft, Server server, Moment moment) {
    takeover.line(change, place, life.isUp(), workLeft, new Step(server, moment));
  }

  public void pause(Pause change, Place place, Server server, Moment moment) {
    if (life.pause(change.paused())) {
      server.models().forEach(model -> model.resume(place, moment.readAtMillis()));
    }
  }

  public void probed(Probe.Outcome outcome, Place place, Server server, Moment moment) {
    Lifecycle change = life.probed(outcome, place);
    if (change != null) {
      new Step(server, moment).change(change, place);
    }
  }

  /** Forgets the open crash, as if it had never been. */
  public void withdrawCrash(Server server) {
    Lifecycle.Reason reason = life.withdrawCrash();
    for (WatchedModel model : server.models()) {
      if (reason != null && model.detector().withdrawCrash(model.subject())) {
        model.uncountCrash(reason);
      }
    }
  }

  /**
   * Opens and ends incidents as the state requires.
   *
   * @param stampMillis the stamp of a line in hand by which to look for a stall, or 0
   * @param silentThroughMillis the time up to which the server's node has sent nothing, or 0 if it
   *     sends
   * @param latest the server's latest line
   */
  public void review(
      long stampMillis, long silentThroughMillis, Place latest, Server server, Moment moment) {
    Step step = new Step(server, moment);
    takeover.elapse(stampMillis, step);
    for (WatchedModel model : server.models()) {
      step.reviewStall(model, stampMillis, latest);
    }
    step.review(IncidentKind.CRASHED, life.state() == ServerState.CRASHED, latest);
    step.review(IncidentKind.UNHEALTHY, life.state() == ServerState.UNHEALTHY, latest);
    for (WatchedModel model : server.models()) {
      step.reviewSilence(model, silentThroughMillis, latest);
    }
  }

  private final class Step implements Takeover.Step {
    private final Server server;
    private final Moment moment;

    Step(Server server, Moment moment) {
      this.server = server;
      this.moment = moment;
    }

    @Override
    public Moment moment() {
      return moment;
    }

    @Override
    public long idleAfterMillis() {
      return server.idleAfterMillis();
    }

    @Override
    public void change(Lifecycle change, Place place) {
      boolean newProcess = life.change(change, moment.readAtMillis(), place);
      for (WatchedModel model : server.models()) {
        if (newProcess) {
          model.restart();
        }
        if (newProcess || life.isDead()) {
          model.detector().restart(model.subject(), moment);
        }
        if (life.state() == ServerState.STOPPED) {
          model.detector().stopped(model.subject(), moment);
        }
      }
      if (change.state() == Lifecycle.State.CRASHED) {
        leave(IncidentKind.CRASHED, place);
        server
            .running()
            .countCrash(requireNonNullElse(change.reason(), Lifecycle.Reason.EXCEPTION));
        enter(server.running(), life.incident(place.file()));
      }
    }

    @Override
    public void killed(Place lastProgress, Place before) {
      Lifecycle death = ProcessState.KILLED;
      server.running().countCrash(requireNonNull(death.reason()));
      enter(server.running(), StateIncident.crashed(lastProgress, death.reason(), death.detail()));
      leave(IncidentKind.CRASHED, before);
    }

    void reviewStall(WatchedModel model, long stampMillis, Place latest) {
      Place unanswered = life.unanswered();
      long stamp = stampMillis == 0 ? model.lastBatchMillis() : stampMillis;
      StallWatch stalled =
          life.state() == null || unanswered != null
              ? model.findWorker(
                  worker ->
                      worker.isStalled(
                          moment.hostMillis(), stamp, idleAfterMillis(), model.engine()))
              : null;
      if (stalled == null && (unanswered == null || !model.equals(server.running()))) {
        model.detector().leave(IncidentKind.STALLED, latest.timeMillis(), model.subject());
      } else if (!model.detector().isOpen(IncidentKind.STALLED)) {
        enter(
            model,
            stalled != null
                ? stalled.stall(latest)
                : StateIncident.unanswered(requireNonNull(unanswered)));
      }
    }

    /** A worker is silent if it would be stalled, had its node's lines come up to this time. */
    void reviewSilence(WatchedModel model, long throughMillis, Place latest) {
      StallWatch silent =
          throughMillis == 0
                  || life.state() != null
                  || model.detector().isOpen(IncidentKind.STALLED)
              ? null
              : model.findWorker(
                  worker ->
                      worker.state(throughMillis, idleAfterMillis(), model.engine())
                          == ServerState.STALLED);
      if (silent == null) {
        model.detector().leave(IncidentKind.SILENT, latest.timeMillis(), model.subject());
      } else {
        enter(model, silent.silence(latest));
      }
    }

    void review(IncidentKind kind, boolean holds, Place latest) {
      if (!holds) {
        leave(kind, latest);
      } else if (server.models().stream().noneMatch(model -> model.detector().isOpen(kind))) {
        enter(server.running(), life.incident(latest.file()));
      }
    }

    private void enter(WatchedModel model, StateIncident incident) {
      model.detector().enter(incident, model.subject(), moment);
    }

    private void leave(IncidentKind kind, Place place) {
      for (WatchedModel model : server.models()) {
        model.detector().leave(kind, place.timeMillis(), model.subject());
      }
    }
  }
}
