package tokentail.ingest.tail;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.events.Benchmark;

/** Files that are emptied or rewritten in place. */
class TruncationTest {
  @TempDir Path folder;

  @WithKills
  void recognisesACopyFirstSeenHalfWritten(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log*")) {
      rig.append("app.log", 100);
      rig.settle();
      byte[] text = Files.readAllBytes(rig.path("app.log"));
      rig.append("app.log.1", Arrays.copyOf(text, 5000));
      rig.settle();
      rig.append("app.log.1", Arrays.copyOfRange(text, 5000, text.length));
      rig.resize("app.log", 0);
      rig.append("app.log", 10);
      rig.assertEachLineOnceInOrder();
      assertEquals(Set.of("app"), rig.servers());
      assertEquals(0, rig.report.gaps());
    }
  }

  @WithKills
  void readsTheUnreadEndFromTheCopy(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      rig.append("app.log", 100);
      rig.settle();
      rig.append("app.log", 50);
      rig.copyTruncate("app.log", "app.log.1");
      rig.append("app.log", 200);
      rig.assertEachLineOnceInOrder();
    }
  }

  @WithKills
  void reportsAGapWhenThereIsNoCopy(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      rig.append("app.log", 100);
      rig.settle();
      rig.append("app.log", 50);
      rig.resize("app.log", 0);
      rig.append("app.log", 200);
      rig.settle();
      assertEquals("0-99 150-349", Rig.runs(rig.numbers()));
      assertTrue(rig.meters.counter("tokentail.ingest.gaps").count() > 0);
      assertEquals(0, rig.report.lostBytes(), "the new text is not the old one's lost end");
    }
  }

  @Test
  void countsTheBytesThatItSawBeforeTheyWent() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      rig.append("app.log", 100);
      rig.settle();
      String unread = rig.lines(50);
      rig.append("app.log", unread);
      // A quiet file is looked at every other tick.
      rig.watch();
      rig.watch();
      rig.resize("app.log", 0);
      rig.settle();
      assertEquals(unread.length(), rig.report.lostBytes());
    }
  }

  @WithKills
  void recognisesACopyThatStopsShortOfWhatWasRead(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      rig.append("app.log", 100);
      byte[] copied = Files.readAllBytes(rig.path("app.log"));
      rig.append("app.log", 3);
      rig.settle();
      rig.stop();
      rig.append("app.log.1", copied);
      Files.setLastModifiedTime(
          rig.path("app.log.1"), Files.getLastModifiedTime(rig.path("app.log")));
      rig.resize("app.log", 0);
      rig.append("app.log", 10);
      rig.assertEachLineOnceInOrder();
    }
  }

  @Test
  void skipsTheHoleLeftByAWriterThatDoesNotAppend() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      rig.append("app.log", 100);
      rig.settle();
      rig.copyTruncate("app.log", "app.log.1");
      rig.writeAt("app.log", 20 << 20, rig.lines(5));
      rig.run(120);
      long end = Files.size(rig.path("app.log"));
      rig.resize("app.log", 0);
      rig.writeAt("app.log", end, rig.lines(5));
      rig.run(120);
      rig.assertEachLineOnceInOrder();
    }
  }

  @WithKills
  void readsZerosAgainUntilTheyBecomeData(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      rig.append("app.log", 10);
      long end = Files.size(rig.path("app.log"));
      String late = rig.lines(30);
      rig.writeAt("app.log", end + late.length(), rig.lines(1));
      rig.run(1);
      rig.writeAt("app.log", end, late);
      rig.assertEachLineOnceInOrder();
    }
  }

  @WithKills
  void neverPassesZerosThatNoDataFollows(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      rig.append("app.log", 10);
      long end = Files.size(rig.path("app.log"));
      rig.resize("app.log", end + 4096);
      rig.settle();
      rig.writeAt("app.log", end, rig.lines(10));
      rig.assertEachLineOnceInOrder();
    }
  }

  @WithKills
  void givesEachResultOfARewrittenFileOnce(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, ".")) {
      List<String> levels = new ArrayList<>();
      for (int n = 1; n <= 4; n++) {
        levels.add(
            "{\"n\": "
                + n
                + ", \"wall_s\": 9.5, \"per\": [{\"ttft_s\": 0."
                + n
                + ", \"duration_s\": 9, \"out_tokens\": 9}]}");
        String json = "{\"model\": \"m\", \"concurrency\": " + levels + "}";
        String name = n % 2 == 0 ? "sweep.json.tmp" : "sweep.json";
        rig.resize(name, 0);
        rig.append(name, json.substring(0, 50));
        rig.run(8);
        rig.append(name, json.substring(50));
        rig.move(name, "sweep.json");
        rig.settle();
      }
      assertEquals(
          List.of(1L, 2L, 3L, 4L),
          rig.committed.stream()
              .filter(event -> event.body() instanceof Benchmark)
              .map(event -> ((Benchmark) event.body()).concurrency())
              .toList());
      assertEquals(8, rig.committed.size());
      assertEquals(0, rig.report.gaps());
    }
  }
}
