package tokentail.ingest.topic;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Looks for signs that a server's lines are spread over partitions. Kafka keeps no order between
 * those, and two agents would each take a part of the lines for the whole server.
 */
final class Keying {
  /**
   * A key may change now and then, as with a file's name. Past this, it changes with each record.
   */
  private static final int MOST_CHANGES_IN_A_ROW = 8;

  private static final int MOST_REMEMBERED = 50_000;

  private record Seen(int partition, int keyHash, int changes) {}

  private final boolean onePartition;
  private final boolean seesAll;
  private final Map<String, Seen> servers = new HashMap<>();
  private boolean spread;

  Keying(Feed.Term term) {
    onePartition = term.count() == 1;
    seesAll = term.cursors().size() == term.count();
  }

  /** Notes the key of a record that gave an event of this server. */
  void saw(ServerLog log, byte @Nullable [] key) {
    if (onePartition) {
      return;
    }
    boolean keyless = key == null || key.length == 0;
    int hash = Arrays.hashCode(key);
    Seen before = servers.get(log.key);
    int partition = log.partition.number;
    if (keyless) {
      // A shipper may choose partitions by itself, but only an agent that reads them all can tell.
      spread |= !seesAll || (before != null && before.partition() != partition);
    }
    int changes = before == null || before.keyHash() == hash ? 0 : before.changes() + 1;
    spread |= changes > MOST_CHANGES_IN_A_ROW;
    Seen now = new Seen(partition, hash, changes);
    if (!now.equals(before) && (before != null || servers.size() < MOST_REMEMBERED)) {
      servers.put(log.key, now);
    }
  }

  boolean isSpread() {
    return spread;
  }
}
