package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.events.InFlight;
import tokentail.ingest.parse.text.Line;

/**
 * The slots of llama.cpp that have a request, from which the running requests follow.
 *
 * <pre>
 * slot launch_slot_: id  1 | task 21 | processing task
 * slot print_timing: id  1 | task 21 | n_decoded = 1903, tg = 629.61 t/s
 * slot      release: id  1 | task 21 | stop processing: n_tokens = 4095
 * </pre>
 */
final class LlamaSlots {
  private static final int MOST_SLOTS = 1024;

  /**
   * Each is a port, which tells a router's children apart, times {@link #MOST_SLOTS}, plus a slot's
   * id.
   */
  private final Set<Long> busy = new LinkedHashSet<>();

  private boolean reportsProgress;

  /**
   * Reads what follows a slot's task. Returns null for a line that shows no work.
   *
   * @param hasUptime whether the line begins with the uptime, as in the builds that report progress
   */
  @Nullable InFlight read(Line message, long port, long slot, boolean hasUptime) {
    if (slot < 0 || slot >= MOST_SLOTS) {
      return null;
    }
    long key = port * MOST_SLOTS + slot;
    reportsProgress |= hasUptime;
    if (message.startsWith("n_decoded =") || message.startsWith("n_gen =")) {
      reportsProgress = true;
      occupy(key);
    } else if (message.startsWith("processing task")
        || message.startsWith("slot is processing task")
        || message.startsWith("prompt processing")) {
      occupy(key);
    } else if (message.startsWith("stop processing") || message.startsWith("slot released")) {
      busy.remove(key);
    } else {
      return null;
    }
    return new InFlight(
        busy.stream().filter(other -> other / MOST_SLOTS == port).count(), reportsProgress);
  }

  boolean isBusy() {
    return !busy.isEmpty();
  }

  private void occupy(long key) {
    if (busy.add(key) && busy.size() > MOST_SLOTS) {
      busy.remove(busy.iterator().next());
    }
  }

  /** The server says that all its slots are idle. Returns null if that was known. */
  @Nullable InFlight idle(long port) {
    return busy.removeIf(key -> key / MOST_SLOTS == port) ? new InFlight(0, reportsProgress) : null;
  }

  void save(ObjectNode state) {
    busy.forEach(key -> state.withArrayProperty("busy_slots").add(key));
    if (reportsProgress) {
      state.put("reports_progress", true);
    }
  }

  void restore(JsonNode state) {
    state.path("busy_slots").forEach(key -> occupy(key.asLong()));
    reportsProgress = state.path("reports_progress").asBoolean();
  }
}
