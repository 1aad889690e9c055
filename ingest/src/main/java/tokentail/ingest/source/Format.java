package tokentail.ingest.source;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One kind of stored value: a record's components as JSON in snake case, with a version.
 *
 * <p>A new component that may be absent needs no new version, since every release ignores keys that
 * it does not know. For any other change, add a migration with {@link #migratedBy}. An earlier
 * release then refuses to start on the new values, and says so.
 *
 * @param kind the word for it in the keys of the positions topic. {@code claim} and {@code
 *     progress} are the agent's own.
 * @param migrations the first rewrites version 1 as version 2 in place, the next 2 as 3, and so on
 */
public record Format<T>(String kind, Class<T> type, List<Consumer<ObjectNode>> migrations) {
  public Format {
    migrations = List.copyOf(migrations);
  }

  /** A format at version 1. */
  public static <T> Format<T> of(String kind, Class<T> type) {
    return new Format<>(kind, type, List.of());
  }

  /** The next version of this format. */
  public Format<T> migratedBy(Consumer<ObjectNode> migration) {
    return new Format<>(
        kind, type, Stream.concat(migrations.stream(), Stream.of(migration)).toList());
  }

  /** The version that is written. */
  public int version() {
    return migrations.size() + 1;
  }
}
