package tokentail.ingest.agent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.ingest.publish.SteppedAgent.append;
import static tokentail.ingest.publish.SteppedAgent.numbers;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.ingest.publish.Committer;
import tokentail.ingest.publish.MockKafka;
import tokentail.ingest.publish.SteppedAgent;

class IngesterTest {
  private final MockKafka kafka = new MockKafka();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  @TempDir Path folder;

  private Ingester.Outcome once() throws InterruptedException {
    var source = SteppedAgent.files(folder, false, meters, Clock.SYSTEM);
    return new Ingester(
            source,
            "host",
            false,
            CommitInterval.SHORTEST,
            kafka,
            MockKafka.TOPICS,
            meters,
            Clock.SYSTEM)
        .run();
  }

  @Test
  void onceIsIncompleteWithABlockedLogAndTheNextRunFinishes() throws Exception {
    append(folder.resolve("bad.log"), 0, 3);
    append(folder.resolve("good.log"), 0, 2);
    kafka.refuse("\"used_tokens\":2,", new RecordTooLargeException("x"));
    assertFalse(once().complete());
    assertEquals(List.of(0, 1), numbers(kafka, "good"));
    kafka.mend();
    assertTrue(once().complete());
    assertEquals(List.of(0, 1, 2), numbers(kafka, "bad"));
    assertEquals(List.of(0, 1), numbers(kafka, "good"));
  }

  @Test
  void stopsReadingWhileACommitHangsAndBeatsEveryFiveSeconds() throws Exception {
    append(folder.resolve("a.log"), 0, 40_000);
    kafka.clock.add(Duration.ofMillis(System.currentTimeMillis()));
    var source = SteppedAgent.files(folder, true, meters, kafka.clock);
    AgentThread worker = new AgentThread("test");
    CompletableFuture<Void> answer = new CompletableFuture<>();
    try (var committer = new Committer(kafka, MockKafka.TOPICS, "host", true, meters, kafka.clock);
        Pump pump =
            new Pump(
                source,
                committer.start(source),
                true,
                CommitInterval.SHORTEST,
                committer,
                worker,
                kafka.clock)) {
      kafka.check = record -> answer.join();
      for (int step = 0; step < 10; step++) {
        pump.step();
      }
      double read = meters.get("tokentail.ingest.lines.read").counter().count();
      assertTrue(read > 0 && read < 30_000, "lines in two batches: " + read);
      assertFalse(pump.hasCaughtUp());

      answer.complete(null);
      for (long millis = 0; millis < 2 * Pump.HEARTBEAT_MILLIS; millis += Pump.TICK_MILLIS) {
        worker.awaitIdle(Long.MAX_VALUE);
        kafka.clock.add(Duration.ofMillis(Pump.TICK_MILLIS));
        pump.step();
      }
      worker.awaitIdle(Long.MAX_VALUE);
      assertTrue(pump.hasCaughtUp());
      assertEquals(IntStream.range(0, 40_000).boxed().toList(), numbers(kafka, "a"));
      assertEquals(3, kafka.events("heartbeat").size());
    } finally {
      answer.complete(null);
      worker.end();
    }
  }
}
