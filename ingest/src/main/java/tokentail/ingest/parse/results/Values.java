package tokentail.ingest.parse.results;

import static tokentail.ingest.parse.results.Field.CACHED_TOKENS;
import static tokentail.ingest.parse.results.Field.COMPLETION_TOKENS;
import static tokentail.ingest.parse.results.Field.CONCURRENCY;
import static tokentail.ingest.parse.results.Field.DECODE_TPS;
import static tokentail.ingest.parse.results.Field.DURATION;
import static tokentail.ingest.parse.results.Field.ENGINE;
import static tokentail.ingest.parse.results.Field.FAILED;
import static tokentail.ingest.parse.results.Field.FINISH_REASON;
import static tokentail.ingest.parse.results.Field.MODEL;
import static tokentail.ingest.parse.results.Field.OUTPUT_TPS;
import static tokentail.ingest.parse.results.Field.PREFILL_TPS;
import static tokentail.ingest.parse.results.Field.PROMPT_TOKENS;
import static tokentail.ingest.parse.results.Field.REQUESTS;
import static tokentail.ingest.parse.results.Field.REQUESTS_PER_SECOND;
import static tokentail.ingest.parse.results.Field.REQUEST_ID;
import static tokentail.ingest.parse.results.Field.REQUEST_RATE;
import static tokentail.ingest.parse.results.Field.TAG;
import static tokentail.ingest.parse.results.Field.TIME;
import static tokentail.ingest.parse.results.Field.TOOL;
import static tokentail.ingest.parse.results.Field.TOTAL_TPS;
import static tokentail.ingest.parse.results.Field.TPOT;
import static tokentail.ingest.parse.results.Field.TTFT;
import static tokentail.ingest.parse.results.Field.WORKLOAD;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Benchmark.Statistics;
import tokentail.events.Body;
import tokentail.events.Request;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.text.Copied;
import tokentail.ingest.parse.text.Dates;

/** The fields read for one event, and the rules that hold for every tool. Absent is NaN. */
final class Values {
  private static final List<Field> INHERITED = List.of(MODEL, TAG, WORKLOAD, CONCURRENCY);
  private static final Set<Field> RATE_INPUTS = EnumSet.of(COMPLETION_TOKENS, TTFT, DURATION);

  final Dates dates;
  final double bareUnitSeconds;

  /** Whether the user has said that the source's request records are live traffic. */
  final boolean live;

  /** Set for a request that its fields alone would not show to be one. */
  boolean surelyARequest;

  private Map<Field, Object> later = Map.of();
  private final Consumer<String> advice;
  private final Map<Field, Object> fields = new EnumMap<>(Field.class);

  /** The fields that the mapping is identified by. */
  private Set<Field> listed = Set.of();

  /** The fields whose values are part of this result's {@link Identity}. */
  private final Set<Field> identifying = EnumSet.noneOf(Field.class);

  private Map<String, Double> extra = Map.of();
  private boolean unreadTime;

  Values(Dates dates, double bareUnitSeconds, Consumer<String> advice) {
    this(dates, bareUnitSeconds, false, advice);
  }

  Values(Dates dates, double bareUnitSeconds, boolean live, Consumer<String> advice) {
    this.live = live;
    this.advice = advice;
    this.dates = dates;
    this.bareUnitSeconds = bareUnitSeconds;
  }

  /** The starting point for a part of this run, whose mapping is identified by these fields. */
  Values child(Set<Field> identifiedBy) {
    Values child = new Values(dates, bareUnitSeconds, live, advice);
    child.listed = identifiedBy;
    for (Field field : INHERITED) {
      child.fillIn(field, fields.get(field));
      if (identifying.contains(field)) {
        child.identifying.add(field);
      }
    }
    return child;
  }

  void put(Field field, @Nullable Object value) {
    if (value != null) {
      fields.put(field, value);
      identifyBy(field);
    }
  }

  /** Gives an empty field a value that is no part of the result's identity. */
  void fillIn(Field field, @Nullable Object value) {
    if (value != null) {
      fields.putIfAbsent(field, value);
    }
  }

  /**
   * Gives a request fields that are applied once its identity is taken. Unlike {@link #fillIn},
   * they may change other fields, as a failure drops the times.
   */
  void addLater(Map<Field, Object> more) {
    later = more;
  }

  void set(Field field, double value) {
    put(field, Copied.amount(value));
  }

