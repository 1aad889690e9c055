package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The parser's limits are there so that a heap of 64 MiB is enough for any input. */
@Tag("slow")
class SmallHeapTest {
  private static final String MEBIBYTE = "x".repeat(1 << 20);
  private static final String DECODE = "Decode batch, #running-req: 1, #queue-req: 0\n";

  @TempDir Path folder;

  @Test
  void streamsAReportOfTwoHundredMegabytes() throws IOException {
    Path report = folder.resolve("report.json");
    try (Writer out = Files.newBufferedWriter(report)) {
      out.write(
          "{\"benchmarks\": [{\"type_\": \"generative_benchmark\", \"requests\": {\"successful\": [");
      repeat(
          out,
          "{\"request_id\": \"4bf74f6b-2d6a\", \"prompt\": \""
              + "p".repeat(1000)
              + "\", \"output_tokens\": 9, \"request_latency\": 0.5},",
          100_000);
      out.write("{\"request_latency\": 1, \"prompt\": \"");
      repeat(out, MEBIBYTE, 100);
      out.write("\"}]}, \"duration\": 2}]}");
    }
    assertEquals(100_002, parse(report).out().lines().count());
  }

  @Test
  void readsTheLongestLinesAndSkipsLongerOnes() throws IOException {
    Path log = folder.resolve("server.log");
    try (Writer out = Files.newBufferedWriter(log)) {
      out.write(DECODE + "\u001b[0mFinish: obj=GenerateReqInput(text='");
      repeat(out, MEBIBYTE, 15);
      out.write("'), out={'meta_info': {'id': 'long'}}\n");
      repeat(out, MEBIBYTE, 100);
      out.write("\n{\"ttfts\": [");
      repeat(out, "1,".repeat(1 << 20), 4);
      out.write("1]}\n" + DECODE);
    }
    Tokentail.Result result = parse(log);
    assertEquals(3, result.out().lines().count());
    assertTrue(result.err().contains("16 MiB") && result.err().contains("250,000"), result.err());
  }

  private static void repeat(Writer out, String text, int times) throws IOException {
    for (int i = 0; i < times; i++) {
      out.write(text);
    }
  }

  private static Tokentail.Result parse(Path file) {
    try (Tokentail program =
        new Tokentail(Main.class.getName(), List.of("-Xmx64m"), Map.of(), "parse", file)) {
      return program.awaitExit().succeeded();
    }
  }
}
