package tokentail.cli.config;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.type.LogicalType;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;

/** Binds parts of the YAML to records, and says in the user's terms why one does not fit. */
final class Binder {
  static final YAMLMapper YAML =
      YAMLMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
          .propertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
          .withCoercionConfig(
              LogicalType.Boolean,
              config ->
                  config
                      .setCoercion(CoercionInputShape.String, CoercionAction.Fail)
                      .setCoercion(CoercionInputShape.Integer, CoercionAction.Fail))
          .withConfigOverride(
              List.class, list -> list.setSetterInfo(JsonSetter.Value.forContentNulls(Nulls.SKIP)))
          .build();

  private Binder() {}

  /**
   * Throws {@link IllegalArgumentException} if the part does not fit the record.
   *
   * @param where such as " in a source", for messages
   * @param expected by key, the message for a value of the wrong shape, unless that is plain text
   */
  static <T> T bind(JsonNode part, Class<T> type, String where, Map<String, String> expected) {
    checkKeys(part, keysOf(type), where);
    try {
      return YAML.treeToValue(part, type);
    } catch (JsonProcessingException e) {
      List<String> keys =
          ((JsonMappingException) e)
              .getPath().stream()
                  .map(JsonMappingException.Reference::getFieldName)
                  .filter(Objects::nonNull)
                  .toList();
      String key = keys.get(keys.size() - 1);
      throw keys.size() == 1 && expected.containsKey(key)
          ? new IllegalArgumentException(expected.get(key), e)
          : notText(key);
    }
  }

  private static Set<String> keysOf(Class<?> type) {
    return Stream.of(type.getRecordComponents())
        .map(
            component ->
                PropertyNamingStrategies.KebabCaseStrategy.INSTANCE.translate(component.getName()))
        .collect(Collectors.toSet());
  }

  /** The items of a list, a single value as a list of one, or none for an absent value. */
  static List<JsonNode> items(@Nullable JsonNode value) {
    if (value == null || value.isMissingNode() || value.isNull()) {
      return List.of();
    }
    return value.isArray() ? value.valueStream().toList() : List.of(value);
  }

  /** For the value of a key that the user chooses, which no record can name. */
  static List<String> texts(@Nullable JsonNode value, String key) {
    if (items(value).stream().anyMatch(JsonNode::isContainerNode)) {
      throw notText(key);
    }
    return items(value).stream().map(JsonNode::asText).toList();
  }

  /** The values of a key that has two names. */
  static List<String> both(@Nullable List<String> one, @Nullable List<String> other) {
    return Stream.of(one, other).filter(Objects::nonNull).flatMap(List::stream).toList();
  }

  private static IllegalArgumentException notText(String key) {
    return new IllegalArgumentException(key + " must be plain text: put it in quotes");
  }

  static void checkKeys(JsonNode part, Set<String> known, String where) {
    if (!part.isObject()) {
      throw new IllegalArgumentException(
          "expected \"key: value\" lines" + where + ": see examples/tokentail.yml");
    }
    for (Map.Entry<String, JsonNode> entry : part.properties()) {
      String key = entry.getKey();
      if (!known.contains(key)) {
        String cure =
            Spelling.nearest(key, known)
                .map(word -> "did you mean \"" + word + "\"?")
                .orElse("docs/commands.md lists the keys");
        throw new IllegalArgumentException("unknown key \"%s\"%s: %s".formatted(key, where, cure));
      }
    }
  }

  /** Runs a step, and puts these words before the message of any mistake that it finds. */
  static <T> T at(String words, Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException | TypeConversionException e) {
      throw new IllegalArgumentException(words + e.getMessage(), e);
    }
  }
}
