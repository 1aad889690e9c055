package tokentail.events;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The way from each older version of a stored format to today's.
 *
 * @param steps the first rewrites version 1 as version 2 in place, the next 2 as 3, and so on
 */
public record Migrations(List<Consumer<ObjectNode>> steps) {
  /** For a format that is still at version 1. */
  public static final Migrations NONE = new Migrations(List.of());

  /** The next version of the format. */
  public Migrations then(Consumer<ObjectNode> step) {
    return new Migrations(Stream.concat(steps.stream(), Stream.of(step)).toList());
  }

  /** The version that is written. */
  public int version() {
    return steps.size() + 1;
  }

  public boolean canRead(int version) {
    return version >= 1 && version <= version();
  }

  /**
   * A value of a version that it {@link #canRead}, in today's form. The given one is not changed.
   */
  public ObjectNode upgrade(ObjectNode stored, int version) {
    ObjectNode value = version == version() ? stored : stored.deepCopy();
    steps.subList(version - 1, steps.size()).forEach(step -> step.accept(value));
    return value;
  }
}
