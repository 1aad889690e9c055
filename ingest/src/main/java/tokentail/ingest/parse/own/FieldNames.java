package tokentail.ingest.parse.own;

import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tokentail.events.Body;
import tokentail.events.EventType;
import tokentail.events.Field;
import tokentail.events.FieldMap;

/** The fields that a format can fill, and what the user may call them. */
public final class FieldNames {
  /**
   * The kinds of event that a format can give. The first that has all of its fields is the default.
   */
  public static final List<EventType> EVENTS =
      List.of(EventType.REQUEST, EventType.DECODE_BATCH, EventType.PREFILL_BATCH);

  private static final Map<EventType, Set<Field>> FIELDS =
      EVENTS.stream().collect(Collectors.toMap(type -> type, FieldNames::fieldsOf));

  private FieldNames() {}

  private static Set<Field> fieldsOf(EventType type) {
    Set<Field> fields = EnumSet.of(Field.TIME, Field.MODEL, Field.WORKER);
    FieldMap.of(Body.of(type, new FieldMap())).fields().stream()
        .filter(field -> field.isFigure() || field.kind == Field.Kind.TEXT)
        .forEach(fields::add);
    return fields;
  }

  /**
   * Every name by which a field can be called: {@code ttft_seconds}, {@code ttft}, {@code ttft_ms}.
   */
  public static Map<String, Field> all() {
    Map<String, Field> names = new TreeMap<>(Map.of("timestamp", Field.TIME, "ts", Field.TIME));
    for (Field field : FIELDS.values().stream().flatMap(Set::stream).toList()) {
      names.put(field.toString(), field);
      if (field.kind == Field.Kind.SECONDS) {
        for (String unit : List.of("", "_s", "_ms", "_us", "_ns")) {
          names.put(field.toString().replace("_seconds", unit), field);
        }
      }
    }
    return names;
  }

  static boolean has(EventType event, Field field) {
    return requireNonNull(FIELDS.get(event)).contains(field);
  }
}
