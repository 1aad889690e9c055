package tokentail.ingest.tail;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.events.Behind;
import tokentail.events.Observation;
import tokentail.events.Source;
import tokentail.ingest.parse.own.SourceFormats;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.SourceConfig;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

/** Which files are read, under what names, and in what turns. */
class TailerTest {
  @TempDir Path folder;

  @Test
  void namesServersByTheirPathBelowTheFolder() throws IOException {
    try (Rig rig = new Rig(folder, 0, "logs", "a/server.log", "b/server.log")) {
      for (String name :
          List.of(
              "logs/node7/server.log.2",
              "logs/job.out",
              "logs/job.err",
              "logs/vllm.log.8000",
              "logs/.hidden",
              "a/server.log",
              "b/server.log")) {
        rig.append(name, 1);
      }
      rig.settle();
      assertEquals(
          Set.of("node7/server", "job.out", "job.err", "vllm.log.8000", "a/server", "b/server"),
          rig.servers());
    }
  }

  @Test
  void keepsANameWhenANamesakeTurnsUp() throws IOException {
    try (Rig rig = new Rig(folder, 0, "a/server.log", "b/server.log")) {
      rig.append("a/server.log", 1);
      rig.settle();
      rig.stop();
      rig.append("b/server.log", 1);
      rig.append("a/server.log", 1);
      rig.settle();
      assertEquals(Set.of("server", "b/server"), rig.servers());
    }
  }

  @Test
  void capturesLabelsFromThePath() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      rig.sources =
          List.of(
              new FileSpec(
                  List.of(new PathGlob(rig.folder + "/{job}/**/{node}.{out,err}")),
                  List.of(new PathGlob(rig.folder + "/*/skip*")),
                  new SourceConfig(
                      "job-{job}",
                      "chat",
                      Map.of("team", "search"),
                      ZoneOffset.UTC,
                      1,
                      SourceFormats.NONE),
                  null,
                  null));
      for (String name : List.of("41/gpu7.out", "41/skip.out", "41/gpu7.txt")) {
        rig.append(name, 1);
      }
      rig.settle();
      assertEquals(1, rig.committed.size());
      assertEquals(
          new Source(
              "host",
              "job-41",
              rig.path("41/gpu7.out").toString(),
              Map.of("job", "41", "node", "gpu7", "team", "search")),
          rig.committed.get(0).source());
      assertEquals("chat", rig.committed.get(0).model());
    }
  }

  @Test
  void survivesALoopOfLinks() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      rig.append("a/app.log", 3);
      Files.createSymbolicLink(rig.path("a/again"), rig.folder);
      rig.assertEachLineOnceInOrder();
    }
  }

  @Test
  void givesEveryLogATurnDespiteABacklog() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      rig.append("big.log", 30_000);
      rig.poll(3000);
      rig.append("small.log", 1);
      for (int tick = 0; tick < 4; tick++) {
        rig.poll(3000);
      }
      assertEquals(Set.of("big", "small"), rig.servers());
      assertTrue(rig.tailer.lagBytes() > 0);
    }
  }

  @Test
  void holdsBackReadThroughWhileLinesWait() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      rig.append("app.log", 1);
      rig.settle();
      long before = rig.clock.wallTime();
      rig.append("app.log", 1);
      for (int tick = 0; tick < 200; tick++) {
        rig.watch();
      }
      assertTrue(rig.tailer.readThrough().earliestMillis() <= before);
      rig.run(2);
      assertTrue(rig.tailer.readThrough().earliestMillis() > rig.clock.wallTime() - 1000);
    }
  }

  @Test
  void movesReadThroughOnDespiteABinaryFileThatNeverRests() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      for (int tick = 0; tick < 150; tick++) {
        rig.append("events.tfevents", new byte[] {1, 0, 0, 2});
        rig.poll(1);
      }
      assertTrue(rig.tailer.readThrough().earliestMillis() > rig.clock.wallTime() - 20_000);
    }
  }

  @Test
  void namesTheLogWithABacklogAndMovesOnForTheOthers() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      rig.append("big.log", 1);
      rig.append("small.log", 1);
      rig.settle();
      long before = rig.clock.wallTime();
      rig.append("big.log", 60_000);
      for (int tick = 0; tick < 20; tick++) {
        rig.poll(1);
      }
      Behind behind = rig.tailer.readThrough().behind();
      assertEquals(
          Map.of("server=big", before, "file=" + rig.path("big.log"), before),
          behind.throughMillis());
      assertEquals(before, rig.tailer.readThrough().earliestMillis());
      assertTrue(behind.othersThroughMillis() > rig.clock.wallTime() - 2000);
      rig.settle();
      assertEquals(Map.of(), rig.tailer.readThrough().behind().throughMillis());
    }
  }

  @Test
  void stopsAtTheFileLimit() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      rig.maxFiles = 2;
      for (String name : List.of("a.log", "b.log", "c.log")) {
        rig.append(name, 1);
      }
      rig.settle();
      assertEquals(Set.of("a", "b"), rig.servers());
      assertEquals(1, rig.skipped());
    }
  }

  @Test
  void ignoresOldFilesUntilTheyChange() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      rig.ignoreOlder = Duration.ofHours(1);
      rig.append("app.log.1", Rig.line(99));
      rig.append("app.log", 1);
      rig.clock.add(Duration.ofHours(2));
      rig.settle();
      assertEquals(List.of(), rig.committed);
      rig.append("app.log", 1);
      rig.assertEachLineOnceInOrder();
    }
  }

  @Test
  void marksOnlyWhatWasThereAtFirstSightAsBackfill() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      rig.backfillOlder = Duration.ofMinutes(15);
      rig.append("app.log", 1);
      rig.settle();
      rig.stop();
      rig.append("app.log", 1);
      rig.settle();
      assertEquals(
          List.of(true, false), rig.committed.stream().map(Observation::backfill).toList());
    }
  }

  @Test
  void followsOnFromWhereOnceLeftOff() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      rig.mode = ReadSettings.Mode.ONCE;
      String text = rig.lines(3);
      rig.append("app.log", text.substring(0, text.length() - 30));
      rig.run(1);
      rig.stop();
      assertEquals(List.of(true, true), rig.committed.stream().map(Observation::backfill).toList());
      rig.mode = ReadSettings.Mode.FOLLOW;
      rig.append("app.log", text.substring(text.length() - 30));
      rig.assertEachLineOnceInOrder();
    }
  }

  @Test
  void parsesOnlyTheFileThatWasNamed() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      rig.mode = ReadSettings.Mode.PARSE;
      rig.append("app.log.1", Rig.line(99));
      rig.append("app.log", 2);
      rig.assertEachLineOnceInOrder();
    }
  }
}
