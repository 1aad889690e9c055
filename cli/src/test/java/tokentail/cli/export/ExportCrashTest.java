package tokentail.cli.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.cli.export.EventTopic.decode;
import static tokentail.cli.export.EventTopic.heartbeat;
import static tokentail.cli.export.EventTopic.logged;

import java.util.Collections;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tokentail.cli.Await;
import tokentail.cli.Tokentail;
import tokentail.events.Preemption;

@Tag("slow")
class ExportCrashTest {
  private static final String PREEMPTIONS = "llm_preemptions_total";

  @Test
  void afterKillNineTheFirstValueShownIsTheRightOne() throws Exception {
    long now = System.currentTimeMillis();
    var preemption = logged("h", "s", now, new Preemption(1));
    try (var topic = new EventTopic(1)) {
      topic.send(
          logged("h", "s", now - 60_000, decode(8, 3, 100)), preemption, heartbeat("h", now));
      try (var first = new RunningExporter(topic, true)) {
        first.await("the first event", page -> page.sum(PREEMPTIONS) == 1);
      }
      try (var killed =
          Tokentail.start(
              "export",
              "--bootstrap-servers",
              topic.cluster.bootstrapServers(),
              "--topic",
              topic.topics.events(),
              "--listen",
              "127.0.0.1:0")) {
        Await.until("the exporter to catch up", () -> killed.get("/readyz").statusCode() == 200);
        topic.send(preemption);
        Await.until("the second event", () -> Page.of(killed.metrics()).sum(PREEMPTIONS) == 2);
        killed.kill();
      }
      topic.send(Collections.nCopies(50_000, preemption));
      topic.send(heartbeat("h", now));

      try (var next = new RunningExporter(topic, true)) {
        Page first = next.await("the server", page -> !page.select(PREEMPTIONS).isEmpty());

        assertEquals(50_002, first.sum(PREEMPTIONS));
        assertEquals(1, first.sum("llm_server_state", "stalled"));
        assertTrue(
            next.page().sum("tokentail_exporter_events_total") <= 50_002, "resumes where it saved");
      }
    }
  }
}
