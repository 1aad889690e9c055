package tokentail.ingest.tail;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The stored positions of logs that are not being read, and the changes that are yet to be stored.
 */
final class Positions {
  private final Map<Path, Position> dormant = new HashMap<>();
  private Map<String, Optional<Position>> changes = new HashMap<>();

  Positions(Collection<Position> stored) {
    stored.forEach(position -> dormant.put(Path.of(position.path()), position));
  }

  /** By live path, the positions of logs that are gone, or that this run has not found. */
  Map<Path, Position> dormant() {
    return dormant;
  }

  void store(Position position) {
    changes.put(position.path(), Optional.of(position));
  }

  void retire(Position position) {
    dormant.put(Path.of(position.path()), position);
    store(position);
  }

  /** By path. An empty value removes what is stored. */
  Map<String, Optional<Position>> takeChanges() {
    Map<String, Optional<Position>> taken = changes;
    changes = new HashMap<>();
    return taken;
  }

  /**
   * Notes which logs are gone, and removes those that have been gone for longer than {@code keep}.
   */
  void sweep(long nowMillis, Duration keep) {
    for (Position position : List.copyOf(dormant.values())) {
      Path path = Path.of(position.path());
      boolean gone =
          Files.notExists(path)
              && position.generations().stream()
                  .allMatch(generation -> Files.notExists(Path.of(generation.path())));
      if (gone && position.goneSinceMillis() == 0) {
        retire(position.goneSince(nowMillis));
      } else if (gone && nowMillis - position.goneSinceMillis() > keep.toMillis()) {
        dormant.remove(path);
        changes.put(position.path(), Optional.empty());
      }
    }
  }
}
