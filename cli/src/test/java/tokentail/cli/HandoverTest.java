package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an exporter shows of a source topic's servers while agents come and go. */
@Tag("slow")
class HandoverTest {
  private static final int PARTITIONS = 4;

  @TempDir Path folder;

  @Test
  void aDeadServerStaysDeadAndAHungOneSilentUnderTheNextAgent() throws Exception {
    ShippedTopic topic = new ShippedTopic(folder, PARTITIONS);
    try (Tokentail exporter = topic.export();
        Tokentail first = topic.ingest("a")) {
      first.awaitMessage("reading 4 of its 4");
      for (int n = 0; n < PARTITIONS; n++) {
        String node = "gpu" + n;
        topic.send(
            n,
            node,
            ShippedTopic.envelope(node, "dead" + n, "F", NumberedLog.line(1)),
            ShippedTopic.envelope(
                node,
                "dead" + n,
                "F",
                "[2026-03-02 10:00:01 TP0] Watchdog timeout (self.watchdog_timeout=300)"),
            ShippedTopic.envelope(
                node,
                "hung" + n,
                "F",
                NumberedLog.line(1).replace("queue-req: 0", "queue-req: 5")));
      }
      awaitEachOnce(exporter, "a", PARTITIONS);

      try (Tokentail second = topic.ingest("b")) {
        awaitEachOnce(exporter, "b", 2);
        first.kill();
        awaitEachOnce(exporter, "b", PARTITIONS);

        topic.send(0, "gpu0", ShippedTopic.envelope("gpu0", "hung0", "F", NumberedLog.line(2)));
        Page.await(exporter, PARTITIONS - 1, "llm_incident_active", "\"silent\"");
        assertEquals(0, Page.sum(exporter.metrics(), "llm_incidents_total", "\"stalled\""));
      }
    }
  }

  /** Waits until the host has so many of each kind of server, and then counts them on all hosts. */
  private static void awaitEachOnce(Tokentail exporter, String host, int count) {
    String label = "host=\"" + host + "\"";
    Page.await(exporter, count, "llm_incident_active", label, "\"silent\"");
    String page = Page.await(exporter, count, "llm_incident_active", label, "\"crashed\"");
    assertEquals(PARTITIONS, Page.sum(page, "llm_server_state", "\"dead", "\"crashed\""), page);
    assertEquals(PARTITIONS, Page.sum(page, "llm_server_state", "\"hung", "\"unknown\""), page);
    assertEquals(PARTITIONS, Page.sum(page, "llm_incidents_total", "\"silent\""), page);
    assertEquals(1, Page.sum(page, "tokentail_agent_up", label), page);
  }
}
