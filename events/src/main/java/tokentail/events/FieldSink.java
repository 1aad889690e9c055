package tokentail.events;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes the fields of one event's body, the absent ones too. */
public interface FieldSink {
  void text(Field field, @Nullable String value);

  void count(Field field, @Nullable Long value);

  void number(Field field, @Nullable Double value);

  void flag(Field field, @Nullable Boolean value);

  void numbers(Field field, Map<String, Double> values);

  void texts(Field field, Map<String, String> values);

  default void flagIfTrue(Field field, boolean value) {
    flag(field, value ? true : null);
  }

  default void constant(Field field, @Nullable Enum<?> value) {
    text(field, value == null ? null : value.toString());
  }
}
