package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.Lifecycle.Reason;
import tokentail.events.Lifecycle.State;
import tokentail.events.Request;
import tokentail.events.Unrecognised;
import tokentail.ingest.parse.engine.Output.Place;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.stored.StoredNames;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;

/** One server in a log: which engine it runs, with what model, and where it is in its life. */
final class Server {
  /** How long a traceback may take to name its exception, if the log never goes still. */
  private static final long CRASH_WAIT_MILLIS = 10_000;

  /**
   * A server can log a few more batches after its crash. A batch that comes later than this is
   * taken to be from a restarted server, whose start is not in the log.
   */
  private static final long DYING_MILLIS = 120_000;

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

  static final JsonPath MESSAGE = JsonPath.of("message|msg");

  private final UnreadStatistics unread = new UnreadStatistics();
  private final String prefix;
  private final Output out;

  /** SGLang is last, because it alone searches a line instead of matching its start. */
  private final List<Engine> engines =
      List.of(
          new Vllm(this),
          new Ollama(this),
          new LlamaCpp(this),
          new Tgi(this),
          new TensorRtLlm(this),
          new Sglang(this));

  private @Nullable Engine engine;
  private @Nullable String model;
  private @Nullable State state;
  private long stateMillis;
  private @Nullable Place pendingCrash;
  private boolean gaveEvents;

  Server(String prefix, Output out) {
    this.prefix = prefix;
    this.out = out;
  }

  Verdict read(Line line) {
    int start = line.at();
    Engine usual = engine;
    Verdict verdict = usual == null ? Verdict.FOREIGN : usual.read(line);
    for (int i = 0; i < engines.size() && verdict == Verdict.FOREIGN; i++) {
      if (!engines.get(i).equals(usual)) {
        line.moveTo(start);
        verdict = engines.get(i).read(line);
      }
    }
    line.moveTo(start);
    if (verdict != Verdict.RECORD && verdict != Verdict.PART) {
      noteUnread(line);
    }
    return verdict;
  }

  Verdict read(Json record) {
    Verdict verdict = Verdict.FOREIGN;
    for (int i = 0; i < engines.size() && verdict == Verdict.FOREIGN; i++) {
      verdict = engines.get(i).read(record);
    }
    if (verdict == Verdict.FOREIGN && record.has(MESSAGE)) {
      noteUnread(record.get(MESSAGE).line());
    }
    return verdict;
  }

  private void noteUnread(Line line) {
    Unrecognised lines = gaveEvents ? unread.note(line) : null;
    if (lines != null) {
      send(out.here(), model, null, lines);
    }
  }

  List<Engine> engines() {
    return engines;
  }

  LineTime time() {
    return out.time();
  }

  void advise(String message) {
    out.advise(message);
  }

  /** The engine that the server is taken to run. */
  @Nullable Engine engine() {
    return engine;
  }

  boolean runs(Engine candidate) {
    return candidate.equals(engine);
  }

  /**
   * Takes the server to run this engine, unless one is known. If SGLang uses vLLM as a library, its
   * log has lines of both, so a line alone never changes the engine. An event does.
   */
  void suspect(Engine candidate) {
    engine = engine == null ? candidate : engine;
  }

  boolean gaveEvents() {
    return gaveEvents;
  }

  boolean isKnown() {
    return gaveEvents || engine != null;
  }

  /** Gives an event. With no engine named, it is of the one that the server is taken to run. */
  void emit(@Nullable Engine from, @Nullable String worker, Body body) {
    emit(from, null, worker, body);
  }

  /** Gives an event, about another model than the server's if one is named. */
  void emit(@Nullable Engine from, @Nullable String ownModel, @Nullable String worker, Body body) {
    Place here = out.here();
    if (pendingCrash != null && here.timeMillis() > pendingCrash.timeMillis() + CRASH_WAIT_MILLIS) {
      settleCrash();
    }
    if (state != null && state != State.READY && !(body instanceof HttpRequest)) {
      state = hasEnded() && here.timeMillis() <= stateMillis + DYING_MILLIS ? state : null;
    }
    adopt(from);
    if (body instanceof DecodeBatch
        || (body instanceof Request && (engine == null || !engine.kind().printsBatches()))) {
      unread.reset();
    }
    send(here, ownModel == null ? model : ownModel, worker, body);
  }

