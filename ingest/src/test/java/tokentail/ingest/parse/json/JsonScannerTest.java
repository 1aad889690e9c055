package tokentail.ingest.parse.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;

/** The scanner against Jackson, on seeded documents that come in pieces of any size. */
class JsonScannerTest {
  /** Jackson, taking what the scanner takes beyond the standard. */
  private static final ObjectMapper JACKSON =
      JsonMapper.builder()
          .enable(
              JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
              JsonReadFeature.ALLOW_TRAILING_COMMA,
              JsonReadFeature.ALLOW_LEADING_ZEROS_FOR_NUMBERS,
              JsonReadFeature.ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER,
              JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .build();

  private static final int DEPTH = 3;
  private static final List<String> WANTED = List.of("a", "tokens", "né");
  private static final List<String> KEYS = List.of("a", "tok\\u0065ns", "né", "prompt", "");
  private static final List<String> BLANKS = List.of("", "", " ", "\t", "\n ", "\r\n ");
  private static final List<String> CONSTANTS =
      List.of("true", "false", "null", "NaN", "Infinity", "-Infinity", "1e999", "-0.0");
  private static final List<String> LETTERS =
      List.of(
          "x",
          " ",
          "é",
          "😀",
          "{",
          "]",
          ",",
          ":",
          "\\\"",
          "\\\\",
          "\\/",
          "\\n",
          "\\t",
          "\\b",
          "\\f",
          "\\r",
          "\\u00e9",
          "\\u0000",
          "\\uD83D\\uDE00");

  private final Random random = new Random(1);
  private final Schema schema = Schema.of(paths(DEPTH));

  @Test
  void findsTheValuesThatJacksonFinds() throws IOException {
    for (int round = 0; round < 5000; round++) {
      String text = object(DEPTH);
      JsonScanner scanner = scan(text, new JsonScanner(schema));
      assertEquals(JsonScanner.Status.DONE, scanner.status(), text);
      assertSameValue(JACKSON.readTree(text), scanner.document(), text);
    }
  }

  @Test
  void takesADamagedDocumentOnlyIfJacksonDoes() throws IOException {
    String marks = "{}[],:\"\\ 1e.-t";
    int taken = 0;
    int rounds = 20_000;
    for (int round = 0; round < rounds; round++) {
      // Left out: a line break ends a string for the scanner, and it does not check hex digits.
      StringBuilder text = new StringBuilder(object(DEPTH).replaceAll("[\r\n😀]|\\\\u|u", ""));
      int at = 1 + random.nextInt(text.length() - 1);
      text.replace(
          at,
          at + random.nextInt(2),
          random.nextBoolean() ? "" : "" + marks.charAt(random.nextInt(marks.length())));
      boolean done =
          scan(text.toString(), new JsonScanner(schema)).status() == JsonScanner.Status.DONE;
      assertEquals(jacksonTakes(text.toString()), done, text::toString);
      taken += done ? 1 : 0;
    }
    assertTrue(taken > rounds / 10 && taken < rounds * 9 / 10, taken + " were taken");
  }

  private static boolean jacksonTakes(String text) throws IOException {
    try {
      return JACKSON.readTree(text.getBytes(UTF_8)).isObject();
    } catch (JacksonException e) {
      return false;
    }
  }

  private static void assertSameValue(JsonNode expected, Json actual, String text) {
    if (expected.isObject()) {
      assertTrue(actual.isSomething(), text);
      WANTED.forEach(
          key -> assertSameValue(expected.path(key), actual.get(JsonPath.of(key)), text));
    } else if (expected.isArray()) {
      assertEquals(expected.size(), actual.size(), text);
      Iterator<Json> items = actual.items();
      expected.forEach(item -> assertSameValue(item, items.next(), text));
    } else if (expected.isTextual()
        || (expected.isIntegralNumber() && expected.canConvertToLong())) {
      assertEquals(expected.asText(), actual.text(), text);
    } else if (expected.isBoolean()) {
      assertTrue(expected.asBoolean() ? actual.isTrue() : actual.isFalse(), text);
    } else if (expected.isNumber() && Double.isFinite(expected.asDouble())) {
      assertEquals(expected.asDouble(), actual.number(), 0, text);
    } else {
      assertFalse(actual.exists(), text);
    }
  }

  private static List<JsonPath> paths(int depth) {
    List<JsonPath> inner = depth == 0 ? List.of() : paths(depth - 1);
    return WANTED.stream().map(key -> JsonPath.of(key).limitedTo(inner)).toList();
  }

  private JsonScanner scan(String text, JsonScanner scanner) {
    byte[] bytes = text.getBytes(UTF_8);
    int longest = 1 << random.nextInt(10);
    for (int at = 0; at < bytes.length && scanner.status() == JsonScanner.Status.UNFINISHED; ) {
      at = scanner.scan(bytes, at, Math.min(bytes.length, at + 1 + random.nextInt(longest)));
    }
    return scanner;
  }

  private String object(int depth) {
    List<String> keys = new ArrayList<>(KEYS);
    Collections.shuffle(keys, random);
    StringJoiner members = new StringJoiner(",", "{", pick(BLANKS) + "}");
    for (String key : keys.subList(0, random.nextInt(keys.size() + 1))) {
      members.add(pick(BLANKS) + '"' + key + '"' + pick(BLANKS) + ':' + value(depth));
    }
    return members.toString();
  }

  private String value(int depth) {
    String value =
        switch (random.nextInt(depth == 0 ? 6 : 9)) {
          case 0 -> pick(CONSTANTS);
          case 1 -> Long.toString(random.nextLong() >> random.nextInt(5, 64));
          case 2 ->
              Long.toString(
                  random.nextLong(1_000_000_000_000_000_000L, 2_000_000_000_000_000_000L));
          case 3 -> Double.toString(Math.scalb(random.nextDouble() - 0.3, random.nextInt(-80, 80)));
          case 4 -> random.nextInt(10_000) + "." + random.nextInt(1000);
          case 5 -> string();
          case 6 -> array(depth - 1);
          default -> object(depth - 1);
        };
    return pick(BLANKS) + value + pick(BLANKS);
  }

  private String array(int depth) {
    StringJoiner items = new StringJoiner(",", "[", "]");
    for (int i = random.nextInt(4); i > 0; i--) {
      items.add(value(depth));
    }
    return items.toString();
  }

  private String string() {
    StringBuilder text = new StringBuilder("\"");
    for (int i = random.nextInt(20); i > 0; i--) {
      text.append(pick(LETTERS));
    }
    return text.append('"').toString();
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
