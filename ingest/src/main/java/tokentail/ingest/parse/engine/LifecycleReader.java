package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.Lifecycle.Detail;
import tokentail.events.Lifecycle.State;
import tokentail.events.Request;
import tokentail.ingest.parse.engine.EngineOutput.Place;
import tokentail.ingest.parse.stored.StoredNames;
import tokentail.ingest.parse.text.Checked;

/**
 * Where one server is in its life. Whichever of a stop and a crash comes first is how a run ended:
 * a crash ends in a tidy shutdown, and in a stop the children die noisily.
 */
final class LifecycleReader {
  /** Lines that are no further apart than this belong to one step, such as opening a port. */
  private static final long MOMENT_MILLIS = 10_000;

  /** A process that is heard of at work after this long has started, though it did not say so. */
  private static final long LAUNCH_MILLIS = 600_000;

  private static final StoredNames<State> STATES =
      new StoredNames<>(
          Map.of(
              State.STARTING,
              "STARTING",
              State.READY,
              "READY",
              State.UNHEALTHY,
              "UNHEALTHY",
              State.STOPPED,
              "STOPPED",
              State.CRASHED,
              "CRASHED"));

  private final EngineOutput out;
  private final BiConsumer<Place, Lifecycle> changes;
  private final CrashSigns signs = new CrashSigns();
  private final CrashDoubt doubt = new CrashDoubt();
  private final StartFacts facts = new StartFacts();
  private @Nullable State state;
  private long stateMillis;
  private @Nullable String model;

  /** The first line of a process that has not said yet that it starts, and the model it names. */
  private @Nullable Place launch;

  private @Nullable String launchModel;

  /** The model of a server that had not ended when the last start began, and so may still run. */
  private @Nullable String earlierModel;

  /** Whether the crash was that of a start, so that further work is an earlier server's. */
  private boolean failedStart;

  /** Whether that start found its port taken, which shows that another server runs. */
  private boolean portTaken;

  /** Whether the log has shown this process's start, and nothing in it that forbids a probe. */
  private boolean sturdy;

  LifecycleReader(EngineOutput out, BiConsumer<Place, Lifecycle> changes) {
    this.out = out;
    this.changes = changes;
  }

  @Nullable String model() {
    return model;
  }

  boolean isLaunching() {
    return launch != null;
  }

  boolean isStarting() {
    return launch != null || state == State.STARTING;
  }

  /** When the start began, or null if none is under way. */
  @Nullable Long startedAtMillis() {
    return state == State.STARTING && !isCrashing() ? stateMillis : null;
  }

  boolean hasCrashed() {
    return state == State.CRASHED;
  }

  /** For a line that comes before {@code starting}. An open crash is the last process's. */
  StartFacts factsOfLaunch() {
    settleCrash();
    return facts;
  }

  /** For a line that comes before {@code ready}. What is said at another time is dropped. */
  StartFacts factsOfLoading() {
    return isStarting() || state == null ? facts : new StartFacts();
  }

  /** Whether it starts, or became ready a moment ago. */
  boolean isNew() {
    return isStarting() || (state == State.READY && now() <= stateMillis + MOMENT_MILLIS);
  }

  boolean isCrashing() {
    return signs.isOpen();
  }

  boolean isDown() {
    return hasEnded() || isCrashing();
  }

  void unknownMessage() {
    doubt.unknownMessage(now());
  }

  /**
   * Notes a record other than a change of state. Returns whether it proves the last crash false.
   */
  boolean works(Body body, long millis) {
    if (doubt.holdsBack() ? doubt.isOverdue(millis) : signs.isOverdue(millis)) {
      settleCrash();
    }
    doubt.record(body, millis);
    dropCrashIfContradicted(false);
    boolean withdrawn = state == State.CRASHED && !failedStart && doubt.withdraws();
    if (withdrawn) {
      doubt.reset(false);
      state = null;
    }
    runs(body, millis);
    return withdrawn;
  }

  private void dropCrashIfContradicted(boolean still) {
    if (doubt.drops(still)) {
      signs.close(now());
      doubt.reset(false);
    }
  }

  /** The log has stopped growing for now. */
  void still() {
    dropCrashIfContradicted(true);
    settleCrash();
  }

  private void runs(Body body, long millis) {
    if (launch != null && millis > launch.timeMillis() + LAUNCH_MILLIS) {
      forgetLaunch();
    }
    if (body instanceof HttpRequest request) {
      if (failedStart && request.status() < 500) {
        returnToEarlierServer();
      }
      return;
    }
    if (failedStart) {
      returnToEarlierServer();
    }
    if (state != null && state != State.READY) {
      // Work long after the end is that of a restarted server, whose start is not in the log.
      state = hasEnded() && millis <= stateMillis + Lifecycle.DYING_MILLIS ? state : null;
    }
    if (!(body instanceof Request request && request.failed())) {
      signs.forgetError();
    }
  }

  /**
   * A new process has begun, whose start is announced later, with its model's true name. If it
   * fails before that, the start is given together with the crash.
   */
  void launches(@Nullable String named) {
    settleCrash();
    signs.forgetError();
    launch = launch == null ? out.here() : launch;
    launchModel = named == null ? launchModel : named;
  }

  /** A new process has begun, so a stop before it does not explain its death. */
  void forgetStop() {
    state = state == State.STOPPED ? null : state;
  }

  void starting(@Nullable String named) {
    settleCrash();
    signs.forgetError();
    start(named, out.here());
  }

