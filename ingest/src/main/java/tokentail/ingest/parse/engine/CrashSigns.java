package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.EngineOutput.Place;

/** Gathers one crash from its lines. Its cause can come before the first sign of it, or after. */
final class CrashSigns {
  /** How long a traceback may take to name its exception, if the log never goes still. */
  private static final long WAIT_MILLIS = 10_000;

  /** How long before a crash an error can be its cause. */
  private static final long ERROR_MILLIS = 60_000;

  private @Nullable Place place;
  private Cause cause = Cause.UNKNOWN;
  private boolean mayBeAStop;
  private Cause error = Cause.UNKNOWN;
  private long errorMillis;

  boolean isOpen() {
    return place != null;
  }

  /** Where the first sign was. */
  @Nullable Place place() {
    return place;
  }

  boolean mayBeAStop() {
    return mayBeAStop;
  }

  boolean isOverdue(long millis) {
    return place != null && millis > place.timeMillis() + WAIT_MILLIS;
  }

  void open(Place here, Cause told) {
    place = place == null ? here : place;
    cause = cause.or(told);
  }

  void openUnlessStopped(Place here) {
    open(here, Cause.KILLED);
    mayBeAStop = true;
  }

  /** Notes an error. Of several, the first is the cause of the others. */
  void error(Cause told, long millis) {
    if (told.isKnown()) {
      error = errorAt(millis).or(told);
      errorMillis = millis;
    }
  }

  void forgetError() {
    error = Cause.UNKNOWN;
  }

  /** Gives all that is known of a crash at this time, and forgets it. */
  Cause close(long millis) {
    Cause whole = cause.or(errorAt(millis));
    place = null;
    cause = Cause.UNKNOWN;
    mayBeAStop = false;
    forgetError();
    return whole;
  }

  void save(ObjectNode saved) {
    if (place != null) {
      cause.save(place.save(saved.putObject("crash")));
    }
    if (mayBeAStop) {
      saved.put("may_be_a_stop", true);
    }
    if (error.isKnown()) {
      error.save(saved.putObject("error").put("time", errorMillis));
    }
  }

  void restore(JsonNode saved) {
    place = Place.restore(saved.path("crash"));
    cause = Cause.restore(saved.path("crash"));
    mayBeAStop = place != null && saved.path("may_be_a_stop").asBoolean();
    error = Cause.restore(saved.path("error"));
    errorMillis = saved.path("error").path("time").asLong();
  }

  Cause errorAt(long millis) {
    return millis <= errorMillis + ERROR_MILLIS ? error : Cause.UNKNOWN;
  }
}
