package tokentail.ingest.parse.results;

import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.CONCURRENCY;
import static tokentail.events.Field.DECODE_TPS;
import static tokentail.events.Field.DURATION_SECONDS;
import static tokentail.events.Field.ENGINE;
import static tokentail.events.Field.FAILED_REQUESTS;
import static tokentail.events.Field.MODEL;
import static tokentail.events.Field.TAG;
import static tokentail.events.Field.TIME;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TTFT_SECONDS;
import static tokentail.events.Field.WORKLOAD;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.Field;
import tokentail.events.Request;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.RecordBuilder;

/**
 * The fields read for one result, and which of them its identity covers. Absent is NaN. For a
 * single request, {@code failed_requests} is 1 if it failed.
 */
final class ResultFields {
  private static final List<Field> INHERITED = List.of(MODEL, TAG, WORKLOAD, CONCURRENCY);
  private static final Set<Field> RATE_INPUTS =
      EnumSet.of(COMPLETION_TOKENS, TTFT_SECONDS, DURATION_SECONDS);

  final Dates dates;
  final double bareUnitSeconds;

  /** Whether the user has said that the source's request records are live traffic. */
  final boolean live;

  /** Set for a request that its fields alone would not show to be one. */
  boolean surelyARequest;

  private Map<Field, Object> later = Map.of();
  private final Consumer<String> advice;
  private final RecordBuilder fields = new RecordBuilder();

  /** The fields that the mapping is identified by. */
  private Set<Field> listed = Set.of();

  /** The fields whose values are part of this result's {@link Identity}. */
  private final Set<Field> identifying = EnumSet.noneOf(Field.class);

  private boolean unreadTime;

  ResultFields(Dates dates, double bareUnitSeconds, boolean live, Consumer<String> advice) {
    this.live = live;
    this.advice = advice;
    this.dates = dates;
    this.bareUnitSeconds = bareUnitSeconds;
  }

  /** The starting point for a part of this run, whose mapping is identified by these fields. */
  ResultFields child(Set<Field> identifiedBy) {
    ResultFields child = new ResultFields(dates, bareUnitSeconds, live, advice);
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
    fields.putIfAbsent(field, value);
  }

  /**
   * Gives a request fields that are applied once its identity is taken. Unlike {@link #fillIn},
   * they may change other fields, as a failure drops the times.
   */
  void addLater(Map<Field, Object> more) {
    later = more;
  }

  void set(Field field, double value) {
    put(field, Checked.amount(value));
  }

  void setTime(Json value) {
    long millis = value.time(dates);
    long serial =
        millis == Dates.NONE && value.isString() ? dates.serial(value.text()) : Dates.NONE;
    if (serial != Dates.NONE) {
      fillIn(TIME, serial);
      return;
    }
    // A small number is a monotonic clock, but other text was meant as a date.
    unreadTime |= millis == Dates.NONE && value.isSomething() && Double.isNaN(value.number());
    setTime(millis);
  }

  void setTime(long millis) {
    put(TIME, millis == Dates.NONE ? null : Long.valueOf(millis));
  }

  void setExtra(Map<String, Double> numbers) {
    put(Field.EXTRA, numbers);
  }

  boolean has(Field field) {
    return fields.has(field);
  }

  /** A run that names no failed requests had none. */
  double failures() {
    return has(Field.FAILED_REQUESTS) ? get(Field.FAILED_REQUESTS) : 0;
  }

  double get(Field field) {
    return fields.number(field);
  }

  /** A benchmark if a tool is named, else a request. */
  Result result() {
    if (unreadTime) {
      advice.accept(
          "times are estimated, as this file's are not like 2026-03-19T02:16:10 or epoch numbers");
    }
    Body body = has(TOOL) ? fields.benchmark() : request();

    int identity =
        Identity.of(fields.text(ENGINE), fields.text(MODEL), millis(), body, identifying);
    if (!later.isEmpty()) {
      later.forEach(fields::put);
      body = request();
    }
    return new Result(fields.text(ENGINE), fields.text(MODEL), millis(), body, identity);
  }

  private long millis() {
    return fields.get(TIME) instanceof Long time ? time : Dates.NONE;
  }

  private Request request() {
    boolean hadRate = has(DECODE_TPS);
    Request request = fields.request(get(FAILED_REQUESTS) > 0);
    // A rate that was worked out is part of the identity only if all its inputs are.
    if (!hadRate && has(DECODE_TPS) && identifying.containsAll(RATE_INPUTS)) {
      identifyBy(DECODE_TPS);
    }
    return request;
  }

  private void identifyBy(Field field) {
    if (listed.contains(field)) {
      identifying.add(field);
    }
  }
}
