package tokentail.ingest.parse.stored;

import static java.util.stream.Collectors.toUnmodifiableMap;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The names under which an enum's constants are stored. A constant can be renamed; these stay. */
public final class StoredNames<E extends Enum<E>> {
  private final Map<E, String> names;
  private final Map<String, E> constants;

  public StoredNames(Map<E, String> names) {
    this.names = Map.copyOf(names);
    constants =
        names.entrySet().stream()
            .collect(toUnmodifiableMap(Map.Entry::getValue, Map.Entry::getKey));
  }

  public String of(E constant) {
    return Objects.requireNonNull(names.get(constant), () -> constant + " has no stored name");
  }

  /** The constant, or null if nothing is stored. An unknown name is null too, after a warning. */
  public @Nullable E read(JsonNode stored, Consumer<String> warnings) {
    E constant = constants.get(stored.asText());
    if (constant == null && !stored.isMissingNode()) {
      warnings.accept(StoredState.UNREADABLE);
    }
    return constant;
  }
}
