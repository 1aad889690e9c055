package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import tokentail.ingest.parse.stored.StoredNames;

/** Counts a request once when several of SGLang's request logs report it. The first one wins. */
final class RequestIds {
  /** The logs that can share a file. */
  enum Log {
    TIME_STATS,
    FINISH,
    EXPORT
  }

  private static final StoredNames<Log> NAMES =
      new StoredNames<>(
          Map.of(Log.TIME_STATS, "TIME_STATS", Log.FINISH, "FINISH", Log.EXPORT, "EXPORT"));

  /** Between two reports of a request come at most the other requests of its batch. */
  private static final int REMEMBERED = 1024;

  private final Map<Integer, Log> hashes = new LinkedHashMap<>();
  private final Set<Log> logs = EnumSet.noneOf(Log.class);

  /**
   * Whether over {@link #REMEMBERED} requests came from one log and none from another. Only that
   * log is on, as is usual, so ids are neither remembered nor stored until a second one shows.
   */
  private boolean alone;

  boolean isNew(String id, Log log) {
    alone = !logs.add(log) && alone;
    Log first = alone ? null : hashes.putIfAbsent(id.hashCode(), log);
    if (hashes.size() > REMEMBERED) {
      hashes.remove(hashes.keySet().iterator().next());
      alone = logs.size() == 1;
      if (alone) {
        hashes.clear();
      }
    }
    return first == null || first == log;
  }

  boolean has(String id) {
    return hashes.containsKey(id.hashCode());
  }

  void clear() {
    hashes.clear();
    logs.clear();
    alone = false;
  }

  void save(ObjectNode state) {
    if (!logs.isEmpty()) {
      ObjectNode saved = state.putObject("request_ids").put("alone", alone);
      logs.forEach(log -> saved.withArrayProperty("logs").add(NAMES.of(log)));
      hashes.forEach((hash, log) -> saved.withArrayProperty("seen").add(hash).add(NAMES.of(log)));
    }
  }

  void restore(JsonNode state, Consumer<String> warnings) {
    JsonNode saved = state.path("request_ids");
    alone = saved.path("alone").asBoolean();
    for (JsonNode name : saved.path("logs")) {
      Log log = NAMES.read(name, warnings);
      if (log != null) {
        logs.add(log);
      }
    }
    JsonNode seen = saved.path("seen");
    for (int i = 0; i + 1 < seen.size(); i += 2) {
      Log log = NAMES.read(seen.path(i + 1), warnings);
      if (log != null) {
        hashes.put(seen.path(i).asInt(), log);
      }
    }
  }

  int size() {
    return hashes.size();
  }

  void forget() {
    hashes.clear();
  }
}
