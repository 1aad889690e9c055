package tokentail.ingest.parse.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import tokentail.ingest.parse.SampleObjects;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonScanner;
import tokentail.ingest.parse.json.Schema;

class JsonPathsTest {
  /** Reading a path that the schema lacks also fails, by an assertion in {@link Json#get}. */
  @Test
  void eachEngineNeedsOnlyItsOwnPaths() throws IOException {
    assertTrue(Json.class.desiredAssertionStatus());
    Schema all = Schema.of(Servers.jsonPaths());
    List<Json> whole = SampleObjects.scannedBy(() -> new JsonScanner(all));
    for (Engine engine : new ServerReader("", new NoOutput()).engines()) {
      Schema own = Schema.of(engine.jsonPaths());
      assertEquals(
          whole.stream().map(engine::read).toList(),
          SampleObjects.scannedBy(() -> new JsonScanner(own)).stream().map(engine::read).toList(),
          engine.getClass().getSimpleName());
    }
  }
}
