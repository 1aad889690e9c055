package tokentail.ingest.source;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Consumer;
import tokentail.events.Migrations;

/**
 * One kind of stored value: a record's components as JSON in snake case, with a version.
 *
 * <p>A new component that may be absent needs no new version, since every release ignores keys that
 * it does not know. For any other change, add a migration with {@link #migratedBy}. An earlier
 * release then refuses to start on the new values, and says so.
 *
 * @param kind the word for it in the keys of the positions topic. {@code claim} and {@code
 *     progress} are the agent's own.
 */
public record StoredFormat<T>(String kind, Class<T> type, Migrations migrations) {

  /** A format at version 1. */
  public static <T> StoredFormat<T> of(String kind, Class<T> type) {
    return new StoredFormat<>(kind, type, Migrations.NONE);
  }

  /** The next version of this format. */
  public StoredFormat<T> migratedBy(Consumer<ObjectNode> migration) {
    return new StoredFormat<>(kind, type, migrations.then(migration));
  }

  /** The version that is written. */
  public int version() {
    return migrations.version();
  }
}
