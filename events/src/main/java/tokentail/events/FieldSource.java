package tokentail.events;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives the fields of one event's body. What is absent is null, or an empty map. */
public interface FieldSource {
  @Nullable String text(Field field);

  @Nullable Long count(Field field);

  @Nullable Double number(Field field);

  @Nullable Boolean flag(Field field);

  Map<String, Double> numbers(Field field);

  Map<String, String> texts(Field field);

  default boolean isTrue(Field field) {
    return Boolean.TRUE.equals(flag(field));
  }

  /** Throws {@link IllegalArgumentException} if the field has no value. */
  static <T> T required(Field field, @Nullable T value) {
    if (value == null) {
      throw new IllegalArgumentException("it has no valid " + field);
    }
    return value;
  }

  /** The constant that the field names, or null if it names none of these. */
  default <E extends Enum<E>> @Nullable E constant(Field field, E[] known) {
    String text = text(field);
    for (E constant : known) {
      if (constant.toString().equals(text)) {
        return constant;
      }
    }
    return null;
  }
}
