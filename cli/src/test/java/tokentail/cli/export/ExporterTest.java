package tokentail.cli.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.cli.export.EventTopic.decode;
import static tokentail.cli.export.EventTopic.heartbeat;
import static tokentail.cli.export.EventTopic.logged;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tokentail.cli.Await;
import tokentail.events.Event;
import tokentail.events.Preemption;
import tokentail.events.kafka.Cluster;
import tokentail.events.kafka.Topics;

@Tag("slow")
class ExporterTest {
  private static final String PREEMPTIONS = "llm_preemptions_total";
  private static final String SKIPPED = "tokentail_exporter_skipped_records_total";

  private final long now = System.currentTimeMillis();

  @Test
  void showsCommittedEventsAndCountsWhatItSkips() throws Exception {
    try (var topic = new EventTopic(1);
        var exporter = new RunningExporter(topic, true)) {
      topic.sendRaw("not json");
      topic.sendRaw(null);
      topic.sendRaw("{\"v\":1,\"type\":\"decode_batch\"}");
      topic.sendRaw("{\"v\":1,\"type\":\"from_the_future\"}");
      topic.sendAndAbort(logged("h", "aborted", now, decode(1, 0, 1)));
      topic.send(
          logged("h", "history", now, decode(1, 0, 1)).asBackfill(),
          logged("h", "s", now, decode(42, 0, 900)));

      Page page =
          exporter.await(
              "the last event", seen -> seen.sum("tokentail_exporter_events_total") == 1);

      assertEquals(
          Map.of(
              "llm_running_requests{host=\"h\",server=\"s\",engine=\"sglang\",model=\"m\"}", 42.0),
          page.select("llm_running_requests"));
      assertEquals(3, page.sum(SKIPPED, "malformed"));
      assertEquals(1, page.sum(SKIPPED, "unknown_type"));
      assertEquals(1, page.sum(SKIPPED, "backfill"));
    }
  }

  @Test
  void startsAnHourBackAndKnowsThatAnOldAgentIsSilent() throws Exception {
    try (var topic = new EventTopic(1)) {
      long old = now - Duration.ofMinutes(61).toMillis();
      long recent = now - Duration.ofMinutes(30).toMillis();
      topic.sendAt(old, logged("h", "s", old, new Preemption(100)));
      topic.sendAt(recent, logged("h", "s", recent, new Preemption(1)));
      topic.sendAt(recent, heartbeat("h", recent));
      try (var exporter = new RunningExporter(topic, true)) {
        Page page = exporter.await("the server", seen -> seen.sum(PREEMPTIONS) > 0);

        assertEquals(1, page.sum(PREEMPTIONS));
        assertEquals(1, page.sum("llm_server_state", "unknown"));
        assertEquals(
            Map.of("tokentail_agent_up{host=\"h\"}", 0.0), page.select("tokentail_agent_up"));
      }
    }
  }

  @Test
  void restoresAStateThatIsLargerThanAKafkaRecordWithoutItsEvents() throws Exception {
    try (var topic = new EventTopic(1);
        Admin admin = topic.cluster.admin()) {
      Random random = new Random(1);
      List<Event> events = new ArrayList<>();
      for (int i = 0; i < 20_000; i++) {
        String name = new BigInteger(600, random).toString(36);
        events.add(logged("h" + i % 100, name, now, new Preemption(2)));
      }
      topic.send(events);
      try (var first = new RunningExporter(topic, true)) {
        Await.until("every server", () -> first.exporter.view().servers().size() == 20_000);
      }
      var partition = new TopicPartition(topic.topics.events(), 0);
      admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(-1))).all().get();

