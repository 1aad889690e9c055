package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.broker.Nodes;

@Tag("slow")
class OutageTest {
  @TempDir Path folder;

  @Test
  void settlesCommitsThatGotNoAnswerAndKeepsWhatWasDeletedMeanwhile() throws Exception {
    int direct = Nodes.freePort();
    int behindProxy = Nodes.freePort();
    Path impatient = Files.writeString(folder.resolve("client.properties"), "max.block.ms=2000\n");
    NumberedLog log = new NumberedLog(folder.resolve("chat.log")).append(10);
    try (CuttingProxy proxy = new CuttingProxy(behindProxy);
        Nodes.Node broker =
            Nodes.single(
                folder.resolve("data"),
                direct,
                Map.of(
                    "listeners", "PROXIED://127.0.0.1:" + behindProxy,
                    "advertised.listeners",
                        "PLAINTEXT://127.0.0.1:" + direct + ",PROXIED://" + proxy.address(),
                    "listener.security.protocol.map",
                        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,PROXIED:PLAINTEXT"));
        Tokentail ingest =
            Tokentail.start(
                "ingest",
                log.path,
                "--bootstrap-servers",
                proxy.address(),
                "--kafka-config",
                impatient,
                "--partitions",
                1,
                "--listen",
                "127.0.0.1:0");
        Committed committed = new Committed(broker.address(), "tokentail.events")) {
      for (CuttingProxy.Cut cut : CuttingProxy.Cut.values()) {
        committed.assertHolds(log);
        double failures = Page.sum(ingest.metrics(), "tokentail_ingest_kafka_failures_total");
        proxy.cut(cut);
        Await.until("the cut", () -> log.append(1) != null && proxy.isDown());
        // More than a batch, so that the rest has to wait in the file.
        log.append(20_000);
        Await.until(
            "the commit to fail",
            ingest::metrics,
            page -> Page.sum(page, "tokentail_ingest_kafka_failures_total") > failures);
        Files.delete(log.path);
        log.append(10);
        Await.until(
            "the file to be held",
            ingest::metrics,
            page -> Page.sum(page, "tokentail_ingest_held_bytes") > 0);
        assertEquals(200, ingest.get("/healthz").statusCode());
        proxy.restore();
      }
      committed.assertHolds(log);
      assertEquals(0, Page.sum(ingest.metrics(), "tokentail_ingest_lost_bytes_total"));
    }
  }
}
