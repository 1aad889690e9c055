package tokentail.ingest.source;

import java.util.List;
import java.util.function.Function;
import tokentail.events.Source;

/**
 * The changes of position that must be committed together with a batch of events. Another thread
 * uses it while reading goes on, so nothing in it may change.
 *
 * @param logOf names the log that gave an event of that batch. It is asked only when Kafka refuses
 *     a record, so that the other logs can be committed without that record's log.
 */
public record Advance(List<PositionChange<?>> changes, Function<Source, String> logOf) {
  public Advance {
    changes = List.copyOf(changes);
  }
}
