package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real logrotate in its three modes, each over a log of its own, under one agent. */
@Tag("slow")
class LogrotateTest {
  private static final List<String> MODES = List.of("create", "copytruncate", "create\ncompress");

  @TempDir Path folder;

  @Test
  void losesAndRepeatsNothing() throws Exception {
    Path logrotate = Programs.require("logrotate");
    List<NumberedLog> logs = new ArrayList<>();
    StringBuilder config = new StringBuilder();
    for (String mode : MODES) {
      NumberedLog log = new NumberedLog(folder.resolve("mode" + logs.size() + ".log")).append(1);
      logs.add(log);
      config.append(log.path).append(" {\nrotate 20\n").append(mode).append("\n}\n");
    }
    Path file = Files.writeString(folder.resolve("logrotate.conf"), config);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
    TestBroker broker = TestBroker.shared();
    String topic = broker.newTopic();
    try (Tokentail ingest =
            Tokentail.start(
                "ingest",
                folder + "/*.log",
                "--bootstrap-servers",
                broker.bootstrapServers(),
                "--topic",
                topic,
                "--partitions",
                1);
        Committed committed = new Committed(broker.bootstrapServers(), topic)) {
      for (int round = 0; round < 12; round++) {
        for (NumberedLog log : logs) {
          if (round % 3 == 0) {
            committed.assertHolds(log.append(1));
          }
          log.append(3000);
        }
        assertEquals(
            0,
            new ProcessBuilder(logrotate.toString(), "-f", "-s", folder + "/state", file.toString())
                .start()
                .waitFor());
      }
      for (NumberedLog log : logs) {
        committed.assertHolds(log.append(1));
      }
      String said = ingest.stop().succeeded().err();
      assertFalse(said.contains("warning"), said);
    }
  }
}
