package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.LineTime;

/** Where a log's servers send their events. */
public interface EngineOutput {
  /** Where and when a record was written. */
  record Place(String file, long offset, long timeMillis, boolean timeEstimated) {
    /** This place at the time that a record gives itself, unless that is {@link Dates#NONE}. */
    public Place at(long millis) {
      return millis == Dates.NONE ? this : new Place(file, offset, millis, false);
    }

    ObjectNode save(ObjectNode saved) {
      return saved
          .put("file", file)
          .put("offset", offset)
          .put("time", timeMillis)
          .put("estimated", timeEstimated);
    }

    static @Nullable Place restore(JsonNode saved) {
      return saved.isObject()
          ? new Place(
              saved.path("file").asText(),
              Math.max(0, saved.path("offset").asLong()),
              Math.max(0, Dates.checked(saved.path("time").asLong())),
              saved.path("estimated").asBoolean())
          : null;
    }
  }

  /** The time of the line being read. */
  LineTime time();

  /** The place of the line being read. */
  Place here();

  /**
   * The likeliest time of a backlog's line that begins a clock with no date, such as an uptime. It
   * is the file's modification time, less the time that the lines from here on span.
   */
  default long estimateFromTheEnd() {
    return time().millis();
  }

  /** Gives an event. The prefix is the server's name in the log, or empty. */
  void emit(
      String prefix,
      Place place,
      @Nullable String engine,
      @Nullable String model,
      @Nullable String worker,
      Body body);

  /** Tells the user, once, of something that hides records. */
  void advise(String message);
}
