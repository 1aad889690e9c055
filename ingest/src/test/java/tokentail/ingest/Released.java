package tokentail.ingest;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tokentail.events.EventWriter;
import tokentail.events.Observation;

/** What the first release stored and gave. The README in {@code resources/released} says more. */
public final class Released {
  public static final Path FOLDER =
      Path.of(System.getProperty("tokentail.root"), "ingest/src/test/resources/released/0847a7b");

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Set<String> TYPES =
      Set.of(
          "decode_batch",
          "prefill_batch",
          "request",
          "http_request",
          "preemption",
          "lifecycle",
          "benchmark");

  private Released() {}

  /**
   * Asserts that these are the release's events, in order, but for fields and types added since.
   */
  public static void assertSameEvents(List<String> released, List<Observation> today, String where)
      throws IOException {
    List<JsonNode> expected = new ArrayList<>();
    for (String line : released) {
      expected.add(JSON.readTree(line));
    }
    List<JsonNode> actual = new ArrayList<>();
    for (Observation event : today) {
      JsonNode json = JSON.readTree(new EventWriter().toBytes(event));
      if (TYPES.contains(json.path("type").asText())) {
        if (actual.size() < expected.size()) {
          dropWhatWasWrong((ObjectNode) expected.get(actual.size()));
          keepFieldsOf(expected.get(actual.size()), json);
        }
        actual.add(json);
      }
    }
    assertEquals(expected, actual, where);
  }

  /** The release ignored llama.cpp's uptime, and gave a speed to an answer of one token. */
  private static void dropWhatWasWrong(ObjectNode released) {
    if (released.path("engine").asText().equals("llamacpp") && released.has("time_estimated")) {
      released.remove("time");
    }
    if (released.path("completion_tokens").asInt(2) < 2) {
      released.remove("decode_tps");
    }
  }

  private static void keepFieldsOf(JsonNode model, JsonNode json) {
    if (json instanceof ObjectNode object) {
      object.properties().removeIf(field -> !model.has(field.getKey()));
      object
          .properties()
          .forEach(field -> keepFieldsOf(model.get(field.getKey()), field.getValue()));
    }
  }
}
