package tokentail.ingest.parse.json;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.JsonPath.Keep;

/**
 * The allow-list of a JSON document: an immutable tree of the keys that some paths lead through.
 * The scanner drops every other value as it streams past. The elements of an array have the array's
 * own schema.
 *
 * <p>A key counts only at its place: {@code usage.tokens} does not keep a top-level {@code tokens}.
 * Where two paths end at one place, the longer text is kept. So formats can share a schema, and
 * none takes anything from another.
 */
public final class Schema {

  /** A member of an object. Its id stands for its name on a tape, and is unique among siblings. */
  record Key(int id, Schema schema) {}

  /** How many bytes are kept of a string at this place. */
  final int stringBytes;

  /** Whether this place is kept as {@link Keep#SUMS}. */
  final boolean sums;

  private final Map<String, Key> keys;

  /** What the root was made of. */
  private List<JsonPath> paths = List.of();

  private Schema(int stringBytes, boolean sums, Map<String, Key> keys) {
    this.stringBytes = stringBytes;
    this.sums = sums;
    this.keys = keys;
  }

  /**
   * The schema that keeps what these paths read, whatever their order.
   *
   * @throws IllegalArgumentException if one path sums a place that another reads as it is
   */
  public static Schema of(List<JsonPath> paths) {
    Draft root = new Draft();
    paths.forEach(root::add);
    Schema schema = root.build("");
    schema.paths = List.copyOf(paths);
    return schema;
  }

  /** The schema that also keeps what these paths read. It throws as {@link #of} does. */
  public Schema with(List<JsonPath> more) {
    return of(Stream.concat(paths.stream(), more.stream()).toList());
  }

  /** Whether this top-level key is kept. */
  public boolean has(String key) {
    return keys.containsKey(key);
  }

  @Nullable Key key(String name) {
    return keys.get(name);
  }

  /** A place, while paths are being added. */
  private static final class Draft {
    private final Map<String, Draft> members = new HashMap<>();
    private final List<Keep> keeps = new ArrayList<>();

    void add(JsonPath path) {
      for (List<JsonPath.Step> place : path.places) {
        Draft at = this;
        for (JsonPath.Step step : place) {
          at = step.index() < 0 ? at.members.computeIfAbsent(step.name(), name -> new Draft()) : at;
        }
        at.keeps.add(path.keep);
        path.inner.forEach(at::add);
      }
    }

    Schema build(String place) {
      boolean sums = keeps.contains(Keep.SUMS);
      if (sums && !(members.isEmpty() && keeps.stream().allMatch(Keep.SUMS::equals))) {
        throw new IllegalArgumentException(
            "one path sums " + place.substring(1) + ", and another reads it as it is");
      }
      Map<String, Key> keys = new HashMap<>();
      members.forEach(
          (name, member) ->
              keys.put(name, new Key(keys.size() + 1, member.build(place + "." + name))));
      return new Schema(keeps.stream().mapToInt(keep -> keep.bytes).max().orElse(0), sums, keys);
    }
  }
}
