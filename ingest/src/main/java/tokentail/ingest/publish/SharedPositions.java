package tokentail.ingest.publish;

import io.micrometer.core.instrument.Clock;
import java.util.function.Predicate;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;
import tokentail.ingest.source.StoredPositions;

/**
 * The positions that are stored under a {@link tokentail.ingest.source.Lease}.
 *
 * @param partition where they lie in the positions topic
 */
public record SharedPositions(StoredPositions values, int partition) {
  /**
   * Reads those whose names are wanted. It waits for open transactions, so nothing that an earlier
   * holder of the lease can still commit is missed.
   */
  public static SharedPositions read(
      Clients clients, Topics topics, String owner, Predicate<String> wanted, Clock clock) {
    PositionStore store = new PositionStore(clients, topics, owner, Time.of(clock));
    store.keepOnly(wanted);
    store.readAll();
    return new SharedPositions(store.takePositions(), store.partition());
  }
}
