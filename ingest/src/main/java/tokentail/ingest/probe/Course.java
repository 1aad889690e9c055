package tokentail.ingest.probe;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.InFlight;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Pause;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;

/** What a server's logs have said of it: what it runs, and whether it should be up. */
final class Course {
  private enum Phase {
    STARTING,
    UP,
    ENDED
  }

  private Phase phase = Phase.UP;
  private Phase beforeStart = Phase.ENDED;
  private long sinceMillis;
  private @Nullable String engine;
  private @Nullable String model;
  private boolean paused;

  /** As {@link Lifecycle#leavesSturdy}. */
  private boolean sturdy;

  /** Whether the log has access lines, without which a pause would not show. */
  private boolean showsRequests;

  /** Whether anything came before the event that is being noted. */
  private boolean known;

  /** Takes up a server of a parser's stored state. Of several logs, the latest change holds. */
  void restore(JsonNode saved, @Nullable String configuredModel) {
    long since = saved.path("since").asLong();
    if (since < sinceMillis) {
      return;
    }
    sinceMillis = since;
    known = true;
    sturdy = saved.path("sturdy").asBoolean();
    paused = saved.has("rest");
    engine = saved.path("engine").asText(engine);
    model = saved.path("model").asText(model == null ? configuredModel : model);
    phase =
        switch (saved.path("state").asText("READY")) {
          case "STARTING" -> Phase.STARTING;
          case "READY", "UNHEALTHY" -> Phase.UP;
          default -> Phase.ENDED;
        };
  }

  /** Returns whether the event shows progress. */
  boolean note(Observation event) {
    engine = event.engine() == null ? engine : event.engine();
    model = event.model() == null ? model : event.model();
    if (event.body() instanceof Lifecycle change) {
      change(change);
      sinceMillis = event.timeMillis();
    }
    known = true;
    if (event.body() instanceof Pause change) {
      paused = change.paused();
    }
    boolean progress = isProgress(event.body());
    if (progress
        && (phase != Phase.ENDED || event.timeMillis() - sinceMillis > Lifecycle.DYING_MILLIS)) {
      phase = Phase.UP;
    }
    return progress;
  }

  private void change(Lifecycle change) {
    Phase next =
        switch (change.state()) {
          case STARTING -> Phase.STARTING;
          case READY -> Phase.UP;
          case UNHEALTHY -> phase;
          case STOPPED -> Phase.ENDED;
          case CRASHED ->
              change.detail() == Lifecycle.Detail.PORT_IN_USE ? ofFirstProcess() : Phase.ENDED;
        };
    if (next == Phase.STARTING && phase != Phase.STARTING) {
      beforeStart = known ? phase : Phase.ENDED;
      showsRequests = false;
    }
    phase = next;
    paused = false;
    sturdy = change.leavesSturdy(sturdy);
  }

  /** A second process that finds the port taken leaves the first as it was. */
  private Phase ofFirstProcess() {
    return phase == Phase.STARTING ? beforeStart : known ? phase : Phase.ENDED;
  }

  private boolean isProgress(Body body) {
    if (body instanceof DecodeBatch line) {
      return line.showsProgress(kind());
    }
    return body instanceof PrefillBatch
        || body instanceof InFlight
        || (body instanceof Request request && !request.failed());
  }

  /** False while it starts, and once its log has told of a stop or a crash. */
  boolean isUp() {
    return phase == Phase.UP;
  }

  boolean isPaused() {
    return paused;
  }

  /** Notes an access line, which may be that of our own question. */
  void sawRequest() {
    showsRequests = true;
  }

  /** Whether a request for a token is known to do no harm. */
  boolean mayGenerate() {
    return sturdy && showsRequests;
  }

  EngineKind kind() {
    return EngineKind.of(engine);
  }

  @Nullable String engine() {
    return engine;
  }

  @Nullable String model() {
    return model;
  }
}
