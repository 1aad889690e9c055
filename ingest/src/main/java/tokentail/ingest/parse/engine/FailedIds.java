package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashSet;
import java.util.Set;

/** The requests that failed a moment ago. Every rank reports each, and so may a request log. */
final class FailedIds {
  private static final int REMEMBERED = 1024;

  /** After this, a report with the same id is of another request: clients can choose ids. */
  private static final long REMEMBERED_MILLIS = 60_000;

  private final Set<Integer> hashes = new LinkedHashSet<>();
  private long lastMillis;

  boolean has(String id, long millis) {
    if (!hashes.isEmpty() && millis > lastMillis + REMEMBERED_MILLIS) {
      hashes.clear();
    }
    return !hashes.isEmpty() && hashes.contains(id.hashCode());
  }

  /** Notes a failure, and says whether it is new. */
  boolean add(String id, long millis) {
    boolean known = has(id, millis);
    hashes.add(id.hashCode());
    lastMillis = millis;
    if (hashes.size() > REMEMBERED) {
      hashes.remove(hashes.iterator().next());
    }
    return !known;
  }

  void save(ObjectNode state) {
    if (!hashes.isEmpty()) {
      hashes.forEach(state.putObject("failed_ids").put("time", lastMillis).putArray("seen")::add);
    }
  }

  void restore(JsonNode state) {
    lastMillis = state.path("failed_ids").path("time").asLong();
    state.path("failed_ids").path("seen").forEach(hash -> hashes.add(hash.asInt()));
  }

  int size() {
    return hashes.size();
  }

  void forget() {
    hashes.clear();
  }
}
