package tokentail.exporter.fleet;

import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.exporter.advice.Symptoms;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentChange;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.story.LoadSample;
import tokentail.exporter.story.Story;

/**
 * Is told of each change in one server. It may outlive the server, and so keep what the fleet
 * forgets.
 */
public interface ServerListener {
  ServerListener NONE = new ServerListener() {};

  /** The story for the fleet to write. */
  default Story story() {
    return Story.recent();
  }

  /** Where the fleet gathers what advice rests on. */
  default Symptoms symptoms() {
    return Symptoms.recent();
  }

  /** Tokens or requests of the server have been counted. */
  default void counted(long timeMillis, @Nullable String model, Tallied what, double amount) {}

  /** An event of the server's log has been applied. It has a sample if it tells of the load. */
  default void saw(Observation event, @Nullable LoadSample load) {}

  default void incident(IncidentChange change, @Nullable String model, Incident incident) {}

  /**
   * A review has found the server in another state, or with another engine or model among its
   * labels.
   */
  default void stateChanged(long timeMillis, Labels labels, ServerState state) {}

  /** The event that it saw last was the last of a file. Another file may still follow. */
  default void logEnded() {}

  /** The server has these labels from now on, since another agent reads it. */
  default void movedTo(Labels source) {}
}
