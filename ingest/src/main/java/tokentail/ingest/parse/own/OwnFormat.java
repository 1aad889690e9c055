package tokentail.ingest.parse.own;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EventType;
import tokentail.events.Field;
import tokentail.events.Request;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.RecordBuilder;

/** One of the user's formats, checked and ready to read. Threads can share it. */
public final class OwnFormat {

  private static final List<String> FAILURE_KEYS =
      List.of("status", "status_code", "http_status", "error", "err", "failed", "ok", "success");
  private static final int LONGEST_LABEL = 100;

  final FormatSpec spec;
  final Notation notation;
  private final List<FieldMapping> picks;
  private final List<Condition> failed;

  /** Null for logfmt that names no field, whose every line then tells by its keys. */
  private final @Nullable EventType event;

  /** Throws {@link IllegalArgumentException}, with a message that starts with the key at fault. */
  public OwnFormat(FormatSpec spec) {
    this.spec = spec;
    Regex regex = spec.pattern() == null ? null : regex(spec.pattern());
    picks = new ArrayList<>(spec.fields());
    if (regex != null) {
      checkGroups(regex.groupNames());
      addNamesakes(regex.groupNames());
    }
    boolean logfmt = spec.syntax() == FormatSpec.Syntax.LOGFMT;
    boolean named = picks.stream().anyMatch(pick -> pick.target.isFigure());
    if (!named
        && !logfmt
        && spec.failed().isEmpty()
        && (regex == null || FAILURE_KEYS.stream().noneMatch(regex.groupNames()::contains))) {
      throw new IllegalArgumentException(
          "fields names no figure: add one, such as \"duration_seconds: KEY\"");
    }
    event = logfmt && !named && spec.event() == null && spec.failed().isEmpty() ? null : event();
    if (logfmt) {
      addNamesakes(FieldNames.all().keySet());
    }
    failed =
        spec.failed().isEmpty()
            ? FAILURE_KEYS.stream().map(Condition::ofFailure).toList()
            : spec.failed();
    checkOptions();
    Set<String> keys = new HashSet<>(spec.labels().values());
    picks.stream().flatMap(FieldMapping::keys).forEach(keys::add);
    Stream.concat(spec.when().stream(), failed.stream()).forEach(test -> keys.add(test.key));
    notation = regex != null ? Notation.of(regex) : logfmt ? new Logfmt(keys) : new JsonKeys(keys);
  }

  private static Regex regex(String pattern) {
    try {
      return new Regex(pattern);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("pattern: " + e.getMessage(), e);
    }
  }

  /** A key that is called like a field fills it, unless the user has put either to another use. */
  private void addNamesakes(Set<String> keys) {
    Set<String> used = new HashSet<>(spec.labels().values());
    spec.fields().stream().flatMap(FieldMapping::keys).forEach(used::add);
    FieldNames.all()
        .forEach(
            (name, target) -> {
              if (keys.contains(name)
                  && !used.contains(name)
                  && spec.fields().stream().noneMatch(pick -> pick.target == target)) {
                picks.add(new FieldMapping(name, List.of(name), null, null, null));
              }
            });
  }

  private void checkGroups(Set<String> groups) {
    BiConsumer<String, String> check =
        (where, key) -> {
          if (!groups.contains(key)) {
            throw new IllegalArgumentException(
                where + ": the pattern has no group (?P<" + key + ">...)");
          }
        };
    picks.forEach(pick -> pick.keys().forEach(key -> check.accept(pick.target.toString(), key)));
    spec.labels().forEach((name, key) -> check.accept("labels: " + name, key));
    spec.when().forEach(test -> check.accept("when", test.key));
    spec.failed().forEach(test -> check.accept("failed", test.key));
  }

  private EventType event() {
    List<EventType> possible =
        new ArrayList<>(spec.event() == null ? FieldNames.EVENTS : List.of(spec.event()));
    for (FieldMapping pick : picks) {
      EventType soFar = possible.get(0);
      possible.removeIf(type -> !FieldNames.has(type, pick.target));
      if (possible.isEmpty()) {
        throw new IllegalArgumentException(
            pick.target
                + " is not a field of a "
                + soFar
                + ": give each kind of event a format of its own");
      }
    }
    return possible.get(0);
  }

