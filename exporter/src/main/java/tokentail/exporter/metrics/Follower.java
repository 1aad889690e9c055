package tokentail.exporter.metrics;

import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.exporter.incidents.Incident;
import tokentail.exporter.story.Reading;
import tokentail.exporter.story.Story;

/** Follows one server through a history, and keeps what its fleet forgets. */
public interface Follower {
  /** The story for the fleet to write, in place of its own short one. */
  Story story();

  /** An event of the server's log has been applied. It has a reading if it tells of the load. */
  void saw(Observation event, @Nullable Reading reading);

  /** An incident has opened, or has ended. */
  void incident(@Nullable String model, Incident incident);

  /** The server has these labels from now on, since another agent reads it. */
  void movedTo(Labels source);

  /** An open incident has proved to be none. */
  void withdrawn(Incident incident);
}
