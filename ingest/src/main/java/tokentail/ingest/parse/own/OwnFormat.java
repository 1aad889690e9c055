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
import tokentail.events.EventType;
import tokentail.events.Request;
import tokentail.ingest.parse.text.Copied;
import tokentail.ingest.parse.text.Dates;

/** One of the user's formats, checked and ready to read. Threads can share it. */
public final class OwnFormat {
  private static final List<EventType> EVENTS =
      List.of(EventType.REQUEST, EventType.DECODE_BATCH, EventType.PREFILL_BATCH);
  private static final List<String> FAILURE_KEYS =
      List.of("status", "status_code", "http_status", "error", "err", "failed", "ok", "success");
  private static final int LONGEST_LABEL = 100;

  final FormatSpec spec;
  final Notation notation;
  private final List<Pick> picks;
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
      addNamesakes(Target.byName().keySet());
    }
    failed =
        spec.failed().isEmpty()
            ? FAILURE_KEYS.stream().map(Condition::ofFailure).toList()
            : spec.failed();
    checkOptions();
    Set<String> keys = new HashSet<>(spec.labels().values());
    picks.stream().flatMap(Pick::keys).forEach(keys::add);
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
    spec.fields().stream().flatMap(Pick::keys).forEach(used::add);
    Target.byName()
        .forEach(
            (name, target) -> {
              if (keys.contains(name)
                  && !used.contains(name)
                  && spec.fields().stream().noneMatch(pick -> pick.target == target)) {
                picks.add(new Pick(name, List.of(name), null, null, null));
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
        new ArrayList<>(spec.event() == null ? EVENTS : List.of(spec.event()));
    for (Pick pick : picks) {
      EventType soFar = possible.get(0);
      possible.removeIf(type -> !pick.target.belongsTo(type));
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
    if (spec.engine() != null && Copied.keyword(spec.engine()) == null) {
      throw new IllegalArgumentException("engine must be one word, such as lmdeploy");
    }
    try {
      spec.labels().values().forEach(Pick::refusePrivate);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("labels: " + e.getMessage(), e);
    }
  }

  /** The record's event, or null if it is not one of this format's. */
  @Nullable OwnEvent read(Keyed record, Dates dates, double bareUnitSeconds) {
    if (!spec.when().stream().allMatch(test -> test.holds(record))) {
      return null;
    }
    Filled fields = new Filled();
    List<EventType> possible = new ArrayList<>(event == null ? EVENTS : List.of(event));
    for (Pick pick : picks) {
      Object value = pick.read(record, dates, bareUnitSeconds);
      if (value != null && possible.stream().anyMatch(pick.target::belongsTo)) {
        fields.put(pick.target, value);
        possible.removeIf(type -> pick.target.isFigure() && !pick.target.belongsTo(type));
      }
    }
    EventType type = possible.get(0);
    if (!fields.hasFigures() && !(type == EventType.REQUEST && isBareOutcome(record, fields))) {
      return null;
    }
    Body body =
        switch (type) {
          case DECODE_BATCH -> fields.decodeBatch(spec.every());
          case PREFILL_BATCH -> fields.prefillBatch();
          default ->
              fields.request(failed.stream().anyMatch(test -> test.holds(record)), labels(record));
        };
    return new OwnEvent(
        spec, fields.text(Target.MODEL), fields.text(Target.WORKER), fields.timeMillis(), body);
  }

  /**
   * Whether a record with no figure is a request all the same. An error alone could be any line of
   * the program's, so something must have singled the record out.
   */
  private boolean isBareOutcome(Keyed record, Filled fields) {
    boolean singledOut =
        spec.pattern() != null
            || !spec.when().isEmpty()
            || fields.text(Target.MODEL) != null
            || fields.text(Target.REQUEST_ID) != null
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
              String value = Copied.text(record.first(List.of(key)));
              if (value != null) {
                int length = Math.min(LONGEST_LABEL, value.codePointCount(0, value.length()));
                labels.put(name, value.substring(0, value.offsetByCodePoints(0, length)));
              }
            });
    return labels;
  }
}