  private void checkOptions() {
    if (event != null
        && event != EventType.REQUEST
        && !(spec.labels().isEmpty() && spec.failed().isEmpty())) {
      throw new IllegalArgumentException(
          (spec.labels().isEmpty() ? "failed" : "labels")
              + " is for requests, and this format gives a "
              + event);
    }
    if (spec.every() != null && event != null && event != EventType.DECODE_BATCH) {
      throw new IllegalArgumentException(
          "every is for a decode_batch, and this format gives a " + event);
    }
    if (spec.labels().size() > Request.MOST_LABELS) {
      throw new IllegalArgumentException(
          "labels has more than " + Request.MOST_LABELS + " names: leave some out");
    }
    if (spec.engine() != null && Checked.keyword(spec.engine()) == null) {
      throw new IllegalArgumentException("engine must be one word, such as lmdeploy");
    }
    try {
      spec.labels().values().forEach(FieldMapping::refusePrivate);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("labels: " + e.getMessage(), e);
    }
  }

  /** The record's event, or null if it is not one of this format's. */
  @Nullable OwnEvent read(Keyed record, Dates dates, double bareUnitSeconds) {
    if (!spec.when().stream().allMatch(test -> test.holds(record))) {
      return null;
    }
    RecordBuilder fields = new RecordBuilder();
    List<EventType> possible = new ArrayList<>(event == null ? FieldNames.EVENTS : List.of(event));
    for (FieldMapping pick : picks) {
      Object value = pick.read(record, dates, bareUnitSeconds);
      if (value != null && possible.stream().anyMatch(type -> FieldNames.has(type, pick.target))) {
        fields.putIfAbsent(pick.target, value);
        possible.removeIf(type -> pick.target.isFigure() && !FieldNames.has(type, pick.target));
      }
    }
    EventType type = possible.get(0);
    if (!fields.hasFigures() && !(type == EventType.REQUEST && isBareOutcome(record, fields))) {
      return null;
    }
    String finishReason = Checked.keyword(fields.text(Field.FINISH_REASON));
    Body body;
    if (type == EventType.REQUEST) {
      fields.put(Field.REQUEST_LABELS, labels(record));
      if (failed.stream().anyMatch(test -> test.isOnClientError(record))) {
        fields.put(Field.CLIENT_ERROR, true);
      }
      body = fields.request(failed.stream().anyMatch(test -> test.holds(record)));
    } else {
      if (type == EventType.DECODE_BATCH && spec.every() != null) {
        fields.put(Field.EXTRA, Map.of(DecodeBatch.INTERVAL, spec.every().toMillis() / 1000.0));
      }
      body = fields.batch(type);
    }
    return new OwnEvent(
        spec,
        fields.text(Field.MODEL),
        fields.text(Field.WORKER),
        (Long) fields.get(Field.TIME),
        body,
        finishReason);
  }

  /**
   * Whether a record with no figure is a request all the same. An error alone could be any line of
   * the program's, so something must have singled the record out.
   */
  private boolean isBareOutcome(Keyed record, RecordBuilder fields) {
    boolean singledOut =
        spec.pattern() != null
            || !spec.when().isEmpty()
            || fields.text(Field.MODEL) != null
            || fields.text(Field.REQUEST_ID) != null
            || !labels(record).isEmpty();
    boolean outcomesOnly = picks.stream().noneMatch(pick -> pick.target.isFigure());
    return failed.stream()
        .anyMatch(
            test ->
                outcomesOnly
                    ? singledOut || record.get(test.key) != null
                    : singledOut && record.get(test.key) != null && test.holds(record));
  }

  private Map<String, String> labels(Keyed record) {
    Map<String, String> labels = new HashMap<>();
    spec.labels()
        .forEach(
            (name, key) -> {
              String value = Checked.text(record.scalar(key));
              if (value != null) {
                int length = Math.min(LONGEST_LABEL, value.codePointCount(0, value.length()));
                labels.put(name, value.substring(0, value.offsetByCodePoints(0, length)));
              }
            });
    return labels;
  }
}
