package tokentail.events;

import java.io.IOException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decodes the records of the events topic. Not thread-safe. */
public final class EventReader {
  private static final Map<String, EventType> TYPES = byText(EventType.values());
  private static final Origin[] ORIGINS = Origin.values();

  private final JsonFields values = new JsonFields();
  private final TimeParser eventTimes = new TimeParser();
  private final TimeParser readTimes = new TimeParser();
  private Source source = new Source("", "", "", Map.of());

  /**
   * Returns the event, or null for one of a type or a kind that a later release added.
   *
   * @throws IOException if the record is not an event; the message quotes none of it
   */
  public @Nullable Event read(byte[] json) throws IOException {
    values.load(json);
    try {
      return event();
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private @Nullable Event event() throws IOException {
    if (FieldSource.required(Field.V, values.count(Field.V)) != EventWriter.VERSION) {
      throw new IOException("its format version is not " + EventWriter.VERSION);
    }
    EventType type = TYPES.get(FieldSource.required(Field.TYPE, values.text(Field.TYPE)));
    if (type == null
        || (type == EventType.NOTICE
            && values.constant(Field.KIND, Notice.Kind.values()) == null)) {
      return null;
    }
    String host = FieldSource.required(Field.HOST, values.text(Field.HOST));
    long time = time(Field.TIME, eventTimes);
    if (type == EventType.HEARTBEAT) {
      return new Heartbeat(
          host,
          time,
          time(Field.READ_THROUGH, readTimes),
          countOrZero(Field.LAG_BYTES),
          countOrZero(Field.LOST_BYTES),
          countOrZero(Field.GAPS),
          values.isTrue(Field.STOPPING),
          behind(),
          paths(),
          times(Field.PARTITIONS),
          values.isTrue(Field.COPY));
    }
    return new Observation(
        source(host),
        countOrZero(Field.OFFSET),
        FieldSource.required(Field.ORIGIN, values.constant(Field.ORIGIN, ORIGINS)),
        values.isTrue(Field.BACKFILL),
        time(Field.OBSERVED_AT, readTimes),
        time,
        values.isTrue(Field.TIME_ESTIMATED),
        values.text(Field.ENGINE),
        values.text(Field.MODEL),
        values.text(Field.WORKER),
        Body.of(type, values),
        values.isTrue(Field.STALE));
  }

  private Map<String, Long> times(Field field) throws IOException {
    Map<String, Long> times = new LinkedHashMap<>();
    for (Map.Entry<String, String> entry : values.texts(field).entrySet()) {
      times.put(entry.getKey(), time(field, entry.getValue(), readTimes));
    }
    return times;
  }

  private Behind behind() throws IOException {
    Map<String, Long> times = times(Field.BEHIND);
    return times.isEmpty()
        ? Behind.NONE
        : new Behind(time(Field.OTHERS_READ_THROUGH, readTimes), times);
  }

  private List<PathStatus> paths() {
    List<?> objects = values.get(Field.PATHS, List.class);
    return objects == null ? List.of() : PathMembers.read(objects);
  }

  private Source source(String host) {
    String server = FieldSource.required(Field.SERVER, values.text(Field.SERVER));
    String file = FieldSource.required(Field.FILE, values.text(Field.FILE));
    Map<String, String> labels = values.texts(Field.LABELS);
    int depth = (int) Math.min(file.length(), countOrZero(Field.SOURCE_DEPTH));
    if (!(host.equals(source.host())
        && server.equals(source.server())
        && file.equals(source.file())
        && depth == source.depth()
        && labels.equals(source.labels()))) {
      source = new Source(host, server, file, labels, depth);
    }
    return source;
  }

  private long time(Field field, TimeParser parser) throws IOException {
    return time(field, FieldSource.required(field, values.text(field)), parser);
  }

  private static long time(Field field, String text, TimeParser parser) throws IOException {
    try {
      return parser.toMillis(text);
    } catch (DateTimeException | ArithmeticException e) {
      throw new IOException(field.key + " is not an RFC 3339 time", e);
    }
  }

  private long countOrZero(Field field) {
    Long count = values.count(field);
    return count == null ? 0 : count;
  }

  private static <T> Map<String, T> byText(T[] constants) {
    return Arrays.stream(constants).collect(Collectors.toMap(Object::toString, value -> value));
  }
}
