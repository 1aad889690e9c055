package tokentail.ingest.parse.results;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import tokentail.events.Benchmark;
import tokentail.events.Field;
import tokentail.events.Request;
import tokentail.ingest.parse.SampleObjects;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonScanner;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;

class MappingTest {
  private static final String RUN =
      """
      {"n": 2, "name": "owl", "first": 0.5, "per": [{"total_s": 2, "tokens": 7, "first": 0.5}]}""";

  @Test
  void eachFormatNeedsOnlyItsOwnPaths() throws IOException {
    Schema all = Schema.of(Formats.jsonPaths());
    List<Json> whole = SampleObjects.scannedBy(() -> new JsonScanner(all));
    int found = 0;
    for (Mapping mapping : Formats.MAPPINGS) {
      Schema own = Schema.of(mapping.paths());
      List<Result> expected = read(mapping, whole);
      assertEquals(expected, read(mapping, SampleObjects.scannedBy(() -> new JsonScanner(own))));
      found += expected.size();
    }
    assertTrue(found > Formats.MAPPINGS.size());
  }

  @Test
  void everyFormatNamesTheFieldsOfItsIdentity() {
    List<Mapping> mappings = new ArrayList<>(Formats.MAPPINGS);
    for (int i = 0; i < mappings.size(); i++) {
      Mapping mapping = mappings.get(i);
      assertNotEquals(Identity.ANY_FIELD, mapping.identifying, "a mapping lacks identifiedBy");
      mapping.parts.forEach(part -> mappings.add(part.mapping()));
    }
  }

  @Test
  void fillingMoreFieldsLeavesIdentitiesAsTheyWere() {
    List<Result> released = read(run(request()), RUN);
    Mapping fullerRequest =
        request()
            .then((json, values) -> values.fillIn(Field.TTFT_SECONDS, 0.5))
            .then((json, values) -> values.fillIn(Field.WORKLOAD, "chat"));
    Mapping fullerRun =
        run(fullerRequest)
            .map(Field.MODEL, "name")
            .statistics(Field.TTFT_SECONDS, "first", "first", "first", 1);

    List<Result> later = read(fullerRun, RUN);

    Request request = (Request) later.get(0).body();
    assertEquals(
        List.of("owl", "chat", 0.5, 4.0),
        List.of(
            later.get(0).model(), request.workload(), request.ttftSeconds(), request.decodeTps()));
    assertEquals(0.5, ((Benchmark) later.get(1).body()).ttftSeconds().mean());
    assertEquals(identities(released), identities(later));
  }

  @Test
  void aStatusOrAnotherSpellingLeavesAReleasedIdentityAsItWas() {
    String row = "{\"ttft\": 0.5, \"duration\": 2, \"tokens\": 7";
    List<Result> later = read(HomeMade.REQUEST, row + ", \"status\": 500, \"promptTokens\": 9}");
    Request request = (Request) later.get(0).body();
    assertEquals(List.of(true, 9L), List.of(request.failed(), request.promptTokens()));
    assertEquals(identities(read(HomeMade.REQUEST, row + "}")), identities(later));
    assertNotEquals(
        identities(read(HomeMade.REQUEST, "{\"ttftMs\": 5}")),
        identities(read(HomeMade.REQUEST, "{\"ttftMs\": 6}")));
  }

  @Test
  void aListedFieldTellsResultsApartAlsoWhenInherited() {
    List<Integer> two = identities(read(run(request()), RUN));
    List<Integer> three = identities(read(run(request()), RUN.replace("\"n\": 2", "\"n\": 3")));
    assertFalse(two.stream().anyMatch(three::contains));
    assertNotEquals(two, identities(read(run(request()), RUN.replace("7", "8"))));
  }

  /** A request of which the model, the workload and the TTFT are part of the identity if given. */
  private static Mapping request() {
    return Mapping.request()
        .identifiedBy(
            Field.MODEL,
            Field.WORKLOAD,
            Field.TTFT_SECONDS,
            Field.DURATION_SECONDS,
            Field.COMPLETION_TOKENS,
            Field.DECODE_TPS)
        .with(HomeMade.REQUEST);
  }

  private static Mapping run(Mapping request) {
    return Mapping.benchmark("acme")
        .identifiedBy(Field.TOOL, Field.CONCURRENCY)
        .map(Field.CONCURRENCY, "n")
        .each("per", request);
  }

  private static List<Integer> identities(List<Result> results) {
    return results.stream().map(Result::identity).toList();
  }

  private static List<Result> read(Mapping mapping, String json) {
    byte[] bytes = json.getBytes(UTF_8);
    return read(
        mapping,
        List.of(Json.parse(new Line(bytes, 0, bytes.length, false), Schema.of(mapping.paths()))));
  }

  private static List<Result> read(Mapping mapping, List<Json> objects) {
    ResultFields outer =
        new ResultFields(new LineTime(ZoneOffset.UTC).dates(), 1, false, advice -> {});
    List<Result> all = new ArrayList<>();
    for (Json object : objects) {
      Results results = mapping.read(object, outer);
      for (Result result; results != null && (result = results.next()) != null; ) {
        all.add(result);
      }
    }
    return all;
  }
}
