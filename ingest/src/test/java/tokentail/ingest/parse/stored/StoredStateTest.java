package tokentail.ingest.parse.stored;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.events.Migrations;

class StoredStateTest {
  private static final Migrations MIGRATIONS =
      new Migrations(
          List.of(
              state -> state.put("steps", "a"),
              state -> state.put("steps", state.path("steps").asText() + "b")));

  @ParameterizedTest
  @CsvSource({"{}, ab", "{\"v\":1}, ab", "{\"v\":2}, b", "{\"v\":3}, ''"})
  void runsTheMigrationsAfterTheStoredVersionInOrder(String json, String steps) throws IOException {
    JsonNode stored = new ObjectMapper().readTree(json);
    JsonNode upgraded = StoredState.upgrade(stored, MIGRATIONS, Assertions::fail);
    assertEquals(steps, upgraded.path("steps").asText());
    assertEquals(json, stored.toString());
  }
}
