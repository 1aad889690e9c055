package tokentail.exporter.fleet;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import tokentail.events.Migrations;

/**
 * The stored form of a fleet: its hosts, field by field. The field names of {@link Host} and of all
 * that it holds are thus a stored format, which {@code SavedStateTest} pins. A field may be added
 * freely, since a release ignores fields and enum names that it does not know. Renaming a field or
 * changing its meaning needs a step in its {@link Migrations}, which rewrites one host.
 */
final class FleetCodec {

  /** The format of this release. Adding a migration to the list raises its version. */
  static final FleetCodec CURRENT = new FleetCodec(Migrations.NONE);

  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .visibility(PropertyAccessor.GETTER, Visibility.NONE)
          .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
          .visibility(PropertyAccessor.FIELD, Visibility.ANY)
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE)
          .enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
          .build();

  private final Migrations migrations;

  FleetCodec(Migrations migrations) {
    this.migrations = migrations;
  }

  int version() {
    return migrations.version();
  }

  void write(Map<String, Host> hosts, OutputStream out) throws IOException {
    JSON.writeValue(out, hosts);
  }

  /** Reads one host at a time, since the whole of a large fleet would be a very large tree. */
  Map<String, Host> read(InputStream json, int version) throws IOException {
    if (!migrations.canRead(version)) {
      throw new IOException("this release cannot read version " + version + " of the saved state");
    }
    Map<String, Host> hosts = new LinkedHashMap<>();
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("the saved state is not a JSON object");
      }
      for (String name; (name = parser.nextFieldName()) != null; ) {
        parser.nextToken();
        hosts.put(
            name, version == version() ? parser.readValueAs(Host.class) : migrate(parser, version));
      }
    }
    return hosts;
  }

  private Host migrate(JsonParser parser, int version) throws IOException {
    ObjectNode host = parser.readValueAs(ObjectNode.class);
    return JSON.treeToValue(migrations.upgrade(host, version), Host.class);
  }
}
