package tokentail.events;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fields of one body in a map, from which a record can be built without naming all of them. */
public final class FieldMap implements FieldSource, FieldSink {
  private final Map<Field, @Nullable Object> values = new EnumMap<>(Field.class);

  public static FieldMap of(Body body) {
    FieldMap fields = new FieldMap();
    body.writeTo(fields);
    return fields;
  }

  /** Sets a field, or with null makes it absent. */
  public FieldMap with(Field field, @Nullable Object value) {
    values.put(field, value);
    return this;
  }

  public @Nullable Object get(Field field) {
    return values.get(field);
  }

  /** Every field that has been set, even to null. */
  public Set<Field> fields() {
    return values.keySet();
  }

  @Override
  public @Nullable String text(Field field) {
    return get(field) instanceof String text ? text : null;
  }

  @Override
  public void text(Field field, @Nullable String value) {
    with(field, value);
  }

  @Override
  public @Nullable Long count(Field field) {
    return get(field) instanceof Number number ? Math.round(number.doubleValue()) : null;
  }

  @Override
  public void count(Field field, @Nullable Long value) {
    with(field, value);
  }

  @Override
  public @Nullable Double number(Field field) {
    return get(field) instanceof Number number ? number.doubleValue() : null;
  }

  @Override
  public void number(Field field, @Nullable Double value) {
    with(field, value);
  }

  @Override
  public @Nullable Boolean flag(Field field) {
    return get(field) instanceof Boolean flag ? flag : null;
  }

  @Override
  public void flag(Field field, @Nullable Boolean value) {
    with(field, value);
  }

  @Override
  public Map<String, Double> numbers(Field field) {
    return members(field);
  }

  @Override
  public void numbers(Field field, Map<String, Double> members) {
    with(field, members);
  }

  @Override
  public Map<String, String> texts(Field field) {
    return members(field);
  }

  @Override
  public void texts(Field field, Map<String, String> members) {
    with(field, members);
  }

  @SuppressWarnings("unchecked") // A field's members are always of one type.
  private <T> Map<String, T> members(Field field) {
    return get(field) instanceof Map<?, ?> members ? (Map<String, T>) members : Map.of();
  }
}
