package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.ingest.parse.ServersTest.decode;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.DecodeBatch;

@Timeout(60) // Against endless loops and quadratic searches.
class LimitsTest {
  private static final int MEBIBYTE = 1 << 20;

  /** Reads a huge record between two good lines, which must not suffer. */
  private static Reading between(String start, String piece, int mebibytes, String end) {
    Reading log = new Reading().append(decode(1) + start);
    byte[] pieces = piece.repeat(MEBIBYTE / piece.length()).getBytes(UTF_8);
    for (int i = 0; i < mebibytes; i++) {
      log.stream(pieces);
    }
    log.stream((end + "\n" + decode(2)).getBytes(UTF_8));
    List<String> running = log.field("running_requests");
    assertEquals(List.of("1", "2"), List.of(running.get(0), running.get(running.size() - 1)));
    return log;
  }

  @Test
  void readsALineOfSixteenMebibytesAndNoMore() {
    String line = decode(7).strip();
    String padded = line + " ".repeat(16 * MEBIBYTE - line.length());
    Reading log =
        new Reading().append(padded + "\n" + padded + " ").restart().append("x\n" + decode(8));
    assertEquals(List.of("7", "8"), log.field("running_requests"));
    assertEquals(List.of(Skip.LINE_TOO_LONG), log.skips);
  }

  @Test
  void fragmentsCountTowardsTheSameLimit() {
    String cri = "2026-03-19T02:00:00Z stdout ";
    Reading log = between("", cri + "P " + "x".repeat(16_000) + "\n", 20, cri + "F " + decode(9));
    assertEquals(2, log.events.size());
    assertEquals(List.of(Skip.LINE_TOO_LONG), log.skips);
  }

  @Test
  void progressBarsAndHolesAreNotLongLines() {
    assertEquals(List.of(), between("", "\r 50%|#####     | 5/10 [00:05<00:05]", 17, "").skips);
    assertEquals(List.of("", "log_gap", "", ""), between("", "\0", 100, decode(3)).field("kind"));
  }

  @Test
  void refusesADocumentPastTheLimitWithAllItsLines() {
    Reading log = between("{\n \"a\": \"", "x", 512, "\",\n \"b\": [\n  {\"ttft_s\": 1}\n ]\n}");
    assertEquals(2, log.events.size());
    assertEquals(List.of(Skip.DOCUMENT_TOO_LARGE), log.skips);
  }

  @Test
  void refusesADocumentThatWouldFillTheHeap() {
    assertEquals(List.of(Skip.DOCUMENT_TOO_LARGE), between("{\"ttfts\": [", "1,", 8, "1]}").skips);
  }

  @Test
  void readsTwoHundredLevelsAndNoMore() {
    String start = "{\"ttft_s\": 1, \"a\": ";
    assertEquals(3, between(start + "[".repeat(199) + "]".repeat(199), " ", 0, "}").events.size());
    assertEquals(
        List.of(Skip.TOO_DEEP),
        between(start + "[".repeat(200) + "]".repeat(200), " ", 0, "}").skips);
    assertEquals(List.of(Skip.TOO_DEEP), Reading.of("[".repeat(100_000) + "\n").skips);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(APIServer pid=1) ",
        "a | ",
        "x(APIServer pid=1) ",
        "x INFO 03-19 02:00:00 ",
        "\u001b[",
        "{\"a\":",
        "9",
        "'",
        "build,",
        "a | \r"
      })
  void aLongRunOfOneShapeCostsNothingElse(String piece) {
    assertEquals(2, between("", piece, 2, "").events.size());
  }

  @Test
  void binaryJunkCostsNoNeighbour() {
    byte[] junk = new byte[4 * MEBIBYTE];
    new Random(1).nextBytes(junk);
    Reading log = new Reading().append(decode(1)).append(junk).append("\n" + decode(2));
    assertEquals("12", String.join("", log.field("running_requests")));
  }

  @Test
  void boundsWhatInputCanGrow() {
    StringBuilder text = new StringBuilder(decode(1).strip());
    for (int i = 0; i < 100; i++) {
      text.append(", key").append(i).append(": 1");
    }
    text.append("\n{\"ttft\": 1, \"ts\": 1e30, \"tokens\": -1, \"tag\": \"")
        .append("t".repeat(999))
        .append("\"}\n");
    for (int i = 0; i < 3000; i++) {
      text.append("s").append(i).append(" | ").append(decode(i));
    }
    Reading log = Reading.of(text.toString());
    assertEquals(3002, log.json().size());
    assertEquals(32, ((DecodeBatch) log.events.get(0).body()).extra().size());
    assertEquals(200, log.field("tag").get(1).length());
    assertTrue(log.events.get(1).timeEstimated());
    assertEquals(1000, log.parser.checkpoint().state().path("servers").size());
  }

  @Test
  void namesUtf16AsTheCause() {
    assertEquals(
        List.of("this looks like UTF-16: save it as UTF-8"),
        Reading.of(decode(1).getBytes(UTF_16)).advice);
  }
}