  void ready() {
    settleCrash();
    signs.forgetError();
    forgetLaunch();
    if (failedStart) {
      returnToEarlierServer();
    }
    earlierModel = null;
    if (state != State.READY) {
      change(State.READY, null, out.here());
    }
    facts.clear();
  }

  void unhealthy() {
    if (state != State.UNHEALTHY && !isDown()) {
      change(State.UNHEALTHY, null, out.here());
    }
  }

  /** The server was asked to stop. */
  void stopping() {
    if (signs.mayBeAStop()) {
      signs.close(now());
    }
    if (portTaken) {
      returnToEarlierServer();
    }
    stopped();
  }

  /** The server has shut down, as it also does after a crash. */
  void stopped() {
    settleCrash();
    forgetLaunch();
    if (!hasEnded()) {
      change(State.STOPPED, null, out.here());
    }
  }

  /** An error that the server may survive. It gives the cause of a crash that soon follows. */
  void error(Cause cause) {
    signs.error(cause, now());
  }

  /** What the errors of the last minute tell, if no work has followed them. */
  Cause recentError() {
    return signs.errorAt(now());
  }

  /** The server has survived its errors. */
  void recovered() {
    signs.forgetError();
  }

  /** Gives the events of a step the model of one part of the server, such as a router's child. */
  void about(@Nullable String part, Runnable step) {
    String own = model;
    model = part;
    step.run();
    model = own;
  }

  /** A sign of a crash, whose cause may be still to come. */
  void crashBegins(Cause cause) {
    if (portTaken && now() > stateMillis + MOMENT_MILLIS) {
      returnToEarlierServer();
    }
    if (cause.endsAStart()) {
      forgetStop();
    }
    doubt.sign(!isDown(), now());
    if (!hasEnded() || launch != null) {
      signs.open(out.here(), cause);
    }
  }

  /** A child got SIGTERM or SIGINT. That is a crash, unless the server says that it got one too. */
  void childStopped() {
    if (!isDown()) {
      signs.openUnlessStopped(out.here());
    }
  }

  void crashed(Cause cause) {
    crashBegins(cause);
    if (!doubt.holdsBack()) {
      settleCrash();
    }
  }

  /** The exception that a crash waited for, which outweighs the errors before it. */
  void explained(Cause cause) {
    signs.forgetError();
    if (signs.mayBeAStop()) {
      signs.error(cause, now());
    } else if (doubt.holdsBack()) {
      signs.open(out.here(), cause);
    } else {
      crashed(cause);
    }
  }

  /** Stops waiting for the cause of a crash. */
  void settleCrash() {
    Place place = signs.place();
    if (place == null) {
      return;
    }
    Cause cause = signs.close(place.timeMillis());
    doubt.given();
    if (launch != null) {
      start(launchModel, launch);
    }
    boolean inStart = state == State.STARTING;
    change(State.CRASHED, cause, place);
    portTaken = cause.detail() == Detail.PORT_IN_USE;
    failedStart = portTaken || (inStart && earlierModel != null);
  }

  void save(ObjectNode saved) {
    if (model != null) {
      saved.put("model", model);
    }
    if (state != null) {
      saved.put("state", STATES.of(state)).put("since", stateMillis);
    }
    if (launch != null) {
      launch.save(saved.putObject("launch")).put("model", launchModel);
    }
    if (earlierModel != null) {
      saved.put("earlier_model", earlierModel);
    }
    if (failedStart) {
      saved.put("failed_start", true).put("port_taken", portTaken);
    }
    if (sturdy) {
      saved.put("sturdy", true);
    }
    signs.save(saved);
    doubt.save(saved);
    facts.save(saved);
  }

  void restore(JsonNode saved) {
    model = Checked.text(saved.path("model").textValue());
    state = STATES.read(saved.path("state"), out::advise);
    stateMillis = saved.path("since").asLong();
    launch = Place.restore(saved.path("launch"));
    launchModel = Checked.text(saved.path("launch").path("model").textValue());
    earlierModel = Checked.text(saved.path("earlier_model").textValue());
    failedStart = saved.path("failed_start").asBoolean();
    portTaken = saved.path("port_taken").asBoolean();
    sturdy = saved.path("sturdy").asBoolean();
    signs.restore(saved);
    doubt.restore(saved);
    facts.restore(saved);
  }

  private void start(@Nullable String named, Place place) {
    forgetLaunch();
    if (state != State.STARTING && !failedStart) {
      earlierModel = hasEnded() ? null : model;
    }
    if (state != State.STARTING || !Objects.equals(model, named)) {
      model = named;
      change(State.STARTING, null, place);
    }
  }

  private void returnToEarlierServer() {
    model = earlierModel == null ? model : earlierModel;
    earlierModel = null;
    state = null;
    failedStart = false;
    portTaken = false;
  }

  private void forgetLaunch() {
    launch = null;
    launchModel = null;
  }

  private boolean hasEnded() {
    return state == State.STOPPED || state == State.CRASHED;
  }

  private long now() {
    return out.time().millis();
  }

  private void change(State next, @Nullable Cause cause, Place place) {
    state = next;
    stateMillis = place.timeMillis();
    if (next != State.CRASHED && next != State.UNHEALTHY) {
      doubt.reset(true);
    }
    failedStart = false;
    portTaken = false;
    Lifecycle event =
        next == State.STARTING || next == State.READY
            ? facts.event(next)
            : cause == null
                ? new Lifecycle(next, null)
                : new Lifecycle(next, cause.reason(), cause.detail());
    if (next != State.UNHEALTHY) {
      facts.clear();
    }
    sturdy = event.leavesSturdy(sturdy);
    changes.accept(place, event);
  }
}
