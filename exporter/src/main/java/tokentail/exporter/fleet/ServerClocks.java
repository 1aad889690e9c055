package tokentail.exporter.fleet;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.Behind;
import tokentail.events.Heartbeat;
import tokentail.exporter.labels.LabelText;

/**
 * How far each server of a host has been read, while they differ.
 *
 * @param behind by the key of a {@link Behind} selector, and then by its value
 */
record ServerClocks(long othersMillis, Map<String, Map<String, Long>> behind) {
  /**
   * The clocks after a heartbeat, or null if the host's read-through serves for all. A restarted
   * agent may claim less than it had read, so each clock keeps the time that it had reached.
   */
  static @Nullable ServerClocks after(
      @Nullable ServerClocks known, long hostMillis, Heartbeat beat) {
    if (known == null && beat.behind().throughMillis().isEmpty()) {
      return null;
    }
    ServerClocks before = known == null ? new ServerClocks(hostMillis, Map.of()) : known;
    long claimed = Math.max(beat.readThroughMillis(), beat.behind().othersThroughMillis());
    ServerClocks claims = new ServerClocks(claimed, new HashMap<>());
    beat.behind()
        .throughMillis()
        .forEach(
            (selector, millis) -> {
              String[] parts = selector.split("=", 2);
              if (parts.length == 2) {
                claims.put(parts[0], LabelText.value(parts[1]), millis);
              }
            });
    ServerClocks next =
        new ServerClocks(Host.advanced(before.othersMillis, claimed, beat), new HashMap<>());
    for (ServerClocks naming : new ServerClocks[] {before, claims}) {
      naming.behind.forEach(
          (key, values) -> {
            for (String value : values.keySet()) {
              long millis = Host.advanced(before.of(key, value), claims.of(key, value), beat);
              if (millis < next.othersMillis) {
                next.put(key, value, millis);
              }
            }
          });
    }
    return next.behind.isEmpty() && next.othersMillis <= beat.readThroughMillis() ? null : next;
  }

  private void put(String key, String value, long millis) {
    behind.computeIfAbsent(key, unused -> new HashMap<>()).merge(value, millis, Math::min);
  }

  private long of(String key, @Nullable String value) {
    Map<String, Long> values = behind.get(key);
    return values == null || value == null
        ? othersMillis
        : values.getOrDefault(value, othersMillis);
  }

  long of(TrackedServer server) {
    long millis = othersMillis;
    for (String key : behind.keySet()) {
      String value =
          switch (key) {
            case Behind.SERVER -> server.name();
            case Behind.FILE -> server.file();
            case Behind.FOLDER ->
                server.file().substring(0, Math.max(0, server.file().lastIndexOf('/')));
            default -> server.labels().get(key);
          };
      millis = Math.min(millis, of(key, value));
    }
    return millis;
  }
}
