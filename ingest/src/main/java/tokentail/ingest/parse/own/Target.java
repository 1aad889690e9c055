package tokentail.ingest.parse.own;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import tokentail.events.EventType;

/** A field of an event that a format can fill. */
@SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
public enum Target {
  TIME(Kind.TIME),
  MODEL(Kind.TEXT),
  WORKER(Kind.TEXT),
  REQUEST_ID(Kind.TEXT, EventType.REQUEST),
  FINISH_REASON(Kind.TEXT, EventType.REQUEST),
  TAG(Kind.TEXT, EventType.REQUEST),
  WORKLOAD(Kind.TEXT, EventType.REQUEST),
  CONCURRENCY(Kind.NUMBER, EventType.REQUEST),
  PROMPT_TOKENS(Kind.NUMBER, EventType.REQUEST),
  COMPLETION_TOKENS(Kind.NUMBER, EventType.REQUEST),
  CACHED_TOKENS(Kind.NUMBER, EventType.REQUEST, EventType.PREFILL_BATCH),
  TTFT_SECONDS(Kind.SECONDS, EventType.REQUEST),
  DURATION_SECONDS(Kind.SECONDS, EventType.REQUEST),
  QUEUE_SECONDS(Kind.SECONDS, EventType.REQUEST),
  PREFILL_TPS(Kind.NUMBER, EventType.REQUEST),
  DECODE_TPS(Kind.NUMBER, EventType.REQUEST),
  RUNNING_REQUESTS(Kind.NUMBER, EventType.DECODE_BATCH, EventType.PREFILL_BATCH),
  QUEUED_REQUESTS(Kind.NUMBER, EventType.DECODE_BATCH, EventType.PREFILL_BATCH),
  TOKEN_USAGE(Kind.SHARE, EventType.DECODE_BATCH, EventType.PREFILL_BATCH),
  PROMPT_TPS(Kind.NUMBER, EventType.DECODE_BATCH, EventType.PREFILL_BATCH),
  USED_TOKENS(Kind.NUMBER, EventType.DECODE_BATCH),
  GENERATION_TPS(Kind.NUMBER, EventType.DECODE_BATCH),
  ACCEPT_LENGTH(Kind.NUMBER, EventType.DECODE_BATCH),
  ACCEPT_RATE(Kind.SHARE, EventType.DECODE_BATCH),
  PREFIX_CACHE_HIT_RATE(Kind.SHARE, EventType.DECODE_BATCH),
  NEW_REQUESTS(Kind.NUMBER, EventType.PREFILL_BATCH),
  NEW_TOKENS(Kind.NUMBER, EventType.PREFILL_BATCH);

  /** How a value is read. */
  enum Kind {
    TIME,
    TEXT,
    NUMBER,
    SECONDS,
    SHARE
  }

  final Kind kind;

  /** Empty if every event has the field. */
  private final Set<EventType> events;

  Target(Kind kind, EventType... events) {
    this.kind = kind;
    this.events = Set.of(events);
  }

  /**
   * Every name by which a field can be called: {@code ttft_seconds}, {@code ttft}, {@code ttft_ms}.
   */
  public static Map<String, Target> byName() {
    Map<String, Target> names = new TreeMap<>(Map.of("timestamp", TIME, "ts", TIME));
    for (Target target : values()) {
      names.put(target.toString(), target);
      if (target.kind == Kind.SECONDS) {
        for (String unit : List.of("", "_s", "_ms", "_us", "_ns")) {
          names.put(target.toString().replace("_seconds", unit), target);
        }
      }
    }
    return names;
  }

  boolean belongsTo(EventType event) {
    return events.isEmpty() || events.contains(event);
  }

  boolean isFigure() {
    return kind != Kind.TIME && kind != Kind.TEXT;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
