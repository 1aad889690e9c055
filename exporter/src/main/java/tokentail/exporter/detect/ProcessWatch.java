package tokentail.exporter.detect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Pause;
import tokentail.events.Probe;

/**
 * Follows one server's process from its start to its death, and keeps its incidents in step with
 * its state: stuck in its start, stalled, silent, crashed or unhealthy. A server with several
 * models has a crash under the one that it last ran.
 */
public final class ProcessWatch {
  /** The server whose process is watched. */
  public interface Server {
    List<? extends WatchedModel> models();

    /** The model that it last ran. */
    WatchedModel running();

    long idleAfterMillis();
  }

  /** SGLang's watchdog fires 5 to 8 minutes into a hang, by default. */
  private static final long LONGEST_WATCHDOG_MILLIS = Duration.ofMinutes(10).toMillis();

  private final ProcessState life = new ProcessState();
  private final Takeover takeover = new Takeover();

  /** Null unless a start is under way. */
  private @Nullable StartWatch start;

  public ProcessWatch() {}

  /** The state that overrides what the load shows, or null for a running server. */
  public @Nullable ServerState state() {
    return life.state();
  }

  public boolean isDead() {
    return life.isDead();
  }

  public void sawHttp(HttpRequest http) {
    takeover.sawHttp();
    // It serves, though it has not said that it is ready.
    if (http.status() / 100 == 2 && (http.isInference() || http.path().startsWith("/health"))) {
      start = null;
    }
  }

  /** Takes a notice, and returns whether it was about the process. */
  public boolean notice(Notice.Kind kind, Place place, Server server, Moment moment) {
    switch (kind) {
      case FALSE_CRASH -> withdrawCrash(server);
      case START_PROGRESS, START_WAITING -> {
        if (start != null) {
          start.line(place, kind == Notice.Kind.START_PROGRESS, moment);
        }
      }
      case ENGINE_LOADED -> start = null;
      case LOG_GAP, UNREACHABLE ->
          server.models().forEach(model -> model.resume(place, moment.readAtMillis()));
      case LOG_DELETED -> giveUp(place, server, moment);
      default -> {
        return false;
      }
    }
    return true;
  }

  /** Says that a crashed server is not meant to come back, which ends its incident. */
  public void giveUp(Place place, Server server, Moment moment) {
    life.giveUp();
    new Step(server, moment).leave(IncidentKind.CRASHED, place);
    server.models().forEach(model -> model.detector().forgetCrash());
  }

  /** Call it before a start is applied, while the server still has the model that it ran. */
  public void beforeStart(Place place, Server server, Moment moment) {
    Step step = new Step(server, moment);
    server.models().forEach(model -> step.reviewStall(model, place.timeMillis(), place));
    Place lastProgress = takeover.lastProgress();
    if (step.isOpen(IncidentKind.STALLED) && takeover.endsAHang()) {
      step.killed(requireNonNullElse(lastProgress, place), place);
      server.models().forEach(WatchedModel::restart);
      life.change(new Lifecycle(Lifecycle.State.STOPPED, null), moment.readAtMillis(), place);
    }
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
    start = outcome == Probe.Outcome.ALIVE ? null : start;
    Lifecycle change = life.probed(outcome, place);
    if (change != null) {
      new Step(server, moment).change(change, place);
    }
  }

  /** Forgets the open crash, as if it had never been. */
  private void withdrawCrash(Server server) {
    Lifecycle.Reason reason = life.withdrawCrash();
    for (WatchedModel model : server.models()) {
      if (reason != null
          && model.detector().withdraw(IncidentKind.CRASHED, model.subject()) != null) {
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
    boolean stalled = step.isOpen(IncidentKind.STALLED);
    if (stalled) {
      step.withdraw(IncidentKind.UNHEALTHY);
    }
    step.review(IncidentKind.UNHEALTHY, life.state() == ServerState.UNHEALTHY && !stalled, latest);
    step.reviewStart(latest);
    for (WatchedModel model : server.models()) {
      step.reviewSilence(model, silentThroughMillis, latest);
      model.detector().setDown(stalled || life.isDead() || start != null, model.subject(), moment);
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
      Place hungSince =
          change.state() == Lifecycle.State.CRASHED ? takeOverHang(change, place) : null;
      boolean newProcess = life.change(change, moment.readAtMillis(), place);
      if (change.state() == Lifecycle.State.STARTING) {
        leave(IncidentKind.STUCK_STARTING, place);
        start = new StartWatch(place.timeMillis(), place);
        start.line(place, true, moment);
      }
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
        StateIncident crash = life.incident(place.file());
        enter(server.running(), hungSince == null ? crash : crash.afterHangFrom(hungSince));
      }
    }

    /**
     * One fault is one incident, so a crash takes the place of the hang that led to it. Returns
     * when that began.
     */
    private @Nullable Place takeOverHang(Lifecycle crash, Place place) {
      Place onset = withdrawHang();
      Place lastProgress = takeover.lastProgress();
      // An SGLang that hangs with an empty queue looks idle until its watchdog fires.
      boolean timedOut =
          crash.reason() == Lifecycle.Reason.WATCHDOG
              && life.isUp()
              && lastProgress != null
              && place.timeMillis() - lastProgress.timeMillis() <= LONGEST_WATCHDOG_MILLIS;
      return timedOut
              && (onset == null || requireNonNull(lastProgress).timeMillis() < onset.timeMillis())
          ? lastProgress
          : onset;
    }

    private @Nullable Place withdrawHang() {
      Place onset = null;
      for (IncidentKind kind : IncidentKind.HANGS) {
        Place own = withdraw(kind);
        onset = own == null ? onset : own;
      }
      return onset;
    }

    /** Returns its onset, if it was open. */
    @Nullable Place withdraw(IncidentKind kind) {
      Place onset = null;
      for (WatchedModel model : server.models()) {
        Incident dropped = model.detector().withdraw(kind, model.subject());
        onset = dropped == null ? onset : dropped.finding().onset();
      }
      return onset;
    }

    boolean isOpen(IncidentKind kind) {
      for (WatchedModel model : server.models()) {
        if (model.detector().isOpen(kind)) {
          return true;
        }
      }
      return false;
    }

    void reviewStart(Place latest) {
      start = life.state() == ServerState.STARTING ? start : null;
      StateIncident stuck =
          start == null
              ? null
              : start.stuck(moment, server.running().subject().objective().maxStart());
      if (stuck == null) {
        leave(IncidentKind.STUCK_STARTING, latest);
      } else {
        enter(server.running(), stuck);
      }
    }

    @Override
    public void killed(Place lastProgress, Place before) {
      withdrawHang();
      Lifecycle death = ProcessState.KILLED;
      server.running().countCrash(requireNonNull(death.reason()));
      enter(server.running(), StateIncident.crashed(lastProgress, death.reason(), death.detail()));
      leave(IncidentKind.CRASHED, before);
    }

    void reviewStall(WatchedModel model, long stampMillis, Place latest) {
      Place unanswered = life.unanswered();
      long stamp = stampMillis == 0 ? model.lastBatchMillis() : stampMillis;
      StallWatch stalled =
          life.state() == null || life.state() == ServerState.UNHEALTHY || unanswered != null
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
      } else if (!isOpen(kind)) {
        enter(server.running(), life.incident(latest.file()));
      }
    }

    private void enter(WatchedModel model, StateIncident incident) {
      model.detector().enter(incident, model.subject(), moment);
    }

    void leave(IncidentKind kind, Place place) {
      for (WatchedModel model : server.models()) {
        model.detector().leave(kind, place.timeMillis(), model.subject());
      }
    }
  }
}