  Verdict starting(Engine from, @Nullable String newModel) {
    settleCrash();
    adopt(from);
    if (state != State.STARTING || !Objects.equals(model, newModel)) {
      model = newModel;
      change(State.STARTING, null, out.here());
    }
    return Verdict.RECORD;
  }

  /** The server says that it is ready, unhealthy or stopped. */
  Verdict enter(@Nullable Engine from, State next) {
    if (next != State.UNHEALTHY) {
      settleCrash();
    }
    adopt(from);
    // A crash ends in failed health checks and a tidy shutdown, which must not hide it.
    if (next != state && (next == State.READY || !(hasEnded() || pendingCrash != null))) {
      change(next, null, out.here());
    }
    return Verdict.RECORD;
  }

  /** The first sign of a crash, whose reason is still to come. Further signs are ignored. */
  Verdict crashBegins(@Nullable Engine from) {
    adopt(from);
    if (state != State.CRASHED && pendingCrash == null) {
      pendingCrash = out.here();
    }
    return Verdict.RECORD;
  }

  boolean isCrashing() {
    return pendingCrash != null;
  }

  Verdict crashed(@Nullable Engine from, Reason reason) {
    crashBegins(from);
    closeCrash(reason);
    return Verdict.RECORD;
  }

  /** Stops waiting for the reason of a crash. */
  void settleCrash() {
    closeCrash(Reason.EXCEPTION);
  }

  void save(ObjectNode saved) {
    saved.put("prefix", prefix).put("events", gaveEvents);
    if (engine != null) {
      saved.put("engine", engine.kind().toString());
    }
    if (model != null) {
      saved.put("model", model);
    }
    if (state != null) {
      saved.put("state", STATES.of(state)).put("since", stateMillis);
    }
    if (pendingCrash != null) {
      saved
          .putObject("crash")
          .put("file", pendingCrash.file())
          .put("offset", pendingCrash.offset())
          .put("time", pendingCrash.timeMillis())
          .put("estimated", pendingCrash.timeEstimated());
    }
    unread.save(saved);
    engines.forEach(each -> each.save(saved));
  }

  void restore(JsonNode saved) {
    gaveEvents = saved.path("events").asBoolean();
    model = saved.path("model").textValue();
    state = STATES.read(saved.path("state"), out::advise);
    stateMillis = saved.path("since").asLong();
    unread.restore(saved);
    JsonNode crash = saved.path("crash");
    if (crash.isObject()) {
      pendingCrash =
          new Place(
              crash.path("file").asText(),
              Math.max(0, crash.path("offset").asLong()),
              Math.max(0, Dates.checked(crash.path("time").asLong())),
              crash.path("estimated").asBoolean());
    }
    for (Engine each : engines) {
      engine = each.kind().toString().equals(saved.path("engine").asText()) ? each : engine;
      each.restore(saved);
    }
  }

  private boolean hasEnded() {
    return state == State.STOPPED || state == State.CRASHED;
  }

  private void adopt(@Nullable Engine from) {
    engine = from == null ? engine : from;
  }

  private void closeCrash(Reason reason) {
    Place place = pendingCrash;
    if (place != null) {
      pendingCrash = null;
      change(State.CRASHED, reason, place);
    }
  }

  private void change(State next, @Nullable Reason reason, Place place) {
    state = next;
    stateMillis = place.timeMillis();
    send(place, model, null, new Lifecycle(next, reason));
  }

  private void send(Place place, @Nullable String about, @Nullable String worker, Body body) {
    gaveEvents = true;
    out.emit(prefix, place, engine == null ? null : engine.kind().toString(), about, worker, body);
  }
}
