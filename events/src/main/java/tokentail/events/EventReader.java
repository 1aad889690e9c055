package tokentail.events;

import java.io.IOException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decodes the records of the events topic. Not thread-safe. */
public final class EventReader {
  private static final Map<String, EventType> TYPES = byText(EventType.values());
  private static final Map<String, Origin> ORIGINS = byText(Origin.values());
  private static final Map<String, Lifecycle.State> STATES = byText(Lifecycle.State.values());
  private static final Map<String, Lifecycle.Reason> REASONS = byText(Lifecycle.Reason.values());

  private static final Map<String, Lifecycle.Detail> DETAILS = byText(Lifecycle.Detail.values());
  private static final Map<String, Probe.Outcome> OUTCOMES = byText(Probe.Outcome.values());

  private static final Map<String, Notice.Kind> NOTICES = byText(Notice.Kind.values());

  /** Of a version, or of a setting's name. */
  private static final int LONGEST_NAME = 64;

  private static final int MOST_SETTINGS = 32;

  private final FieldValues values = new FieldValues();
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
    if (required(Field.V, count(Field.V)) != EventWriter.VERSION) {
      throw new IOException("its format version is not " + EventWriter.VERSION);
    }
    EventType type = TYPES.get(required(Field.TYPE, text(Field.TYPE)));
    if (type == null || (type == EventType.NOTICE && name(Field.KIND, NOTICES) == null)) {
      return null;
    }
    String host = required(Field.HOST, text(Field.HOST));
    long time = time(Field.TIME, eventTimes);
    if (type == EventType.HEARTBEAT) {
      return new Heartbeat(
          host,
          time,
          time(Field.READ_THROUGH, readTimes),
          countOrZero(Field.LAG_BYTES),
          countOrZero(Field.LOST_BYTES),
          countOrZero(Field.GAPS),
          isTrue(Field.STOPPING),
          behind(),
          paths(),
          times(Field.PARTITIONS),
          isTrue(Field.COPY));
    }
    return new Observation(
        source(host),
        countOrZero(Field.OFFSET),
        required(Field.ORIGIN, name(Field.ORIGIN, ORIGINS)),
        isTrue(Field.BACKFILL),
        time(Field.OBSERVED_AT, readTimes),
        time,
        isTrue(Field.TIME_ESTIMATED),
        text(Field.ENGINE),
        text(Field.MODEL),
        text(Field.WORKER),
        body(type),
        isTrue(Field.STALE));
  }

  private Map<String, Long> times(Field field) throws IOException {
    Map<String, Long> times = new LinkedHashMap<>();
    for (Map.Entry<String, String> entry : members(field, String.class).entrySet()) {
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

  private List<PathStatus> paths() throws IOException {
    List<?> objects = values.get(Field.PATHS, List.class);
    return objects == null ? List.of() : PathMembers.read(objects);
  }

  private @Nullable String version() throws IOException {
    String version = text(Field.VERSION);
    return version == null || version.length() > LONGEST_NAME ? null : version;
  }

  private Map<String, Double> settings() throws IOException {
    return numbers(Field.SETTINGS).entrySet().stream()
        .filter(setting -> setting.getKey().length() <= LONGEST_NAME)
        .limit(MOST_SETTINGS)
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private Source source(String host) throws IOException {
    String server = required(Field.SERVER, text(Field.SERVER));
    String file = required(Field.FILE, text(Field.FILE));
    Map<String, String> labels = members(Field.LABELS, String.class);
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

  private Body body(EventType type) throws IOException {
    return switch (type) {
      case DECODE_BATCH ->
          new DecodeBatch(
              count(Field.RUNNING_REQUESTS),
              count(Field.QUEUED_REQUESTS),
              count(Field.USED_TOKENS),
              number(Field.TOKEN_USAGE),
              number(Field.GENERATION_TPS),
              number(Field.PROMPT_TPS),
              number(Field.ACCEPT_LENGTH),
              number(Field.ACCEPT_RATE),
              number(Field.PREFIX_CACHE_HIT_RATE),
              flag(Field.CUDA_GRAPH),
              numbers(Field.EXTRA));
      case PREFILL_BATCH ->
          new PrefillBatch(
              count(Field.NEW_REQUESTS),
              count(Field.NEW_TOKENS),
              count(Field.CACHED_TOKENS),
              number(Field.TOKEN_USAGE),
              count(Field.RUNNING_REQUESTS),
              count(Field.QUEUED_REQUESTS),
              number(Field.PROMPT_TPS),
              numbers(Field.EXTRA));
      case REQUEST ->
          new Request(
              text(Field.REQUEST_ID),
              count(Field.PROMPT_TOKENS),
              count(Field.COMPLETION_TOKENS),
              count(Field.CACHED_TOKENS),
              number(Field.TTFT_SECONDS),
              number(Field.DURATION_SECONDS),
              number(Field.QUEUE_SECONDS),
              number(Field.PREFILL_TPS),
              number(Field.DECODE_TPS),
              text(Field.FINISH_REASON),
              isTrue(Field.FAILED),
              text(Field.TAG),
              text(Field.WORKLOAD),
              count(Field.CONCURRENCY),
              isTrue(Field.MIXED_MODELS),
              members(Field.REQUEST_LABELS, String.class));
      case HTTP_REQUEST ->
          new HttpRequest(
              required(Field.METHOD, text(Field.METHOD)),
              required(Field.PATH, text(Field.PATH)),
              required(Field.STATUS, count(Field.STATUS)).intValue(),
              number(Field.DURATION_SECONDS));
      case PREEMPTION -> new Preemption(required(Field.REQUESTS, count(Field.REQUESTS)));
      case LIFECYCLE ->
          new Lifecycle(
              required(Field.STATE, name(Field.STATE, STATES)),
              name(Field.REASON, REASONS),
              name(Field.DETAIL, DETAILS),
              version(),
              settings());
      case BENCHMARK ->
          new Benchmark(
              required(Field.TOOL, text(Field.TOOL)),
              text(Field.TAG),
              count(Field.CONCURRENCY),
              count(Field.REQUESTS),
              count(Field.FAILED_REQUESTS),
              number(Field.DURATION_SECONDS),
              count(Field.PROMPT_TOKENS),
              count(Field.COMPLETION_TOKENS),
              number(Field.PREFILL_TPS),
              number(Field.DECODE_TPS),
              number(Field.OUTPUT_TPS),
              number(Field.TOTAL_TPS),
              number(Field.REQUESTS_PER_SECOND),
              number(Field.REQUEST_RATE),
              statistics(Field.TTFT_SECONDS),
              statistics(Field.TPOT_SECONDS),
              numbers(Field.EXTRA),
              text(Field.WORKLOAD));
      case UNRECOGNISED -> new Unrecognised(countOrZero(Field.LINES));
      case IN_FLIGHT ->
          new InFlight(
              required(Field.RUNNING_REQUESTS, count(Field.RUNNING_REQUESTS)),
              isTrue(Field.REPORTS_PROGRESS));
      case PROBE -> new Probe(required(Field.OUTCOME, name(Field.OUTCOME, OUTCOMES)));
      case HANDOVER -> new Handover(required(Field.PREVIOUS_HOST, text(Field.PREVIOUS_HOST)));
      case NOTICE -> new Notice(required(Field.KIND, name(Field.KIND, NOTICES)));
      case HEARTBEAT -> throw new IllegalArgumentException("a heartbeat has no body");
    };
  }

  private long time(Field field, TimeParser parser) throws IOException {
    return time(field, required(field, text(field)), parser);
  }

  private static long time(Field field, String text, TimeParser parser) throws IOException {
    try {
      return parser.toMillis(text);
    } catch (DateTimeException | ArithmeticException e) {
      throw new IOException(field.key + " is not an RFC 3339 time", e);
    }
  }

  private @Nullable String text(Field field) throws IOException {
    return values.get(field, String.class);
  }

  private <T> @Nullable T name(Field field, Map<String, T> known) throws IOException {
    String text = text(field);
    return text == null ? null : known.get(text);
  }

  private @Nullable Long count(Field field) throws IOException {
    Number number = values.get(field, Number.class);
    return number == null ? null : number.longValue();
  }

  private long countOrZero(Field field) throws IOException {
    Long count = count(field);
    return count == null ? 0 : count;
  }

  private @Nullable Double number(Field field) throws IOException {
    Number number = values.get(field, Number.class);
    return number == null ? null : number.doubleValue();
  }

  private @Nullable Boolean flag(Field field) throws IOException {
    return values.get(field, Boolean.class);
  }

  private boolean isTrue(Field field) throws IOException {
    return Boolean.TRUE.equals(flag(field));
  }

  private Map<String, Double> numbers(Field field) throws IOException {
    return members(field, Double.class);
  }

  private Benchmark.@Nullable Statistics statistics(Field field) throws IOException {
    Map<String, Double> numbers = numbers(field);
    return numbers.isEmpty()
        ? null
        : new Benchmark.Statistics(
            numbers.get("mean"),
            numbers.get("p50"),
            numbers.get("p90"),
            numbers.get("p95"),
            numbers.get("p99"));
  }

  private <T> Map<String, T> members(Field field, Class<T> type) throws IOException {
    Map<?, ?> object = values.get(field, Map.class);
    if (object == null) {
      return Map.of();
    }
    Map<String, T> members = new LinkedHashMap<>();
    object.forEach(
        (key, value) -> {
          if (type.isInstance(value)) {
            members.put((String) key, type.cast(value));
          }
        });
    return Collections.unmodifiableMap(members);
  }

  private static <T> T required(Field field, @Nullable T value) throws IOException {
    if (value == null) {
      throw new IOException("it has no valid " + field.key);
    }
    return value;
  }

  private static <T> Map<String, T> byText(T[] constants) {
    return Arrays.stream(constants).collect(Collectors.toMap(Object::toString, value -> value));
  }
}
