package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import tokentail.events.EngineKind;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Line;

/** Reads one kind of server's log. Each {@link ServerReader} has an instance of its own. */
interface Engine {
  /** The engine's name in events, and what its lines mean to the exporter. */
  EngineKind kind();

  /** Reads a line that is free of wrappers, colours and trailing blanks. */
  Verdict read(Line line);

  /** The paths that {@link #read(Json)} reads. Values at other places are dropped unseen. */
  default List<JsonPath> jsonPaths() {
    return List.of();
  }

  /** Reads a line that is a JSON object. */
  default Verdict read(Json record) {
    return Verdict.FOREIGN;
  }

  /** Stores what later lines depend on: numbers and names, never log text. */
  default void save(ObjectNode state) {}

  default void restore(JsonNode state) {}

  /** How many request ids it keeps, to count a request once that several lines report. */
  default int rememberedIds() {
    return 0;
  }

  default void forgetIds() {}
}
