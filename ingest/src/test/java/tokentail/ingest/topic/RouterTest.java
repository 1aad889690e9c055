package tokentail.ingest.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.MockClock;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import tokentail.events.Observation;
import tokentail.ingest.source.Contexts;
import tokentail.ingest.source.Lease;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.SourceConfig;

/**
 * One partition's records on their way to the parsers of their servers, from one term to the next.
 */
class RouterTest {
  private final MockClock clock = Contexts.clock();
  private final List<Observation> events = new ArrayList<>();
  private final SortedMap<String, Stored.Server> stored = new TreeMap<>();
  private final List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
  private final TopicContext context =
      new TopicContext(
          new TopicSpec("logs", null, SourceConfig.plain(ZoneOffset.UTC)),
          Contexts.of(ReadSettings.Mode.FOLLOW, null, clock),
          null,
          null);
  private Partition partition;
  private ServerLogs logs;
  private Keying keying;
  private Router router;

  /** Begins a term with the first of so many partitions, from what the last term stored. */
  private void begin(int partitions, long historyEnd) {
    if (logs != null) {
      logs.takeChanges()
          .forEach(change -> stored.put(change.name(), (Stored.Server) change.value()));
    }
    var cursor = new Stored.Cursor("id", records.size(), historyEnd, null, null);
    var term = new Feed.Term(new Lease("owner", 0, null), partitions, Map.of(0, cursor), stored, 0);
    var out = new TopicEvents(context, events::add);
    partition = new Partition(0, "kafka:logs/0", cursor, "host");
    logs = new ServerLogs(context, out, term, Map.of(0, partition));
    keying = new Keying(term);
    router = new Router(context, logs, out, keying);
    term.heldOffsets(0).forEach(offset -> logs.recall(records.get(offset.intValue())));
  }

  private void send(String key, String value) {
    var record =
        new ConsumerRecord<>(
            "logs",
            0,
            records.size(),
            key == null ? null : key.getBytes(UTF_8),
            value.getBytes(UTF_8));
    records.add(record);
    router.read(partition, List.of(record), clock.wallTime());
  }

  private static String shipped(String node, String text, String flag) {
    ObjectNode record =
        JsonNodeFactory.instance
            .objectNode()
            .put("date", 1772445600.0)
            .put("log", text)
            .put("_p", flag);
    record.putObject("kubernetes").put("pod_name", "chat-0").put("host", node);
    return record.toString();
  }

  @Test
  void placesEventsAtTheirRecordsAndMarksThoseThatWereThereAtTheStart() {
    begin(1, 1);
    send("chat", "\uFEFF" + Contexts.decodeLine(1));
    send("chat", Contexts.decodeLine(2));

    assertEquals(
        List.of("chat 0 true", "chat 1 false"),
        events.stream()
            .map(event -> event.source().server() + " " + event.offset() + " " + event.stale())
            .toList());
  }

  @Test
  void aServerWithOnlyTransfersLeftHoldsItsNodesTimeBack() {
    begin(1, 0);
    send(
        "chat",
        "[2026-03-02 10:00:00] Decode batch, #running-req: 0, #token: 0, token usage: 0.00, #transfer-req: 3, gen throughput (token/s): 0.00, #queue-req: 0");

    assertTrue(
        partition.logs.values().stream()
            .flatMap(node -> node.values().stream())
            .anyMatch(ServerLog::isBusy));
  }

  @Test
  void keepsThePiecesOfTwoNodesApartAndJoinsThemInTheNextTerm() {
    begin(1, 0);
    send("a", shipped("a", Contexts.decodeLine(1).substring(0, 55), "P"));
    send("b", shipped("b", Contexts.decodeLine(2).substring(0, 55), "P"));
    begin(1, 0);
    send("b", shipped("b", Contexts.decodeLine(2).substring(55), "F"));
    send("a", shipped("a", Contexts.decodeLine(1).substring(55), "F"));

    assertEquals(List.of(2L, 1L), Contexts.running(events));
    assertEquals(
        List.of("b", "a"),
        events.stream().map(event -> event.source().labels().get("node")).toList());
  }

  @Test
  void aRecordWithNoKeyIsASignOfSpreadLinesOnlyAmongSeveralPartitions() {
    begin(1, 0);
    send(null, Contexts.decodeLine(1));
    assertFalse(keying.isSpread());

    begin(2, 0);
    send(null, Contexts.decodeLine(1));
    assertTrue(keying.isSpread());
  }

  @Test
  void aDisaggregatedServersOwnQueueIsWorkInHand() {
    begin(1, 0);
    send("idle", Contexts.decodeLine(1));
    send(
        "waiting",
        Contexts.decodeLine(1).replace("gen throughput", "#prealloc-req: 3, gen throughput"));

    assertFalse(logs.find(partition, "", "idle").isBusy());
    assertTrue(logs.find(partition, "", "waiting").isBusy());
  }
}