  void setTime(Json value) {
    long millis = value.time(dates);
    // A small number is a monotonic clock, but other text was meant as a date.
    unreadTime |= millis == Dates.NONE && value.isSomething() && Double.isNaN(value.number());
    setTime(millis);
  }

  void setTime(long millis) {
    put(TIME, millis == Dates.NONE ? null : Long.valueOf(millis));
  }

  void setExtra(Map<String, Double> numbers) {
    extra = numbers;
    identifyBy(Field.EXTRA);
  }

  boolean has(Field field) {
    return fields.containsKey(field);
  }

  double get(Field field) {
    return fields.get(field) instanceof Double value ? value : Double.NaN;
  }

  /** A benchmark if a tool is named, else a request. */
  Result result() {
    if (unreadTime) {
      advice.accept(
          "times are estimated, as this file's are not like 2026-03-19T02:16:10 or epoch numbers");
    }
    String tool = text(TOOL);
    Body body = tool == null ? request() : benchmark(tool);
    int identity = Identity.of(text(ENGINE), text(MODEL), millis(), body, identifying);
    if (!later.isEmpty()) {
      fields.putAll(later);
      body = request();
    }
    return new Result(text(ENGINE), text(MODEL), millis(), body, identity);
  }

  private long millis() {
    return fields.get(TIME) instanceof Long time ? time : Dates.NONE;
  }

  private Request request() {
    boolean failed = get(FAILED) > 0;
    if (failed) {
      // Tools fill these with placeholders, such as one token in no time.
      drop(
          COMPLETION_TOKENS, CACHED_TOKENS, TTFT, DURATION, PREFILL_TPS, DECODE_TPS, FINISH_REASON);
    }
    if (!has(DECODE_TPS) && get(COMPLETION_TOKENS) >= 2 && get(TTFT) > 0) {
      set(DECODE_TPS, (get(COMPLETION_TOKENS) - 1) / (get(DURATION) - get(TTFT)));
      if (!identifying.containsAll(RATE_INPUTS)) {
        identifying.remove(DECODE_TPS); // A rate is no more part of the identity than its inputs.
      }
    }
    return new Request(
        text(REQUEST_ID),
        count(PROMPT_TOKENS),
        count(COMPLETION_TOKENS),
        count(CACHED_TOKENS),
        measured(TTFT),
        measured(DURATION),
        amount(Field.QUEUE),
        amount(PREFILL_TPS),
        amount(DECODE_TPS),
        Copied.keyword(text(FINISH_REASON)),
        failed,
        text(TAG),
        text(WORKLOAD),
        count(CONCURRENCY));
  }

  private Benchmark benchmark(String tool) {
    if (get(REQUESTS) == 0 || get(REQUESTS) == get(FAILED)) {
      drop(PREFILL_TPS, DECODE_TPS, OUTPUT_TPS, TOTAL_TPS, REQUESTS_PER_SECOND, TTFT, TPOT);
    }
    return new Benchmark(
        tool,
        text(TAG),
        count(CONCURRENCY),
        count(REQUESTS),
        count(FAILED),
        measured(DURATION),
        count(PROMPT_TOKENS),
        count(COMPLETION_TOKENS),
        amount(PREFILL_TPS),
        amount(DECODE_TPS),
        amount(OUTPUT_TPS),
        amount(TOTAL_TPS),
        measured(REQUESTS_PER_SECOND),
        measured(REQUEST_RATE),
        statistics(TTFT),
        statistics(TPOT),
        extra,
        text(WORKLOAD));
  }

  private void identifyBy(Field field) {
    if (listed.contains(field)) {
      identifying.add(field);
    }
  }

  private void drop(Field... unwanted) {
    for (Field field : unwanted) {
      fields.remove(field);
    }
  }

  private @Nullable String text(Field field) {
    return fields.get(field) instanceof String text ? text : null;
  }

  private @Nullable Statistics statistics(Field field) {
    return fields.get(field) instanceof Statistics statistics ? statistics : null;
  }

  private @Nullable Long count(Field field) {
    return Copied.count(get(field));
  }

  private @Nullable Double amount(Field field) {
    return Copied.amount(get(field));
  }

  /** A value for which 0 means that it was not measured. */
  private @Nullable Double measured(Field field) {
    return get(field) == 0 ? null : amount(field);
  }
}
