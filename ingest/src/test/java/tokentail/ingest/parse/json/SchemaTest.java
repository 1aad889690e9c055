package tokentail.ingest.parse.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;
import tokentail.ingest.parse.json.JsonPath.Keep;
import tokentail.ingest.parse.text.Line;

class SchemaTest {
  private static Json parse(String json, JsonPath... paths) {
    byte[] bytes = json.getBytes(UTF_8);
    return Json.parse(new Line(bytes, 0, bytes.length, false), Schema.of(List.of(paths)));
  }

  @Test
  void makingAPathChangesNoSchema() {
    Schema schema = Schema.of(List.of(JsonPath.of("model")));
    Schema other = Schema.of(List.of(JsonPath.of("prompt")));
    assertTrue(other.has("prompt"));
    assertFalse(schema.has("prompt"));
  }

  @Test
  void aKeyIsKeptOnlyAtItsPlace() {
    JsonPath tokens = JsonPath.of("usage.tokens");
    Json json =
        parse("{\"tokens\": \"PLANTED\", \"usage\": {\"usage\": 1, \"tokens\": 7}}", tokens);
    assertEquals(7, json.get(tokens).number());
    assertThrows(AssertionError.class, () -> json.get(JsonPath.of("tokens")));
  }

  @Test
  void aFormatThatKeepsLittleOfAKeyTakesNothingFromAnother() {
    JsonPath text = JsonPath.of("error");
    JsonPath presence = JsonPath.of("error", Keep.PRESENCE);
    String json = "{\"error\": \"timeout\"}";
    assertEquals("t", parse(json, presence).get(presence).text());
    assertEquals("timeout", parse(json, text, presence).get(text).text());
    assertEquals("timeout", parse(json, presence, text).get(text).text());
  }

  @Test
  void twoFormatsReadDifferentMembersOfOneArray() {
    JsonPath id = JsonPath.of("id");
    JsonPath ttft = JsonPath.of("ttft");
    JsonPath rows = JsonPath.of("rows");
    Json row =
        parse(
                "{\"rows\": [{\"id\": 1, \"ttft\": 2}]}",
                rows.limitedTo(List.of(id)),
                rows.limitedTo(List.of(ttft)))
            .get(rows)
            .items()
            .next();
    assertEquals(List.of(1.0, 2.0), List.of(row.get(id).number(), row.get(ttft).number()));
  }

  @Test
  void summingAKeyLeavesItsNamesakesAlone() {
    JsonPath sums = JsonPath.of("gaps", Keep.SUMS);
    JsonPath element = JsonPath.of("run.gaps.0.1");
    Json json = parse("{\"gaps\": [[1, 2]], \"run\": {\"gaps\": [[1, 2]]}}", sums, element);
    assertEquals(3, json.get(sums).items().next().number());
    assertEquals(2, json.get(element).number());
  }

  @Test
  void refusesPathsThatCannotBothBeServed() {
    List<JsonPath> paths = List.of(JsonPath.of("run.gaps", Keep.SUMS), JsonPath.of("run.gaps.0.1"));
    assertEquals(
        "one path sums run.gaps, and another reads it as it is",
        assertThrows(IllegalArgumentException.class, () -> Schema.of(paths)).getMessage());
  }
}
