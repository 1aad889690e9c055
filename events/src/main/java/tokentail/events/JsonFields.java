package tokentail.events;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The known fields of one JSON object, in slots that are reused from record to record. */
final class JsonFields implements FieldSource {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER).build();
  private static final Map<String, Field> FIELDS =
      Arrays.stream(Field.values()).collect(Collectors.toMap(field -> field.key, field -> field));

  /** Of no type that is asked for, so it spoils only an event that uses the field. */
  private static final Object INVALID = new Object();

  private final @Nullable Object[] slots = new Object[FIELDS.size()];

  private final CompactScanner compact = new CompactScanner();

  void load(byte[] json) throws IOException {
    Arrays.fill(slots, null);
    if (!compact.scan(json, slots)) {
      loadAnyJson(json);
    }
  }

  @SuppressWarnings("EnumOrdinal") // The slots live for one record only.
  private void loadAnyJson(byte[] json) throws IOException {
    Arrays.fill(slots, null);
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("it is not a JSON object");
      }
      for (String key; (key = parser.nextFieldName()) != null; ) {
        Field field = FIELDS.get(key);
        JsonToken token = parser.nextToken();
        if (field == null) {
          parser.skipChildren();
        } else {
          slots[field.ordinal()] =
              token == JsonToken.START_OBJECT
                  ? object(parser)
                  : token == JsonToken.START_ARRAY ? objects(parser) : scalar(parser);
        }
      }
      if (parser.nextToken() != null) {
        throw new IOException("it is more than one JSON value");
      }
    } catch (JacksonException e) {
      throw new IOException("it is not valid JSON", e);
    }
  }

  /** Throws {@link IllegalArgumentException} if the value is of another type. */
  @SuppressWarnings("EnumOrdinal")
  <T> @Nullable T get(Field field, Class<T> type) {
    Object value = slots[field.ordinal()];
    if (value != null && !type.isInstance(value)) {
      throw new IllegalArgumentException(field.key + " has an invalid value");
    }
    return type.cast(value);
  }

  @Override
  public @Nullable String text(Field field) {
    return get(field, String.class);
  }

  @Override
  public @Nullable Long count(Field field) {
    Number number = get(field, Number.class);
    return number == null ? null : number.longValue();
  }

  @Override
  public @Nullable Double number(Field field) {
    Number number = get(field, Number.class);
    return number == null ? null : number.doubleValue();
  }

  @Override
  public @Nullable Boolean flag(Field field) {
    return get(field, Boolean.class);
  }

  @Override
  public Map<String, Double> numbers(Field field) {
    return members(field, Double.class);
  }

  @Override
  public Map<String, String> texts(Field field) {
    return members(field, String.class);
  }

  private <T> Map<String, T> members(Field field, Class<T> type) {
    Map<?, ?> object = get(field, Map.class);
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

  private static @Nullable Object scalar(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case VALUE_STRING -> parser.getText();
      // No field can be negative, and one that was would make a counter fall.
      case VALUE_NUMBER_INT -> parser.getLongValue() < 0 ? INVALID : parser.getLongValue();
      case VALUE_NUMBER_FLOAT ->
          parser.getDoubleValue() >= 0 && Double.isFinite(parser.getDoubleValue())
              ? parser.getDoubleValue()
              : INVALID;
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_NULL -> null;
      default -> {
        parser.skipChildren();
        yield INVALID;
      }
    };
  }

  /** The objects in an array. */
  private static List<Object> objects(JsonParser parser) throws IOException {
    List<Object> objects = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (parser.isExpectedStartObjectToken() && objects.size() < PathStatus.MOST_ROWS) {
        objects.add(object(parser));
      } else {
        parser.skipChildren();
      }
    }
    return objects;
  }

  private static Map<String, Object> object(JsonParser parser) throws IOException {
    Map<String, Object> members = new LinkedHashMap<>();
    for (String key; (key = parser.nextFieldName()) != null; ) {
      JsonToken token = parser.nextToken();
      if (token == JsonToken.VALUE_STRING) {
        members.put(key, parser.getText());
      } else if (token.isNumeric() && Double.isFinite(parser.getDoubleValue())) {
        members.put(key, parser.getDoubleValue());
      } else {
        parser.skipChildren();
      }
    }
    return members;
  }
}
