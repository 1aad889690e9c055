package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An agent and an exporter under libfaketime, against a broker that has the right time. */
@Tag("slow")
class WrongClockTest {
  private final TestBroker broker = TestBroker.shared();
  @TempDir Path folder;

  @Test
  void worksAheadOfTheBrokerAndThroughSteps() throws Exception {
    Programs.require("faketime");
    setClock("+2h");
    String topic = broker.newTopic();
    NumberedLog log = new NumberedLog(folder.resolve("app.log")).append(10);
    Map<String, String> environment =
        Map.of(
            "LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1",
            "FAKETIME_TIMESTAMP_FILE", folder.resolve("offset").toString(),
            "FAKETIME_CACHE_DURATION", "1",
            "FAKETIME_DONT_FAKE_MONOTONIC", "1",
            "FAKETIME_FORCE_MONOTONIC_FIX", "0",
            "NO_FAKE_STAT", "1");
    try (Tokentail run =
            Tokentail.start(
                List.of(),
                environment,
                "run",
                log.path,
                "--bootstrap-servers",
                broker.bootstrapServers(),
                "--topic",
                topic,
                "--partitions",
                1,
                "--idle-after",
                "10m",
                "--listen",
                "127.0.0.1:0");
        Committed committed = new Committed(broker.bootstrapServers(), topic)) {
      run.awaitMessage("clock is about 120 min ahead of Kafka's");
      committed.assertHolds(log);
      Await.until("it to be ready", () -> run.get("/readyz").statusCode() == 200);
      Await.until("the server to be serving", () -> isServing(run.metrics()));

      setClock("+50h");
      run.awaitMessage("clock was set 2880 min forward");
      double events = Page.sum(run.metrics(), "tokentail_ingest_events_total");
      Await.until(
          "two more heartbeats",
          () -> {
            String page = run.metrics();
            assertTrue(isServing(page), page);
            return Page.sum(page, "tokentail_ingest_events_total") >= events + 2;
          });
      committed.assertHolds(log.append(10));
      assertFalse(run.err().contains("is blocked"), run.err());
    }
  }

  private static boolean isServing(String page) {
    return page.lines().anyMatch(line -> line.matches("llm_server_state.*\"serving\".* 1(\\.0)?"));
  }

  private void setClock(String offset) throws Exception {
    Path next = Files.writeString(folder.resolve("next"), offset + "\n");
    Files.move(next, folder.resolve("offset"), StandardCopyOption.ATOMIC_MOVE);
  }
}
