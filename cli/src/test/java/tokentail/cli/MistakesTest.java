package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each mistake gets one line that names the cause and the cure. */
@Tag("slow")
class MistakesTest {
  @TempDir Path folder;

  private static void assertSays(Tokentail.Result result, int status, String... parts) {
    assertEquals(status, result.status(), result.err());
    List<String> complaints =
        result
            .err()
            .lines()
            .filter(line -> line.startsWith("error: ") || line.startsWith("warning: "))
            .toList();
    assertEquals(1, complaints.size(), result.err());
    assertTrue(Arrays.stream(parts).allMatch(complaints.get(0)::contains), result.err());
    assertFalse(result.err().contains("\tat ") || result.err().contains("Exception"), result.err());
  }

  private static ServerSocket silentPort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  @Test
  void aPortInUse() throws IOException {
    try (ServerSocket taken = silentPort()) {
      assertSays(
          Tokentail.run(
              "run", folder, "--data-dir", folder, "--listen", "127.0.0.1:" + taken.getLocalPort()),
          1,
          ":" + taken.getLocalPort(),
          "--listen");
    }
  }

  @Test
  void anUnknownConfigKey() throws IOException {
    Path config = Files.writeString(folder.resolve("c.yml"), "idle_after: 10s\n");
    assertSays(
        Tokentail.inProcess("export", "--config", config),
        2,
        "unknown key \"idle_after\"",
        "idle-after");
  }

  @Test
  void aProbeThatIsNoUrl() throws IOException {
    Path config =
        Files.writeString(folder.resolve("c.yml"), "sources: [{path: a.log, probe: yes please}]\n");
    assertSays(Tokentail.inProcess("parse", "--config", config), 2, "probe is not", "http://");
  }

  @Test
  void aBadValueInTheEnvironment() {
    try (Tokentail export =
        Tokentail.start(List.of(), Map.of("TOKENTAIL_IDLE_AFTER", "soon"), "export")) {
      assertSays(export.awaitExit(), 2, "TOKENTAIL_IDLE_AFTER", "such as 30s");
    }
  }

  @Test
  void aMissingFileBesideAGoodOne() throws IOException {
    Tokentail.Result result =
        Tokentail.inProcess(
            "parse",
            folder.resolve("no\u001b[2J.log"),
            new NumberedLog(folder.resolve("good.log")).append(2).path);
    assertSays(result, 1, "no?[2J.log: no such file");
    assertEquals(2, result.out().lines().count());
  }

  @Test
  void aFileWithNoKnownRecord() throws IOException {
    assertSays(
        Tokentail.inProcess(
            "parse", Files.writeString(folder.resolve("notes.txt"), "Dear diary\n")),
        1,
        "notes.txt: no record",
        "docs/formats.md");
  }

  @Test
  void anEmptyFile() throws IOException {
    assertSays(
        Tokentail.inProcess("parse", Files.createFile(folder.resolve("new.log"))),
        1,
        "new.log is empty");
  }

  @Test
  void anUnreachableBroker() throws IOException {
    Path impatient =
        Files.writeString(
            folder.resolve("client.properties"),
            "default.api.timeout.ms=500\nrequest.timeout.ms=500\n");
    try (ServerSocket silent = silentPort()) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      assertSays(
          Tokentail.run(
              "ingest",
              "--once",
              folder,
              "--bootstrap-server",
              address,
              "--command-config",
              impatient),
          1,
          "cannot reach Kafka at " + address,
          "--bootstrap-servers");
      try (Tokentail daemon =
          Tokentail.start(
              "ingest", folder, "--bootstrap-servers", address, "--kafka-config", impatient)) {
        daemon.awaitMessage("retrying");
        assertSays(daemon.stop(), 0, "cannot reach Kafka at " + address);
      }
    }
  }

  @Test
  void aFileThatIsUnreadableForAWhile() throws IOException {
    // Root reads any file, unless it gives up the right to.
    List<String> wrapper =
        System.getProperty("user.name").equals("root")
            ? List.of(
                Programs.require("setpriv").toString(),
                "--bounding-set=-dac_override,-dac_read_search")
            : List.of();
    TestBroker broker = TestBroker.shared();
    String topic = broker.newTopic();
    NumberedLog log = new NumberedLog(folder.resolve("chat.log")).append(10);
    try (Tokentail ingest =
            new Tokentail(
                wrapper,
                Main.class.getName(),
                List.of(),
                Map.of(),
                "ingest",
                log.path,
                "--bootstrap-servers",
                broker.bootstrapServers(),
                "--topic",
                topic,
                "--partitions",
                1);
        Committed committed = new Committed(broker.bootstrapServers(), topic)) {
      committed.assertHolds(log);
      Path closed = Files.writeString(folder.resolve("next"), log.next(10));
      Files.setPosixFilePermissions(closed, Set.of());
      Files.move(log.path, folder.resolve("chat.log.1"));
      Files.move(closed, log.path);
      ingest.awaitMessage("cannot read");
      Files.setPosixFilePermissions(log.path, PosixFilePermissions.fromString("rw-r--r--"));
      committed.assertHolds(log);
      assertSays(ingest.stop(), 0, "cannot read " + log.path.toRealPath() + " (permission denied)");
    }
  }
}
