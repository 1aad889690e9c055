package tokentail.ingest.publish;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.events.Heartbeat;
import tokentail.ingest.tail.Position;
import tokentail.ingest.tail.TailReport;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.Tailer;

@SuppressWarnings("deprecation")
class PublisherTest {
  private final MockKafka kafka = new MockKafka();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  @TempDir Path folder;

  @Test
  void storesWhatATailerGivesUnderTheKeysOfVersionOne() throws Exception {
    for (int n = 0; n < 10; n++) {
      Agent.append(folder.resolve(n == 9 ? "a.log" : "a.log." + (9 - n)), n, n + 1);
    }
    String log = folder.toRealPath().resolve("a.log").toString();
    TailSettings settings = Agent.settings(folder, true);
    var totals = new Publisher.Totals(5, 4, 1);
    Batch batch = new Batch();
    Map<String, Optional<Position>> positions;
    try (Publisher first = new Publisher(kafka, MockKafka.TOPICS, settings, meters, kafka.time);
        Tailer tailer =
            new Tailer(
                settings,
                first.start().positions(),
                Set.of(),
                batch::add,
                new TailReport(meters, settings),
                Clock.SYSTEM)) {
      do {
        tailer.watch();
      } while (tailer.read(batch::hasRoom) || !tailer.hasCaughtUp());
      batch.add(new Heartbeat("host", 6, 5, 0, 4, 1, false));
      positions = tailer.takePositions();
      first.commit(batch, positions, totals, false);
    }
    assertEquals(10, Agent.numbers(kafka, "a").size());
    assertEquals(1, kafka.events("heartbeat").size());
    assertEquals(
        List.of(
            "host\tclaim\tfollow",
            "host\tlog\t" + log,
            "host\trotated\t" + log,
            "host\tprogress\tfollow"),
        kafka.stored().stream().map(record -> record.substring(0, record.indexOf('='))).toList());
    String claim = kafka.stored().get(0);
    assertTrue(
        claim.endsWith("\"sources\":[{\"include\":[\"" + folder + "\"],\"exclude\":[]}]}"), claim);

    try (Publisher next = new Publisher(kafka, MockKafka.TOPICS, settings, meters, kafka.time)) {
      Publisher.Start start = next.start();
      assertEquals(totals, start.totals());
      assertEquals(
          positions.get(log).orElseThrow().generations(), start.positions().get(0).generations());
      next.commit(new Batch(), Map.of(log, Optional.empty()), totals, true);
    }
    assertTrue(
        kafka
            .stored()
            .containsAll(
                List.of("host\tlog\t" + log + "=null", "host\trotated\t" + log + "=null")));
  }
}
