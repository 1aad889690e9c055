package tokentail.exporter.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.DecodeBatch;
import tokentail.events.Event;
import tokentail.events.EventReader;
import tokentail.events.Migrations;
import tokentail.events.Source;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.Points;

/** What releases 0847a7b and 48f71bf stored must open, whole, in this one. */
class ReleasedStateTest {
  private static final String LATER = "../released-48f71bf/";

  private final Script script = new Script(true, 1000);

  @Test
  void carriesOnToTheSameStatesAndCounters() throws IOException {
    script.fleet.restore(new ByteArrayInputStream(fixture("state.json")), 1);
    script.now = 0;
    for (String line : lines("after.jsonl")) {
      Event event = new EventReader().read(line.getBytes(UTF_8));
      script.now = Math.max(script.now, event.observedAtMillis());
      script.fleet.apply(event);
    }

    assertSamples("samples.txt");
  }

  @Test
  void showsTheSameIncidentsSpeedsAndCounters() throws IOException {
    restoreLater();
    assertSamples(LATER + "samples.txt");
  }

  @Test
  void showsTheSamePlot() throws IOException {
    restoreLater();
    Points points =
        script.fleet.view().servers().stream()
            .filter(server -> "slow".equals(server.labels().get("server")))
            .findAny()
            .orElseThrow()
            .story()
            .points();
    assertEquals(
        lines(LATER + "plot.txt"),
        IntStream.range(0, points.size())
            .mapToObj(
                i ->
                    String.format(
                        Locale.ROOT,
                        "%d %.1f %.1f",
                        points.second(i),
                        points.value(i, Column.THROUGHPUT),
                        points.value(i, Column.RUNNING)))
            .toList());
  }

  /** A fleet that had forgotten the speed would take the slow one for usual. */
  @ParameterizedTest
  @ValueSource(strings = {"healthy", "stopped"})
  void holdsAServerToTheSpeedThatItHadLearnt(String server) throws IOException {
    restoreLater();
    script.source = new Source("h", server, "/logs/" + server + ".log", Map.of());
    script.model = server + "-8b";
    for (int second = 1201; second < 1500; second++) {
      script.at(second).log(
          new DecodeBatch(8L, 0L, 8500L, 0.25, 160.0, null, null, null, null, true, Map.of()));
      script.heartbeat(second, false);
    }
    assertEquals(1, script.value("llm_incident_active", "server=\"" + server, "kind=\"slow\""));
  }

  private void restoreLater() throws IOException {
    script.at(1200).fleet.restore(new ByteArrayInputStream(fixture(LATER + "state.json")), 1);
  }

  private void assertSamples(String name) throws IOException {
    Map<String, Double> samples = script.samples();
    for (String line : lines(name)) {
      int space = line.lastIndexOf(' ');
      assertEquals(
          Double.valueOf(line.substring(space + 1)), samples.get(line.substring(0, space)), line);
    }
  }

  @Test
  void keepsEveryStoredField() throws IOException {
    for (String name : List.of("state.json", "../fleet-v1.json", LATER + "state.json")) {
      Script restored = new Script(true, 1000);
      restored.fleet.restore(new ByteArrayInputStream(fixture(name)), 1);
      ObjectMapper json = new ObjectMapper();
      assertHolds(json.readTree(fixture(name)), json.readTree(Script.save(restored.fleet)), name);
    }
  }

  @Test
  void readsStoredNamesThatItDoesNotKnow() throws IOException {
    String stored =
        new String(fixture("../fleet-v1.json"), UTF_8)
            .replaceAll("FOLLOWING|BATCH_LINES|UNHEALTHY", "FROM_THE_FUTURE");
    script.fleet.restore(new ByteArrayInputStream(stored.getBytes(UTF_8)), 1);
    script.at(2).source = new Source("h", "s", "/s.log", Map.of("team", "a"));
    script.log(Script.prefill(1, 0L, 0L));

    assertEquals(600, script.value("llm_prompt_tokens_total"));
    assertEquals(ServerState.SERVING, script.state());
  }

  @Test
  void runsTheMigrationsAfterTheStoredVersionInOrder() throws IOException {
    FleetCodec codec =
        new FleetCodec(
            new Migrations(
                List.of(
                    host -> host.set("read_through_seconds", host.remove("read_through")),
                    host ->
                        host.put(
                            "read_through_millis",
                            1000 * host.remove("read_through_seconds").asLong()))));

    assertEquals(3, codec.version());
    assertEquals(7000, readThrough(codec, "{\"h\":{\"read_through\":7}}", 1));
    assertEquals(8000, readThrough(codec, "{\"h\":{\"read_through_seconds\":8}}", 2));
    assertEquals(9, readThrough(codec, "{\"h\":{\"read_through_millis\":9}}", 3));
    assertThrows(IOException.class, () -> readThrough(codec, "{}", 4));
  }

  private static long readThrough(FleetCodec codec, String json, int version) throws IOException {
    return codec
        .read(new ByteArrayInputStream(json.getBytes(UTF_8)), version)
        .get("h")
        .readThroughMillis(new TrackedServer());
  }

  /** A later release may add fields, but must not lose or change one. */
  private static void assertHolds(JsonNode stored, JsonNode saved, String path) {
    assertFalse(saved.isMissingNode(), path + " is gone: renaming a field needs a migration");
    if (stored.isObject()) {
      stored
          .properties()
          .forEach(
              field ->
                  assertHolds(
                      field.getValue(), saved.path(field.getKey()), path + "/" + field.getKey()));
    } else if (stored.isArray()) {
      // A record that is stored by position may gain components at its end.
      boolean isList = stored.valueStream().allMatch(JsonNode::isContainerNode);
      assertTrue(isList ? stored.size() == saved.size() : stored.size() <= saved.size(), path);
      for (int i = 0; i < stored.size(); i++) {
        assertHolds(stored.get(i), saved.get(i), path + "/" + i);
      }
    } else {
      assertEquals(stored, saved, path);
    }
  }

  private static List<String> lines(String name) throws IOException {
    return new String(fixture(name), UTF_8).lines().toList();
  }

  private static byte[] fixture(String name) throws IOException {
    try (InputStream in =
        ReleasedStateTest.class.getResourceAsStream("/released-0847a7b/" + name)) {
      return in.readAllBytes();
    }
  }
}
