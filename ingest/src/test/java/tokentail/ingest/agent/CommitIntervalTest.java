package tokentail.ingest.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.ingest.publish.Committer;
import tokentail.ingest.publish.MockKafka;
import tokentail.ingest.publish.SteppedAgent;

/** Drives a pump tick by tick, on a clock that moves only when told. */
class CommitIntervalTest {
  private final MockKafka kafka = new MockKafka();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final AgentThread worker = new AgentThread("test");
  private final AtomicInteger commits = new AtomicInteger();
  @TempDir Path folder;
  private Path log;
  private Committer committer;
  private Pump pump;

  private void start(long intervalMillis) throws Exception {
    log = folder.resolve("a.log");
    SteppedAgent.append(log, 0, 1);
    kafka.clock.add(Duration.ofMillis(System.currentTimeMillis()));
    var source = SteppedAgent.files(folder, true, meters, kafka.clock);
    committer = new Committer(kafka, MockKafka.TOPICS, "host", true, meters, kafka.clock);
    var interval = new CommitInterval(Duration.ofMillis(intervalMillis));
    pump =
        new Pump(source, committer.start(source), true, interval, committer, worker, kafka.clock);
    tick();
    assertTrue(pump.hasCaughtUp());
    kafka.check =
        record -> {
          if (new String(record.key(), UTF_8).startsWith("host\tprogress")) {
            commits.incrementAndGet();
          }
        };
  }

  private void tick() throws InterruptedException {
    kafka.clock.add(Duration.ofMillis(Pump.TICK_MILLIS));
    pump.step();
    worker.awaitIdle(Long.MAX_VALUE);
  }

  @AfterEach
  void stop() throws InterruptedException {
    worker.end();
    pump.close();
    committer.close();
  }

  @ParameterizedTest
  @CsvSource({"200, 75, 3", "1000, 15, 3", "3000, 5, 5", "5000, 3, 3"})
  void commitsATrickleOnceAnIntervalWithTheHeartbeatsOnBoard(
      long intervalMillis, int wanted, int heartbeats) throws Exception {
    start(intervalMillis);
    for (int line = 1; line <= 75; line++) {
      SteppedAgent.append(log, line, line + 1);
      tick();
    }
    assertEquals(wanted, commits.get());
    assertEquals(1 + heartbeats, kafka.events("heartbeat").size());
    assertEquals(IntStream.rangeClosed(0, 75).boxed().toList(), SteppedAgent.numbers(kafka, "a"));
  }

  @Test
  void aFullBatchDoesNotWaitAndStoppingCommitsTheRest() throws Exception {
    start(5000);
    SteppedAgent.append(log, 1, 30_000);
    for (int tick = 0; tick < 10; tick++) {
      tick();
    }
    int committed = SteppedAgent.numbers(kafka, "a").size();
    assertTrue(committed > 1 && committed < 30_000, "committed: " + committed);

    pump.finish();
    worker.awaitIdle(Long.MAX_VALUE);
    assertEquals(IntStream.range(0, 30_000).boxed().toList(), SteppedAgent.numbers(kafka, "a"));
  }

  @Test
  void aCrashDoesNotWait() throws Exception {
    start(5000);
    SteppedAgent.append(log, 1, 2);
    tick();
    assertEquals(0, commits.get());
    Files.writeString(
        log,
        "[2026-03-02 10:00:00] Scheduler hit an exception: Traceback\ntorch.OutOfMemoryError: CUDA out of memory.\n",
        StandardOpenOption.APPEND);
    tick();
    assertEquals(1, kafka.events("lifecycle").size());
  }
}
