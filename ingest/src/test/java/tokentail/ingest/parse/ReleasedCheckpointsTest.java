package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tokentail.ingest.Released;

/** Today's parser starts from the checkpoints that the first release stored. */
class ReleasedCheckpointsTest {
  private static final Path FOLDER = Released.FOLDER.resolve("parser");
  private static final String CHECKPOINTS = ".checkpoints";
  private static final String JUNK =
      """
      [null, "", "OBJECT", -7, 2147483647, 9223372036854775807, [-1, "x"], {"x": {}}]""";

  /** A checkpoint, and how many of the input's listed events came before it. */
  private record Stored(Checkpoint checkpoint, int eventsBefore) {}

  static List<String> inputs() throws IOException {
    try (Stream<Path> files = Files.list(FOLDER)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.endsWith(CHECKPOINTS))
          .map(name -> name.replace(CHECKPOINTS, ""))
          .sorted()
          .toList();
    }
  }

  static List<String> smallInputs() throws IOException {
    return inputs().stream().filter(name -> !name.endsWith(".gz")).toList();
  }

  static List<String> resultFiles() throws IOException {
    List<String> names = new ArrayList<>();
    for (String name : smallInputs()) {
      if (last(name).state().has("results") && !last(name).state().has("servers")) {
        names.add(name);
      }
    }
    return names;
  }

  @ParameterizedTest
  @MethodSource("inputs")
  void givesWhatTheReleaseGaveNext(String name) throws IOException {
    List<String> events = Files.readAllLines(FOLDER.resolve(name + ".events"));
    for (Stored stored : checkpoints(name)) {
      Released.assertSameEvents(
          events.subList(stored.eventsBefore(), events.size()),
          Reading.from(stored.checkpoint(), input(name)).end().events,
          stored.toString());
    }
  }

  /** So nothing is lost on the way in, and an agent that is rolled back finds the keys it knows. */
  @ParameterizedTest
  @MethodSource("inputs")
  void storesAgainAllThatTheReleaseStored(String name) throws IOException {
    for (Stored stored : checkpoints(name)) {
      Checkpoint released = stored.checkpoint();
      Reading log = Reading.from(released, Arrays.copyOf(input(name), (int) released.offset()));
      assertHolds(
          released.state(), Reading.JSON.readTree(log.parser.checkpoint().state().toString()));
      assertEquals(List.of(), log.advice);
    }
  }

  @ParameterizedTest
  @MethodSource("resultFiles")
  void aRewriteRepeatsNothingThatTheReleaseGave(String name) throws IOException {
    Reading log = Reading.from(last(name), input(name)).rotate().append(input(name)).end();
    assertEquals(List.of(), log.json());
    assertFalse(Reading.of(input(name)).events.isEmpty());
  }

  @ParameterizedTest
  @MethodSource("smallInputs")
  void readsOnWhateverPartOfTheStateIsDamaged(String name) throws IOException {
    byte[] input = input(name);
    byte[] next = ("\n" + ServersTest.decode(31_337)).getBytes(UTF_8);
    for (Stored stored : checkpoints(name)) {
      Checkpoint good = stored.checkpoint();
      for (JsonNode state : damaged(good.state(), Reading.JSON.readTree(JUNK))) {
        Reading log = Reading.from(new Checkpoint(good.offset(), state, good.held()), input);
        log.rotate().restart().append(input).append(next).end();
        assertTrue(log.field("running_requests").contains("31337"), state::toString);
      }
    }
  }

  /** Every copy of a value in which one part is junk, or one key is renamed. */
  private static List<JsonNode> damaged(JsonNode value, JsonNode junk) {
    List<JsonNode> copies = new ArrayList<>();
    junk.forEach(copies::add);
    if (value instanceof ObjectNode object) {
      for (var member : object.properties()) {
        String key = member.getKey();
        copies.add(object.deepCopy().<ObjectNode>without(key).set("x" + key, member.getValue()));
        damaged(member.getValue(), junk)
            .forEach(part -> copies.add(object.deepCopy().set(key, part)));
      }
    } else if (value instanceof ArrayNode array) {
      for (int i = 0; i < Math.min(2, array.size()); i++) {
        for (JsonNode part : damaged(array.get(i), junk)) {
          ArrayNode copy = array.deepCopy();
          copy.set(i, part);
          copies.add(copy);
        }
      }
    }
    return copies;
  }

  private static void assertHolds(JsonNode released, JsonNode today) {
    if (released.isObject()) {
      released
          .properties()
          .forEach(member -> assertHolds(member.getValue(), today.path(member.getKey())));
    } else if (released.isArray()) {
      assertEquals(released.size(), today.size(), released::toString);
      for (int i = 0; i < released.size(); i++) {
        assertHolds(released.get(i), today.get(i));
      }
    } else {
      assertEquals(released, today);
    }
  }

  private static Checkpoint last(String name) throws IOException {
    List<Stored> all = checkpoints(name);
    return all.get(all.size() - 1).checkpoint();
  }

  private static List<Stored> checkpoints(String name) throws IOException {
    List<Stored> all = new ArrayList<>();
    for (String line : Files.readAllLines(FOLDER.resolve(name + CHECKPOINTS))) {
      ObjectNode row = (ObjectNode) Reading.JSON.readTree(line);
      int eventsBefore = row.remove("events_before").asInt();
      all.add(new Stored(Reading.JSON.treeToValue(row, Checkpoint.class), eventsBefore));
    }
    return all;
  }

  private static byte[] input(String name) throws IOException {
    try (InputStream file = Files.newInputStream(FOLDER.resolve(name));
        InputStream text = name.endsWith(".gz") ? new GZIPInputStream(file) : file) {
      return text.readAllBytes();
    }
  }
}
