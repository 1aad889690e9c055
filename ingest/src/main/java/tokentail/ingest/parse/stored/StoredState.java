package tokentail.ingest.parse.stored;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Migrations;

/**
 * The version of a parser's stored state, and the way from each older version to today's.
 *
 * <p>An agent that is rolled back reads what a later one stored, as far as it knows the keys. So a
 * key keeps its meaning for good, and a new meaning takes a new key. A new key needs a new version
 * only if its value must be worked out from an older state.
 */
public final class StoredState {
  /** The warning for any part of a state that is left out because it cannot be read. */
  public static final String UNREADABLE =
      "part of the stored parser state is damaged or from a later tokentail, and is ignored:"
          + " reading goes on from the stored position, but a record near it may be lost or repeated";

  private static final Migrations MIGRATIONS = Migrations.NONE;

  private static final String VERSION = "v";

  private StoredState() {}

  /** Marks a state as being of today's version. Version 1 is written as no version at all. */
  public static void putVersion(ObjectNode state) {
    if (MIGRATIONS.version() > 1) {
      state.put(VERSION, MIGRATIONS.version());
    }
  }

  /** A stored state in today's form. One with no version is of version 1. */
  public static JsonNode upgrade(@Nullable JsonNode stored, Consumer<String> warnings) {
    return upgrade(stored, MIGRATIONS, warnings);
  }

  static JsonNode upgrade(
      @Nullable JsonNode stored, Migrations migrations, Consumer<String> warnings) {
    if (stored == null || stored.isNull() || stored.isMissingNode()) {
      return MissingNode.getInstance();
    }
    int version = stored.has(VERSION) ? stored.path(VERSION).intValue() : 1;
    if (!(stored instanceof ObjectNode state) || !migrations.canRead(version)) {
      warnings.accept(UNREADABLE);
      return stored;
    }
    return migrations.upgrade(state, version);
  }

  /** The number that an object's key spells, or null after a warning. */
  public static @Nullable Long numberKey(String key, Consumer<String> warnings) {
    try {
      return Long.valueOf(key);
    } catch (NumberFormatException e) {
      warnings.accept(UNREADABLE);
      return null;
    }
  }
}
