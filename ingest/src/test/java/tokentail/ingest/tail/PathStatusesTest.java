package tokentail.ingest.tail;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.events.PathStatus;

class PathStatusesTest {
  @TempDir Path folder;

  /** Each row as "path files read recognised problem". */
  private static List<String> rows(Rig rig, List<PathStatus> statuses) {
    return statuses.stream()
        .map(
            row ->
                "%s %d %d %d %s"
                    .formatted(
                        rig.folder.relativize(Path.of(row.path())),
                        row.files(),
                        row.linesRead(),
                        row.linesRecognised(),
                        row.problem()))
        .sorted()
        .toList();
  }

  @Test
  void saysWhyEachPathGaveNothing() throws IOException {
    try (Rig rig =
        new Rig(folder, 0, "typo.log", "none", "none/*.log", "gone/*.log", "logs", "notes.txt")) {
      Files.createDirectory(rig.path("none"));
      rig.append("notes.txt", "milk\neggs\n");
      rig.append("logs/a.log", 3);
      rig.append("logs/b.log", "");
      rig.resize("logs/disk.img", 4 << 20);
      rig.settle();

      assertEquals(
          List.of(
              "gone/*.log 0 0 0 no_such_path",
              "logs 3 3 3 null",
              "logs/b.log 1 0 0 empty",
              "logs/disk.img 1 0 0 not_a_log",
              "none 0 0 0 no_files",
              "none/*.log 0 0 0 no_files",
              "notes.txt 1 2 0 unknown_format",
              "typo.log 0 0 0 no_such_path"),
          rows(rig, rig.tailer.pathStatuses()));
      assertTrue(rows(rig, rig.tailer.fileStatuses()).contains("logs/a.log 1 3 3 null"));

      rig.append("typo.log", 1);
      rig.settle();
      assertTrue(rows(rig, rig.tailer.pathStatuses()).contains("typo.log 1 1 1 null"));
    }
  }

  @Test
  void remembersThroughARestartWhichLogsWereRecognised() throws IOException {
    try (Rig rig = new Rig(folder, 0, "a.log", "loading.log", "notes.txt")) {
      rig.append("a.log", 3);
      rig.append("loading.log", "INFO 03-19 05:00:00 [__init__.py:1] Detected platform cuda.\n");
      rig.append("notes.txt", "milk\n");
      rig.settle();
      assertEquals(
          List.of("a.log 1 3 3 null", "loading.log 1 1 0 null", "notes.txt 1 1 0 unknown_format"),
          rows(rig, rig.tailer.pathStatuses()));

      rig.stop();
      rig.settle();
      assertEquals(
          List.of("a.log 1 0 0 null", "loading.log 1 0 0 null", "notes.txt 1 0 0 unknown_format"),
          rows(rig, rig.tailer.pathStatuses()));
    }
  }

  @Test
  void keepsTheGivenPathAmongManyUnrelatedFiles() throws IOException {
    try (Rig rig = new Rig(folder, 0, "logs")) {
      rig.append("logs/a.log", 1);
      for (int i = 0; i < 150; i++) {
        rig.append("logs/notes" + i + ".txt", "note " + i + "\n");
      }
      rig.run(5);

      List<String> rows = rows(rig, rig.tailer.pathStatuses());
      assertEquals(PathStatus.MOST_ROWS, rows.size());
      assertEquals("logs 151 151 1 null", rows.get(0));
    }
  }
}
