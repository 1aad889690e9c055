package tokentail.ingest.source;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import tokentail.events.Observation;

/** A configured set of logs. It knows nothing of where its events and positions go. */
public interface LogSource {
  /**
   * Describes which logs this source reads, in a few small JSON objects. They are stored, and
   * agents of other releases read them.
   */
  List<JsonNode> claim();

  /**
   * The names of the logs that both this source and another agent's claim cover at this moment.
   * Objects that another kind of source wrote are ignored.
   */
  Set<String> sharedWith(List<JsonNode> otherClaim);

  /**
   * Starts to read where the stored positions left off.
   *
   * @param taken the logs that a running agent keeps for itself, which must be left alone
   * @param sink takes the events, each log's in order, during calls to the reader
   */
  SourceReader open(StoredPositions stored, Set<String> taken, Consumer<Observation> sink);

  /** What has been read, such as "111 events from 4 files". */
  String total();

  /** Whether some log that was asked for could not be read, or not to its end. */
  boolean isIncomplete();
}