      try (var second = new RunningExporter(topic, true)) {
        Await.until("the exporter to catch up", second.exporter::ready);
        assertEquals(
            40_000,
            second.exporter.view().servers().stream()
                .mapToDouble(server -> server.counters().preemptions())
                .sum());
      }
    }
  }

  @Test
  void exportersOfAGroupShareTheHostsWithStatesAndCountersIntact() throws Exception {
    try (var topic = new EventTopic(4);
        var first = new RunningExporter(topic, false)) {
      List<String> hosts = IntStream.range(0, 16).mapToObj(i -> "host" + i).toList();
      List<Event> events = new ArrayList<>();
      for (String host : hosts) {
        events.add(logged(host, "s", now - 60_000, decode(8, 3, 100)));
        events.add(logged(host, "s", now - 60_000, new Preemption(5)));
        events.add(heartbeat(host, now));
      }
      topic.send(events);
      Page before = first.await("all hosts", page -> page.sum("llm_server_state", "stalled") == 16);

      try (var second = new RunningExporter(topic, false)) {
        Page moved =
            second.await(
                "its share",
                page ->
                    page.sum("tokentail_exporter_partitions") == 2
                        && page.sum("tokentail_exporter_ready") == 1);
        Page kept = first.page();
        Map<String, Double> both = new TreeMap<>(kept.select(PREEMPTIONS));
        both.putAll(moved.select(PREEMPTIONS));

        assertTrue(moved.sum(PREEMPTIONS) > 0 && kept.sum(PREEMPTIONS) > 0);
        assertEquals(before.select(PREEMPTIONS), both);
        assertEquals(
            16, kept.sum("llm_server_state", "stalled") + moved.sum("llm_server_state", "stalled"));
        topic.send(hosts.stream().map(host -> logged(host, "s", now, new Preemption(1))).toList());
      }

      first.await("all hosts again", page -> page.sum(PREEMPTIONS) == 16 * 6);
      try (Admin admin = topic.cluster.admin()) {
        Await.until(
            "the group's offsets",
            () ->
                admin
                        .listConsumerGroupOffsets(topic.topics.group())
                        .partitionsToOffsetAndMetadata()
                        .get()
                        .size()
                    == 4);
      }
    }
  }

  @Test
  void twoExportersOfOnePartitionLeaveASoundState() throws Exception {
    try (var topic = new EventTopic(1)) {
      try (var owner = new RunningExporter(topic, true)) {
        try (var stray = new RunningExporter(topic, true)) {
          topic.send(logged("h", "s", now, new Preemption(1)));
          stray.await("the first event", page -> page.sum(PREEMPTIONS) == 1);
        }
        topic.send(logged("h", "s", now, new Preemption(10)));
        owner.await("the second event", page -> page.sum(PREEMPTIONS) == 11);
      }
      try (var next = new RunningExporter(topic, true)) {
        assertEquals(11, next.whenReady().sum(PREEMPTIONS));
      }
    }
  }

  @Test
  void hostsThatAddedPartitionsMoveLeaveNothingBehind() throws Exception {
    try (var topic = new EventTopic(1);
        Admin admin = topic.cluster.admin()) {
      long earlier = now - 60_000;
      List<String> hosts = IntStream.range(0, 8).mapToObj(i -> "host" + i).toList();
      for (String host : hosts) {
        topic.sendAt(earlier, logged(host, "s", earlier, decode(1, 0, 10)));
        topic.sendAt(earlier, heartbeat(host, earlier));
      }
      try (var before = new RunningExporter(topic, true)) {
        before.await("all hosts", page -> page.select("tokentail_agent_up").size() == 8);
      }
      admin
          .createPartitions(Map.of(topic.topics.events(), NewPartitions.increaseTo(3)))
          .all()
          .get();
      Await.until("the new partitions", () -> topic.partitionsSeen() == 3);
      topic.send(hosts.stream().map(host -> logged(host, "s", now, decode(2, 0, 10))).toList());

      try (var after = new RunningExporter(topic, true)) {
        after.await(
            "each server once",
            page ->
                page.sum("llm_running_requests") == 16
                    && page.sum("tokentail_exporter_servers") == 8);
      }
    }
  }

  @Test
  void stopsWhileKafkaDoesNotAnswer() throws Exception {
    try (var mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var cluster = new Cluster("127.0.0.1:" + mute.getLocalPort(), Map.of());
      try (var exporter =
              new RunningExporter(cluster, new Topics("t", "g", 1, Duration.ofDays(1), -1), false);
          var connection = mute.accept()) {
        assertFalse(exporter.exporter.ready());
        assertEquals(
            Map.of("tokentail_exporter_ready", 0.0),
            exporter.page().select("tokentail_exporter_ready"));
      }
    }
  }
}
