package tokentail.ingest.parse.results;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark.Statistics;
import tokentail.events.Field;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Checked;

/**
 * How a JSON object becomes an event: which keys tell it, which key fills which field, and which of
 * its parts give events of their own before it. Paths are as in {@link JsonPath}. Of two steps that
 * fill one field, the later wins if it finds a value.
 */
final class Mapping {
  /** What to divide by for seconds. */
  static final double MILLIS = 1e3;

  static final double NANOS = 1e9;

  /** Objects within the mapped one, and how each is read. */
  record Part(Function<Json, Iterator<Json>> items, Mapping mapping) {}

  final List<Part> parts = new ArrayList<>();
  private final List<Predicate<Json>> signature = new ArrayList<>();
  private final List<BiConsumer<Json, ResultFields>> steps = new ArrayList<>();
  private final List<JsonPath> paths = new ArrayList<>();
  Set<Field> identifying = Identity.ANY_FIELD;
  private @Nullable Schema schema;
  private Predicate<ResultFields> givesEvent = values -> true;

  private Predicate<Json> leftOut = json -> false;

  private Mapping() {}

  static Mapping benchmark(String tool) {
    return new Mapping().constant(Field.TOOL, tool);
  }

  static Mapping request() {
    return new Mapping();
  }

  /** An object with no event of its own: a holder of parts, or steps that mappings share. */
  static Mapping group() {
    return new Mapping().eventIf(values -> false);
  }

  /** Applies only to objects that have all these paths. */
  Mapping when(String... required) {
    Arrays.stream(required).map(this::declare).forEach(path -> when(json -> json.has(path)));
    return this;
  }

  Mapping when(Predicate<Json> test, JsonPath... reads) {
    Collections.addAll(paths, reads);
    signature.add(test);
    return this;
  }

  /**
   * Names the fields, of those that this mapping fills itself, by which a result is known again in
   * a rewritten file. Inherited fields count if they do where they come from.
   *
   * <p>Once released, the list is fixed, and so is the way in which each field on it is read, since
   * agents have stored checksums of them. A step that is added later may fill any other field. To
   * fill a listed one where the released steps leave it empty, it uses {@link ResultFields#fillIn}.
   */
  Mapping identifiedBy(Field... fields) {
    identifying = EnumSet.noneOf(Field.class);
    Collections.addAll(identifying, fields);
    return this;
  }

  Mapping eventIf(Predicate<ResultFields> test) {
    givesEvent = test;
    return this;
  }

  /** Knows the objects that pass this test, and leaves them out. */
  Mapping givesNothingIf(Predicate<Json> test, JsonPath... reads) {
    Collections.addAll(paths, reads);
    leftOut = test;
    return this;
  }

  Mapping constant(Field field, String text) {
    return then((json, values) -> values.put(field, text));
  }

  Mapping map(Field field, String paths) {
    JsonPath path = declare(paths);
    return switch (field.kind) {
      case TEXT -> then((json, values) -> values.put(field, Checked.text(json.get(path).text())));
      case TIME -> then((json, values) -> values.setTime(json.get(path)));
      default -> map(field, paths, 1);
    };
  }

  Mapping map(Field field, String paths, double divisor) {
    JsonPath path = declare(paths);
    return then((json, values) -> values.set(field, json.get(path).number() / divisor));
  }

  /** Maps a distribution. In the last path, {@code *} stands for p90, p95 and p99. */
  Mapping statistics(Field field, String mean, String median, String percentiles, double divisor) {
    List<JsonPath> figures =
        Stream.of(
                mean,
                median,
                percentiles.replace("*", "p90"),
                percentiles.replace("*", "p95"),
                percentiles.replace("*", "p99"))
            .map(this::declare)
            .toList();
    return then(
        (json, values) ->
            values.put(
                field,
                statisticsOf(
                    figures.stream()
                        .mapToDouble(path -> json.get(path).number() / divisor)
                        .toArray())));
  }

  /** A step of any other kind, with the paths that it reads. */
  Mapping then(BiConsumer<Json, ResultFields> step, JsonPath... reads) {
    Collections.addAll(paths, reads);
    steps.add(step);
    return this;
  }

  /** Takes over another mapping's steps and parts, but not its list of identifying fields. */
  Mapping with(Mapping shared) {
    steps.addAll(shared.steps);
    parts.addAll(shared.parts);
    paths.addAll(shared.paths);
    return this;
  }

  /**
   * Reads each element of an array, or a single object. It inherits model, tag, workload and
   * concurrency.
   */
  Mapping each(String places, Mapping mapping) {
    JsonPath path = JsonPath.of(places).limitedTo(mapping.paths);
    paths.add(path);
    parts.add(new Part(json -> json.get(path).items(), mapping));
    return this;
  }

  /** Reads parallel arrays as rows, in which each array's key has one of its elements. */
  Mapping eachRow(List<JsonPath> arrays, Mapping mapping) {
    paths.addAll(arrays);
    paths.addAll(mapping.paths);
    parts.add(new Part(json -> json.rows(arrays), mapping));
    return this;
  }

  /** All that it and its parts read. Values at other places are dropped unseen. */
  List<JsonPath> paths() {
    return List.copyOf(paths);
  }

  /** Keeps what it reads. Call it only once the mapping is complete. */
  synchronized Schema schema() {
    schema = schema == null ? Schema.of(paths) : schema;
    return schema;
  }

  private JsonPath declare(String places) {
    JsonPath path = JsonPath.of(places);
    paths.add(path);
    return path;
  }

  /** Starts to read an object, or gives null if it is not of this kind. */
  @Nullable Results read(Json json, ResultFields outer) {
    for (Predicate<Json> test : signature) {
      if (!test.test(json)) {
        return null;
      }
    }
    ResultFields values = outer.child(identifying);
    steps.forEach(step -> step.accept(json, values));
    return new Results(
        json, values, parts.iterator(), givesEvent.test(values) && !leftOut.test(json));
  }

  /** The mean, p50, p90, p95 and p99 in seconds, or null if none was measured. */
  static @Nullable Statistics statisticsOf(double... seconds) {
    if (Arrays.stream(seconds).noneMatch(value -> value > 0)) {
      return null;
    }
    return new Statistics(
        at(seconds, 0), at(seconds, 1), at(seconds, 2), at(seconds, 3), at(seconds, 4));
  }

  private static @Nullable Double at(double[] seconds, int index) {
    return index < seconds.length && seconds[index] > 0 ? Checked.amount(seconds[index]) : null;
  }
}
