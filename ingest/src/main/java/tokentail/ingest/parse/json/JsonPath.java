package tokentail.ingest.parse.json;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a value may be in a document: {@code usage.prompt_tokens|prompts.0.length} tries two
 * places, in order. It finds a value only in a document whose {@link Schema} has the path.
 */
public final class JsonPath {
  /** How much of a key's value is kept. */
  public enum Keep {
    /** Of a string, enough for a name. */
    NAME(1024),
    /** Of a string, enough to tell that it is not empty. */
    PRESENCE(1),
    /** A string that is itself a log message. */
    MESSAGE(4 * 1024 * 1024),
    /** Of an array of arrays of numbers, the sum of each. */
    SUMS(0);

    final int bytes;

    Keep(int bytes) {
      this.bytes = bytes;
    }
  }

  /** A step into an array, if the index is not negative, or else to an object's member. */
  static final class Step {
    private record Found(Schema object, Schema.@Nullable Key key) {}

    private final String name;
    private final int index;

    /** Nearly always, a step is taken in one schema. Threads can share it, as it is immutable. */
    private @Nullable Found last;

    Step(String name, int index) {
      this.name = name;
      this.index = index;
    }

    String name() {
      return name;
    }

    int index() {
      return index;
    }

    Schema.@Nullable Key keyIn(Schema object) {
      Found found = last;
      if (found == null || !found.object.equals(object)) {
        found = new Found(object, object.key(name));
        last = found;
      }
      return found.key;
    }
  }

  final List<List<Step>> places;
  final Keep keep;

  /** The paths that are read from the object here, or from each object of the array here. */
  final List<JsonPath> inner;

  private JsonPath(List<List<Step>> places, Keep keep, List<JsonPath> inner) {
    this.places = places;
    this.keep = keep;
    this.inner = inner;
  }

  public static JsonPath of(String text) {
    return of(text, Keep.NAME);
  }

  /** A path whose value is kept in another way than as a name. */
  public static JsonPath of(String text, Keep keep) {
    return new JsonPath(
        Arrays.stream(text.split("\\|", -1)).map(JsonPath::steps).toList(), keep, List.of());
  }

  /** This path, with the paths that are read from the object or the array of objects at its end. */
  public JsonPath limitedTo(List<JsonPath> paths) {
    return new JsonPath(places, keep, List.copyOf(paths));
  }

  /**
   * Whether a document that is read without a schema keeps this key, which it does for every key.
   *
   * @deprecated ask a schema, with {@link Schema#has}
   */
  @Deprecated
  public static boolean isAllowed(String key) {
    return Schema.EVERYTHING.has(key);
  }

  private static List<Step> steps(String place) {
    // Interned, so that looking a name up in a schema compares references.
    return Arrays.stream(place.split("\\.", -1))
        .map(
            name ->
                new Step(
                    name.intern(), Character.isDigit(name.charAt(0)) ? Integer.parseInt(name) : -1))
        .toList();
  }
}
