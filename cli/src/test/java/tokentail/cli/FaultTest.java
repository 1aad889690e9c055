package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.broker.Nodes;

/**
 * Writes numbered lines and rotates them while ingest and the broker are killed with -9. This is
 * the short form; {@code -Dfault.full} asks for 1,000,000 lines, 50 kills and 5 of the broker.
 */
@Tag("slow")
class FaultTest {
  private static final boolean FULL = System.getProperty("fault.full") != null;
  private static final long LINES = FULL ? 1_000_000 : 60_000;
  private static final int KILLS = FULL ? 50 : 5;
  private static final int BROKER_KILLS = FULL ? 5 : 1;

  @TempDir Path folder;

  private final Random random = new Random(Long.getLong("fault.seed", 1));
  private final int port = Nodes.freePort();
  private final List<NumberedLog> logs = new ArrayList<>();
  private int rotations;

  @Test
  void losesAndRepeatsNothing() throws Exception {
    Files.createDirectory(folder.resolve("logs"));
    for (String name : List.of("a.log", "b.log")) {
      logs.add(new NumberedLog(folder.resolve("logs").resolve(name)).append(1));
    }
    Tokentail broker = startBroker();
    try {
      for (int kill = 1; kill <= KILLS; kill++) {
        try (Tokentail ingest = startIngest()) {
          // Most kills wait until it reads. The others strike while it starts.
          boolean early = kill % 5 == 2;
          Await.until(
              "ingest to read",
              () ->
                  write(20)
                      && (early || ingest.err().contains(".log: ") || !ingest.process().isAlive()));
          writeFor(random.nextInt(1500));
          if (kill % (KILLS / BROKER_KILLS) == 3) {
            broker.close();
            writeFor(1000);
            broker = startBroker();
            writeFor(random.nextInt(6000));
          }
          write((int) Math.max(0, LINES * kill / KILLS - written()) / logs.size() + 1);
          writeFor(random.nextInt(400));
          assertTrue(ingest.process().isAlive(), ingest::err);
        }
      }
      try (Tokentail ingest = startIngest();
          Committed committed = new Committed("127.0.0.1:" + port, "tokentail.events")) {
        for (NumberedLog log : logs) {
          committed.assertHolds(log.append(1));
        }
        ingest.stop().succeeded();
        committed.catchUp();
        logs.forEach(committed::assertHolds);
        List<JsonNode> heartbeats = committed.ofType("heartbeat");
        assertEquals(0, heartbeats.get(heartbeats.size() - 1).get("lost_bytes").asLong());
      }
      System.out.printf(
          "%d lines, %d rotations, ingest killed %d times and the broker %d: 0 lost, 0 repeated%n",
          written(), rotations, KILLS, BROKER_KILLS);
    } finally {
      broker.close();
    }
  }

  private Tokentail startBroker() {
    Tokentail broker =
        new Tokentail(Nodes.class.getName(), List.of(), Map.of(), folder.resolve("data"), port);
    broker.awaitMessage("listening");
    return broker;
  }

  private Tokentail startIngest() {
    return Tokentail.start(
        "ingest",
        folder.resolve("logs"),
        "--bootstrap-servers",
        "127.0.0.1:" + port,
        "--partitions",
        1);
  }

  private long written() {
    return logs.stream().mapToLong(NumberedLog::written).sum();
  }

  private void writeFor(long millis) throws IOException, InterruptedException {
    for (long left = millis; left > 0; left -= 20) {
      write(20);
      Thread.sleep(20);
    }
  }

  private boolean write(int lines) throws IOException {
    for (NumberedLog log : logs) {
      log.append(lines);
      if (random.nextInt(60) == 0) {
        rotate(log.path);
      }
    }
    return true;
  }

  private void rotate(Path live) throws IOException {
    Path rotated = Path.of(live + "." + (1_800_000_000 + rotations++));
    if (random.nextBoolean()) {
      Files.copy(live, rotated);
      Files.writeString(live, "");
    } else {
      Files.move(live, rotated);
      Files.createFile(live);
    }
    if (random.nextBoolean()) {
      try (OutputStream archive =
          new GZIPOutputStream(Files.newOutputStream(Path.of(rotated + ".gz")))) {
        Files.copy(rotated, archive);
      }
      Files.delete(rotated);
    }
  }
}
