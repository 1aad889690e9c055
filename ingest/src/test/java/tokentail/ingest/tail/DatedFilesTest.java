package tokentail.ingest.tail;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs whose rotated files have a date or a count before the extension. */
class DatedFilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "chat-2026123%d.log, rename", "chat-2026123%d.log, copy",
        "chat-2026-12-31T06-1%d-00.000.log, gzip",
    "chat.2026-12-3%d.0.log, gzip", "chat.2026-12-31_06-1%d-00_123456.log, copy",
        "chat.%d.log, gzip",
    "chat.%d.log, copy", "chat_179870200%d.log, gzip"
  })
  void aRotationRepeatsNoLine(String pattern, String how) throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      rig.append("chat.log", 5);
      for (int round = 0; round < 2; round++) {
        rig.settle();
        String rotated = String.format(Locale.ROOT, pattern, round);
        if (how.equals("copy")) {
          rig.copyTruncate("chat.log", rotated);
        } else {
          rig.move("chat.log", rotated);
        }
        if (how.equals("gzip")) {
          rig.gzip(rotated);
        }
        rig.append("chat.log", 5);
        rig.settle();
        rig.stop();
      }
      rig.assertEachLineOnceInOrder();
      assertEquals(Set.of("chat"), rig.servers());
      if (pattern.contains("2026")) {
        // Under the other names, the copy may be found only after a gap was counted.
        assertEquals(0, rig.meters.counter("tokentail.ingest.gaps").count());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".", "*.log", "chat-*"})
  void aFileForEachDayIsOneServer(String path) throws IOException {
    try (Rig rig = new Rig(folder, 0, path)) {
      rig.append("chat-2026-12-29.log", 5);
      for (int day = 30; day <= 31; day++) {
        rig.append("chat-2026-12-" + day + ".log", 5);
        rig.settle();
        rig.gzip("chat-2026-12-" + (day - 1) + ".log");
        rig.append("chat-2026-12-" + day + ".log", 5);
        rig.settle();
        rig.stop();
      }
      rig.assertEachLineOnceInOrder();
      assertEquals(Set.of("chat"), rig.servers());
      assertEquals(rig.numbers().size(), rig.committed.size(), "no server stopped");
    }
  }

  @Test
  void launchesAndWorkersWithDatesInTheirNamesStayApart() throws IOException {
    Set<String> names =
        Set.of(
            "a-20261231-061007", "a-20261231-061512", "b-20261231-0", "b-20261231-1", "c", "c.1");
    try (Rig rig = new Rig(folder, 0, ".")) {
      for (String name : names) {
        rig.append(name + ".log", 2);
      }
      rig.settle();
      assertEquals(names, rig.servers());
    }
  }
}
