package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The contract of every format, run over each sample in {@code src/test/resources/formats}. */
@ParameterizedClass
@MethodSource("samples")
class FormatsTest {
  private static final String EXPECTED = ".expected.jsonl";

  /** The samples have this word wherever real files have a prompt, an answer, an error or a key. */
  private static final String SECRET = "PLANTED";

  private static final List<String> SPLINTERS =
      List.of(
          "{",
          "}",
          "[",
          "]",
          "\"",
          "'",
          "\\",
          "\n",
          "\r",
          "\0",
          ":",
          ", ",
          "-",
          "%",
          "(",
          " | ",
          "\u001b[",
          "1e999",
          "99999999999999999999",
          "\\u",
          "ÿ");

  @Parameter Path sample;
  private byte[] bytes;
  private Reading whole;

  static List<Named<Path>> samples() throws IOException {
    Path folder =
        Path.of(System.getProperty("tokentail.root"), "ingest/src/test/resources/formats");
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .sorted()
          .map(file -> Named.of(file.getFileName().toString(), file))
          .filter(file -> !file.getName().endsWith(EXPECTED) && !file.getName().startsWith("."))
          .toList();
    }
  }

  @BeforeEach
  void readWhole() throws IOException {
    bytes = Files.readAllBytes(sample);
    whole = Reading.of(bytes);
  }

  @Test
  void givesTheExpectedEvents() throws IOException {
    Path expected =
        sample.resolveSibling(sample.getFileName().toString().replaceFirst("\\.\\w+$", EXPECTED));
    if (Boolean.getBoolean("writeExpected")) {
      Files.write(expected, whole.json("offset"));
    }
    assertFalse(whole.events.isEmpty());
    assertEquals(
        String.join("\n", Files.readAllLines(expected)), String.join("\n", whole.json("offset")));
  }

  @Test
  void readsAlikeInAnyPieces() {
    for (int longest : new int[] {1, 3, 10, 100, 1000}) {
      Random random = new Random(longest);
      Reading pieces = new Reading();
      for (int at = 0, end; at < bytes.length; at = end) {
        end = Math.min(bytes.length, at + 1 + random.nextInt(longest));
        pieces.stream(Arrays.copyOfRange(bytes, at, end));
      }
      assertEquals(whole.events, pieces.end().events);
      assertEquals(whole.skips, pieces.skips);
      assertEquals(
          List.of(whole.lines, whole.recognised), List.of(pieces.lines, pieces.recognised));
    }
  }

  @Test
  void resumesAfterEveryByteAndKeepsNoSecret() {
    Reading resumed = new Reading();
    for (byte b : bytes) {
      String state = resumed.append(new byte[] {b}).parser.checkpoint().state().toString();
      assertFalse(state.contains(SECRET), state);
      resumed.restart();
    }
    assertEquals(whole.events, resumed.end().events);
    assertEquals(whole.skips, resumed.skips);
    assertFalse((whole.json() + " " + whole.advice).contains(SECRET));
  }

  @Test
  void readsAlikeAsWindowsSavesIt() {
    String text = new String(bytes, ISO_8859_1).replaceAll("\r?\n", "\r\n");
    byte[] saved = ("ï»¿My log\r\n\r\n" + text).getBytes(ISO_8859_1);
    assertEquals(whole.json("offset"), Reading.of(saved).json("offset"));
  }

  @Test
  void needsNoFinalNewline() {
    byte[] trimmed = new String(bytes, ISO_8859_1).stripTrailing().getBytes(ISO_8859_1);
    assertEquals(whole.events, Reading.of(trimmed).events);
  }

  @Test
  @Timeout(60) // Against an endless loop.
  void survivesMutationAndReadsWhatFollows() {
    Random random = new Random(sample.getFileName().toString().hashCode());
    for (int round = 0; round < 150; round++) {
      StringBuilder text = new StringBuilder(new String(bytes, ISO_8859_1));
      for (int edits = 1 + random.nextInt(20); edits > 0 && text.length() > 0; edits--) {
        int at = random.nextInt(text.length());
        int end = Math.min(text.length(), at + random.nextInt(random.nextBoolean() ? 3 : 40));
        text.replace(
            at, end, random.nextBoolean() ? "" : SPLINTERS.get(random.nextInt(SPLINTERS.size())));
      }
      // A line inside a quoted cell is no log line, so any quote that was left open is closed.
      text.append(sample.toString().endsWith(".csv") ? "\nx\"" : "");
      byte[] mutant = (text + "\n" + ServersTest.decode(31_337)).getBytes(ISO_8859_1);
      Reading straight = Reading.of(mutant);
      assertTrue(straight.json().toString().contains("\"running_requests\":31337"), text::toString);

      Reading resumed = new Reading();
      for (int at = 0, end; at < mutant.length; at = end) {
        end = Math.min(mutant.length, at + 1 + random.nextInt(300));
        resumed.append(Arrays.copyOfRange(mutant, at, end));
        if (random.nextBoolean()) {
          resumed.restart();
        }
      }
      assertEquals(straight.events, resumed.end().events, text::toString);
    }
  }
}
