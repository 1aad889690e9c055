package tokentail.ingest.tail;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many logs within one budget of memory and descriptors. A seed other than 0 adds kills. */
class LimitsTest {
  private static final String CRI = "2026-03-02T10:00:00Z stdout ";

  @TempDir Path folder;

  private static void assertEachOnce(Rig rig, int count) throws IOException {
    rig.settle();
    assertEquals(
        LongStream.range(0, count).boxed().toList(), rig.numbers().stream().sorted().toList());
    assertEquals(0, rig.report.gaps());
    assertEquals(0, rig.skipped());
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2})
  void readsUnfinishedLinesAndFragmentsAgain(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "*.log")) {
      String padding = " ".repeat(600_000);
      for (int i = 0; i < 6; i += 2) {
        rig.append(i + ".log", Rig.line(i).substring(0, 60));
        rig.append(i + "c.log", CRI + "P " + Rig.line(i + 1).strip() + padding + "\n");
      }
      rig.append("long.log", Rig.line(6).strip() + padding);
      rig.limits = new TailLimits(100, 10);
      rig.run(8);
      assertEquals(List.of(6L), rig.numbers(), "a whole record needs no newline");
      rig.move("0.log", "0.log.1");
      rig.append("0.log.1", Rig.line(0).substring(60));
      rig.move("0c.log", "0c.log.1");
      for (int i = 0; i < 6; i += 2) {
        rig.append(i + ".log", i == 0 ? "" : Rig.line(i).substring(60));
        rig.append(i + "c.log", CRI + "F \n");
      }
      assertEachOnce(rig, 7);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 3})
  void givesEveryResultOfDocumentsThatDoNotFitTogether(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "*.json")) {
      rig.limits = new TailLimits(100, 1000);
      String values = "[" + "0.1,".repeat(11_999) + "0.1]";
      String counts = values.replace("0.1", "7");
      for (int i = 0; i < 3; i++) {
        rig.append(
            i + ".json",
            "{\"backend\":\"vllm\",\"model_id\":\"m\",\"num_prompts\":12000,\"completed\":12000,\"duration\":5,"
                + "\"request_throughput\":1,\"output_throughput\":1,\"mean_ttft_ms\":100,\"ttfts\":"
                + values
                + ",\"input_lens\":"
                + counts
                + ",\"output_lens\":"
                + counts);
      }
      rig.run(8);
      for (int i = 0; i < 3; i++) {
        rig.append(i + ".json", "}");
      }
      rig.settle();
      assertEquals(3 * 12_001, rig.committed.size());
    }
  }

  @Test
  void forgetsPrefixesButNoLines() throws IOException {
    try (Rig rig = new Rig(folder, 0, "*.log")) {
      rig.limits = new TailLimits(100, 1 << 20);
      rig.stateBytes = 100 << 10;
      for (int i = 0; i < 300; i++) {
        rig.append(i % 3 + ".log", "llm-" + i + " | " + rig.lines(1));
      }
      rig.settle();
      assertEquals(300, rig.numbers().size());
      assertTrue(rig.skipped() > 0);
      assertTrue(String.join("", rig.stored.values()).split("\"prefix\"", -1).length < 30);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2})
  void followsMoreLogsThanItMayOpen(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "*.log")) {
      rig.limits = new TailLimits(3, 1 << 20);
      for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 12; i++) {
          String log = i + ".log";
          String rotated = log + "-2026030" + round;
          rig.append(log, 5);
          if (round > 0 && i % 4 == 1) {
            rig.copyTruncate(log, rotated);
          } else if (round > 0 && i % 4 > 1) {
            rig.move(log, rotated);
            if (i % 4 == 3) {
              rig.gzip(rotated);
            }
          }
          rig.append(log, 5);
        }
        rig.run(3);
        assertTrue(openIn(rig.folder) <= 3);
      }
      assertEachOnce(rig, 480);
    }
  }

  /** It is 0 on a system that does not list a process's descriptors. */
  private static long openIn(Path folder) {
    File[] open = new File("/proc/self/fd").listFiles();
    return Stream.ofNullable(open)
        .flatMap(Stream::of)
        .filter(
            link -> {
              try {
                return Files.readSymbolicLink(link.toPath()).startsWith(folder);
              } catch (IOException closedMeanwhile) {
                return false;
              }
            })
        .count();
  }

  @Test
  void countsAGapForEachFileThatIsDeletedWhileItIsClosed() throws IOException {
    try (Rig rig = new Rig(folder, 0, "*.log")) {
      rig.limits = new TailLimits(3, 1 << 20);
      for (int i = 0; i < 12; i++) {
        rig.append(i + ".log", 1);
      }
      rig.settle();
      for (int i = 0; i < 12; i++) {
        rig.append(i + ".log", 1);
        Files.delete(rig.path(i + ".log"));
      }
      rig.settle();
      assertEquals(24 - rig.numbers().size(), rig.report.gaps());
      assertTrue(rig.numbers().size() > 12, "the open files are read to their ends");
    }
  }
}
