package tokentail.exporter.pages;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Turns the records of the live page, a report and a comparison into JSON. */
public final class PageJson {
  private static final MathContext FOUR_DIGITS = new MathContext(4);
  private static final ObjectMapper WITH_NULLS =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
          .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
          .addModule(new SimpleModule().addSerializer(Instant.class, ToStringSerializer.instance))
          .build();
  private static final ObjectMapper WITHOUT_NULLS =
      WITH_NULLS.copy().setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);

  private PageJson() {}

  /** For the live page, where what is not known is null. */
  public static ObjectNode live(Object record) {
    return WITH_NULLS.valueToTree(record);
  }

  /** For a report or a comparison, which leaves out what is not known. */
  public static String compact(Object record) {
    return write(WITHOUT_NULLS.writer(), record);
  }

  public static String pretty(Object record) {
    return write(WITHOUT_NULLS.writerWithDefaultPrettyPrinter(), record) + "\n";
  }

  private static String write(ObjectWriter writer, Object record) {
    try {
      return writer.writeValueAsString(record);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A figure to four digits, or null for NaN. */
  public static @Nullable Double rounded(double value) {
    return Double.isFinite(value) ? round(value, FOUR_DIGITS).doubleValue() : null;
  }

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static String time(long millis) {
    return Instant.ofEpochMilli(millis).toString();
  }

  /** Adds a figure to four digits, unless it is NaN. */
  public static ObjectNode put(ObjectNode json, String key, double value) {
    return Double.isFinite(value) ? json.put(key, rounded(value)) : json;
  }

  static BigDecimal round(double value, MathContext digits) {
    return BigDecimal.valueOf(value).round(digits).stripTrailingZeros();
  }
}
