package tokentail.ingest.publish;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import tokentail.events.Failure;
import tokentail.ingest.source.StoredFormat;

/** Writes and reads the values of the positions topic, as their {@link StoredFormat} describes. */
final class StoredJson {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .build();

  private record Versioned(int v, @JsonUnwrapped Object value) {}

  private StoredJson() {}

  static <T> byte[] write(T value, StoredFormat<T> format) {
    try {
      return JSON.writeValueAsBytes(new Versioned(format.version(), value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Going on without a position would repeat its events, so one that we cannot read is fatal. */
  static <T> T read(byte[] json, StoredFormat<T> format, String key, String topic) {
    String record = "the record \"" + key.replace("\t", "\\t") + "\" in " + topic;
    try {
      JsonNode tree = JSON.readTree(json);
      int version = tree.path("v").asInt();
      if (version > format.version()) {
        throw new Failure(record + " was written by a later tokentail: upgrade this one");
      }
      if (version < 1) {
        throw new IOException("no version");
      }
      return JSON.treeToValue(
          format.migrations().upgrade((ObjectNode) tree, version), format.type());
    } catch (IOException e) {
      throw new Failure(
          record + " is not one of ours: delete it with a tombstone, or use another --topic", e);
    }
  }
}
