package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.stored.StoredState;
import tokentail.ingest.parse.text.Line;

/**
 * The children of llama-server in router mode, each of which runs one model on a port of its own.
 *
 * <pre>
 * spawning server instance with name=chat on port 40001
 * instance name=chat exited with status 1
 * </pre>
 */
final class LlamaRouter {
  static final int MOST_PORTS = 256;

  private final Map<Long, String> models = new LinkedHashMap<>();

  /** The children that the router has told to go, whose exit is then no crash. */
  private final Set<Long> dismissed = new HashSet<>(0);

  /** Null for the router itself, and for a child whose start is not in the log. */
  @Nullable String model(long port) {
    return models.get(port);
  }

  /** Reads a message about a child's start or dismissal, and says whether it was one. */
  boolean read(Line line) {
    if (line.skip("stopping model instance name=")) {
      Long port = portOf(line.text(line.at(), line.end()));
      return port != null && dismissed.add(port);
    }
    int nameEnd =
        line.skip("spawning server instance with name=") ? line.lastIndexOf(" on port ") : -1;
    String model = nameEnd < 0 ? null : line.text(line.at(), nameEnd);
    if (model == null) {
      return false;
    }
    line.moveTo(nameEnd + " on port ".length());
    long port = line.integer();
    forget(port);
    models.put(port, model);
    if (models.size() > MOST_PORTS) {
      forget(models.keySet().iterator().next());
    }
    return true;
  }

  /** A child that has ended. */
  record Exit(long port, String model, boolean crashed, Cause cause) {}

  /** Reads the rest of {@code instance name=}. Null if it is no exit of a known child. */
  @Nullable Exit exit(Line line) {
    int nameEnd = line.lastIndexOf(" exited with status ");
    String model = nameEnd < 0 ? null : line.text(line.at(), nameEnd);
    Long port = portOf(model);
    if (model == null || port == null) {
      return null;
    }
    line.moveTo(nameEnd + " exited with status ".length());
    long signal = line.skip('-') ? line.integer() : 0;
    boolean failed = signal > 0 ? !Cause.asksToStop(signal) : line.integer() > 0;
    return new Exit(port, model, failed && !dismissed.contains(port), Cause.ofSignal(signal));
  }

  /** The port of the model's latest child. */
  private @Nullable Long portOf(@Nullable String model) {
    return models.keySet().stream()
        .filter(port -> Objects.equals(models.get(port), model))
        .reduce((earlier, later) -> later)
        .orElse(null);
  }

  private void forget(long port) {
    models.remove(port);
    dismissed.remove(port);
  }

  void save(ObjectNode state) {
    models.forEach((port, model) -> state.withObjectProperty("ports").put(port.toString(), model));
    dismissed.stream().sorted().forEach(port -> state.withArrayProperty("dismissed").add(port));
  }

  void restore(JsonNode state, Consumer<String> warnings) {
    for (Map.Entry<String, JsonNode> entry : state.path("ports").properties()) {
      Long port = StoredState.numberKey(entry.getKey(), warnings);
      if (port != null) {
        models.put(port, entry.getValue().asText());
      }
    }
    state.path("dismissed").forEach(port -> dismissed.add(port.asLong()));
  }
}
