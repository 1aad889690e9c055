package tokentail.ingest.tail;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.Lifecycle;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

/** Files that are renamed, compressed and deleted. */
class RotationTest {
  @TempDir Path folder;

  @WithKills
  void followsKubeletBehindALink(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "containers/*.log", "pods/*/*/*.log")) {
      String log = "pods/llm_chat-0_1f2e/server/0.log";
      rig.append(log, 10);
      Files.createDirectory(rig.path("containers"));
      Files.createSymbolicLink(rig.path("containers/x.log"), rig.path(log));
      rig.settle();
      String previous = null;
      for (String stamp : List.of(".20260302-100000", ".20260302-110000", ".20260302-120000")) {
        if (previous != null) {
          rig.append(previous + ".tmp", rig.compressed(previous));
          rig.run(2);
          rig.move(previous + ".tmp", previous + ".gz");
          rig.run(2);
          Files.delete(rig.path(previous));
        }
        previous = log + stamp;
        rig.move(log, previous);
        rig.run(1);
        rig.append(previous, 5);
        rig.append(log, 10);
        rig.run(2);
      }
      rig.move(log, log + ".20260302-130000");
      rig.run(2);
      rig.move(log + ".20260302-130000", log);
      rig.append(log, 5);
      rig.assertEachLineOnceInOrder();
      assertEquals(Set.of("llm/chat-0/server"), rig.servers());
      assertEquals(rig.numbers().size(), rig.committed.size());
    }
  }

  @WithKills
  void readsTheMiddleFilesAfterAnOutage(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      rig.append("app.log", 10);
      rig.settle();
      for (int n = 3; n >= 1; n--) {
        rig.append("app.log", 10);
        rig.move("app.log", "app.log." + n);
        rig.append("app.log", 10);
        rig.watch();
      }
      rig.assertEachLineOnceInOrder();
    }
  }

  @WithKills
  void findsAFileRenamedAtWillWhileStopped(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "*.log")) {
      rig.append("app.log", 100);
      rig.settle();
      rig.stop();
      rig.append("app.log", 20);
      rig.move("app.log", "yesterday");
      rig.append("app.log", 30);
      rig.assertEachLineOnceInOrder();
    }
  }

  @WithKills
  void readsLateWritesToARotatedFile(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      rig.append("app.log", 10);
      rig.settle();
      rig.move("app.log", "app.log.1");
      rig.append("app.log", 10);
      rig.settle();
      rig.append("app.log.1", 10);
      rig.settle();
      rig.append("app.log", 10);
      rig.assertEachLineOnceInOrder();
    }
  }

  @WithKills
  void resumesInsideAnArchive(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      rig.append("app.log", 60);
      rig.settle();
      rig.stop();
      rig.append("app.log", 8000);
      rig.move("app.log", "app.log.1");
      rig.gzip("app.log.1");
      rig.append("app.log", 5);
      rig.poll(1);
      rig.stop();
      rig.poll(1);
      rig.stop();
      rig.assertEachLineOnceInOrder();
    }
  }

  @WithKills
  void retriesAnUnfinishedArchive(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      rig.append("app.log", 60);
      rig.settle();
      rig.stop();
      rig.append("app.log", 4000);
      byte[] archive = rig.compressed("app.log");
      Files.delete(rig.path("app.log"));
      rig.append("app.log", 5);
      int from = 0;
      for (int to : new int[] {1, 30, archive.length / 2, archive.length}) {
        rig.append("app.log.1.gz", Arrays.copyOfRange(archive, from, to));
        from = to;
        rig.run(6);
      }
      rig.assertEachLineOnceInOrder();
      assertEquals(0, rig.report.lostBytes());
    }
  }

  @Test
  void goesPastADamagedArchive() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      rig.append("old", 4000);
      byte[] archive = rig.compressed("old");
      rig.append("app.log.1.gz", Arrays.copyOf(archive, archive.length / 2));
      rig.append("app.log", 5);
      rig.run(60);
      assertTrue(
          Rig.runs(rig.numbers()).matches("0-[12]\\d{3} 4000-4004"), Rig.runs(rig.numbers()));
      assertEquals(1, rig.report.gaps());
    }
  }

  @WithKills
  void readsRotatedFilesOldestFirstWhateverTheirNames(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      for (String name : List.of("app.log.1", "app.log-20260302", "app.log.7", "app.log")) {
        rig.append(name, 10);
      }
      rig.gzip("app.log-20260302");
      rig.assertEachLineOnceInOrder();
    }
  }

  @WithKills
  void knowsFilesRotatedIntoAnotherFolder(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, ".")) {
      rig.append("app.log", 50);
      rig.settle();
      rig.append("app.log", 5);
      rig.stop();
      rig.copyTruncate("app.log", "old/app.log.1");
      rig.settle();
      rig.gzip("old/app.log.1");
      rig.append("app.log", 5);
      rig.assertEachLineOnceInOrder();
    }
  }

  @Test
  void reportsNoGapForAFileThatWasReadAfterItsRemoval() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      rig.append("app.log", 5);
      rig.settle();
      rig.append("app.log", 5);
      Files.delete(rig.path("app.log"));
      rig.append("app.log", 5);
      rig.assertEachLineOnceInOrder();
      assertEquals(0, rig.report.gaps());
    }
  }

  @Test
  void leavesOutExcludedRotations() throws IOException {
    try (Rig rig = new Rig(folder, 0)) {
      rig.sources =
          List.of(
              FileSpec.of(
                  List.of(new PathGlob(rig.folder.toString())),
                  List.of(new PathGlob(rig.folder + "/**/*.gz")),
                  ZoneOffset.UTC));
      rig.append("app.log.1", Rig.line(99));
      rig.gzip("app.log.1");
      rig.append("app.log", 5);
      rig.assertEachLineOnceInOrder();
    }
  }

  @Test
  void holdsDeletedFilesUpToTheCap() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      int size = Rig.line(100).length() * 100;
      rig.maxHeldBytes = 2L * size;
      rig.append("app.log", 100);
      rig.settle();
      for (int n = 0; n < 4; n++) {
        Files.delete(rig.path("app.log"));
        rig.append("app.log", 100);
        for (int tick = 0; tick < 4; tick++) {
          rig.watch();
        }
      }
      assertEquals(2 * size, rig.meters.get("tokentail.ingest.held.bytes").gauge().value());
      rig.settle();
      assertEquals("0-99 200-499", Rig.runs(rig.numbers()));
      assertEquals(size, rig.report.lostBytes());
      assertEquals(0, rig.meters.get("tokentail.ingest.held.bytes").gauge().value());
    }
  }

  @Test
  void stopsAServerWhoseLogIsDeletedAndForgetsItLater() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      rig.append("app.log", 10);
      rig.settle();
      Files.delete(rig.path("app.log"));
      rig.run(20);
      assertEquals(new Lifecycle(Lifecycle.State.STOPPED, null), rig.committed.get(10).body());
      rig.stop();
      rig.settle();
      assertEquals(11, rig.committed.size());
      assertEquals(1, rig.stored.size());
      rig.clock.add(Duration.ofDays(8));
      rig.settle();
      assertEquals(Map.of(), rig.stored);
    }
  }

  @Test
  void stopsAServerWhoseLogWentWhileWeWereStopped() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      rig.append("app.log", 1);
      rig.settle();
      rig.stop();
      Files.delete(rig.path("app.log"));
      rig.settle();
      assertEquals(new Lifecycle(Lifecycle.State.STOPPED, null), rig.committed.get(1).body());
    }
  }

  @Test
  void readsAContainersLogsInOrderAfterARestart() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      List<String> logs =
          IntStream.range(0, 6).mapToObj(n -> "llm_chat-0_1f2e/server/" + n + ".log").toList();
      for (int run = 0; run < 2; run++) {
        for (String log : logs) {
          rig.append(log, 5);
        }
        rig.assertEachLineOnceInOrder();
        rig.stop();
      }
    }
  }

  @Test
  void keepsARestartedContainerRunningWhenItsOldLogGoes() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      String container = "llm_chat-0_1f2e/server/";
      rig.append(container + "9.log", 5000);
      rig.append(container + "10.log", 5);
      rig.settle();
      Files.delete(rig.path(container + "9.log"));
      rig.assertEachLineOnceInOrder();
      assertEquals(5005, rig.committed.size());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 12, 30})
  void countsAGapForAnArchiveThatIsCutInItsFirstBytes(int bytes) throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      rig.append("old", Rig.line(77).repeat(50));
      rig.append("app.log.1.gz", Arrays.copyOf(rig.compressed("old"), bytes));
      rig.append("app.log", 3);
      rig.run(90);
      rig.assertEachLineOnceInOrder();
      assertEquals(1, rig.report.gaps());
    }
  }
}
