package tokentail.ingest.parse.json;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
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

  private static final int MOST_NAMES = 8;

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

  /**
   * A user's path, such as {@code http.status} or {@code choices[0].finish_reason}. Each dot may
   * lead into an object or be part of a key. Throws {@link IllegalArgumentException} if it is no
   * path.
   */
  public static JsonPath anyNesting(String text) {
    String[] names =
        text.replaceFirst("^\\$?\\.", "").replaceAll("\\[(\\d+)]", ".$1").split("\\.", -1);
    if (names.length > MOST_NAMES || Arrays.asList(names).contains("")) {
      throw new IllegalArgumentException(
          "\""
              + text
              + "\" is not a path of up to "
              + MOST_NAMES
              + " keys, such as usage.prompt_tokens");
    }
    List<List<Step>> places = new ArrayList<>();
    for (int joined = 0; joined < 1 << (names.length - 1); joined++) {
      List<Step> place = new ArrayList<>();
      for (int from = 0, to = 1; to <= names.length; to++) {
        if ((joined & (1 << (to - 1))) == 0) {
          place.add(step(String.join(".", Arrays.copyOfRange(names, from, to))));
          from = to;
        }
      }
      places.add(place);
    }
    return new JsonPath(places, Keep.NAME, List.of());
  }

  /**
   * OpenTelemetry attributes: each as one dotted key or nested, at the top or under {@code
   * attributes}.
   */
  public static JsonPath attribute(String... names) {
    List<List<Step>> places = new ArrayList<>();
    for (String name : names) {
      List<Step> flat = Arrays.stream(name.split("\\.(?=\\d)", -1)).map(JsonPath::step).toList();
      for (List<Step> place : List.of(flat, steps(name))) {
        places.add(place);
        places.add(Stream.concat(Stream.of(step("attributes")), place.stream()).toList());
      }
    }
    return new JsonPath(places, Keep.NAME, List.of());
  }

  /** The keys of those places that lie at the top of an object. */
  public Stream<String> topLevelKeys() {
    return places.stream().filter(place -> place.size() == 1).map(place -> place.get(0).name());
  }

  /** This path, with the paths that are read from the object or the array of objects at its end. */
  public JsonPath limitedTo(List<JsonPath> paths) {
    return new JsonPath(places, keep, List.copyOf(paths));
  }

  private static List<Step> steps(String place) {
    return Arrays.stream(place.split("\\.", -1)).map(JsonPath::step).toList();
  }

  private static Step step(String name) {
    boolean index = name.length() < 10 && name.chars().allMatch(Character::isDigit);
    // Interned, so that looking a name up in a schema compares references.
    return new Step(name.intern(), index ? Integer.parseInt(name) : -1);
  }
}
