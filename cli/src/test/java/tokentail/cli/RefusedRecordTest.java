package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real broker whose topic has a small {@code max.message.bytes}. */
@Tag("slow")
class RefusedRecordTest {
  private static final String LIMIT = "max.message.bytes";

  private final TestBroker broker = TestBroker.shared();
  private final String topic = broker.newTopic();
  private final Random random = new Random(1);
  @TempDir Path folder;

  @Test
  void ingestNamesALogWithTooLargeEventsAndGoesOnWithTheOthers() throws Exception {
    // Events hold their file's path. The limit applies after compression, hence random names.
    Path deep = folder;
    for (int level = 0; level < 12; level++) {
      byte[] name = new byte[100];
      random.nextBytes(name);
      deep = deep.resolve(HexFormat.of().formatHex(name));
    }
    NumberedLog bad = new NumberedLog(Files.createDirectories(deep).resolve("bad.log"));
    blocksAndRecovers("ingest", topic, bad.append(10));
  }

  @Test
  void runNamesALogWithATooLargePositionAndGoesOnWithTheOthers() throws Exception {
    NumberedLog bad = new NumberedLog(folder.resolve("bad.log"));
    for (int rotation = 60; rotation > 0; rotation--) {
      Files.writeString(folder.resolve("bad.log." + rotation), bad.next(50));
    }
    blocksAndRecovers("run", topic + ".positions", bad.append(10));
  }

  private void blocksAndRecovers(String command, String limited, NumberedLog bad) throws Exception {
    // So many that the producer's batches are over the limit too, and have to be split.
    NumberedLog good = new NumberedLog(folder.resolve("good.log")).append(20_000);
    try (Admin admin = broker.cluster().admin()) {
      NewTopic small = new NewTopic(limited, 1, (short) 1).configs(Map.of(LIMIT, "2000"));
      admin.createTopics(List.of(small)).all().get();
      try (Tokentail agent =
              Tokentail.start(
                  command,
                  good.path,
                  bad.path,
                  "--bootstrap-servers",
                  broker.bootstrapServers(),
                  "--topic",
                  topic,
                  "--partitions",
                  1,
                  "--listen",
                  "127.0.0.1:0");
          Committed committed = new Committed(broker.bootstrapServers(), topic)) {
        agent.awaitMessage("bad.log is blocked");
        committed.assertHolds(good);
        bad.append(10);
        committed.assertHolds(good.append(10));
        var ready = agent.get("/readyz");
        assertEquals(503, ready.statusCode());
        assertTrue(ready.body().contains("bad.log is blocked"), ready.body());
        assertTrue(ready.body().contains("too large"), ready.body());
        assertEquals(1, Page.sum(agent.metrics(), "tokentail_ingest_blocked_logs"));
        assertTrue(Page.sum(agent.metrics(), "tokentail_ingest_kafka_refusals_total") >= 1);

        var raise = new AlterConfigOp(new ConfigEntry(LIMIT, "1000000"), AlterConfigOp.OpType.SET);
        admin
            .incrementalAlterConfigs(
                Map.of(new ConfigResource(ConfigResource.Type.TOPIC, limited), List.of(raise)))
            .all()
            .get();
        committed.assertHolds(bad);
        committed.assertHolds(good);
        Await.until("it to be ready", () -> agent.get("/readyz").statusCode() == 200);
      }
    }
  }
}
