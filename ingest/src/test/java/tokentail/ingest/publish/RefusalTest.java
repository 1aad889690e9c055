package tokentail.ingest.publish;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.ingest.publish.SteppedAgent.append;
import static tokentail.ingest.publish.SteppedAgent.numbers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownServerException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tokentail.events.Failure;

/** Errors that no amount of retrying cures. */
class RefusalTest {
  private static final String BAD_EVENT = "\"server\":\"bad\",\"file\"";
  private static final String BAD_POSITION = "\"server\":\"bad\",\"generations\"";

  private final MockKafka kafka = new MockKafka();
  @TempDir Path folder;
  private Path bad;
  private Path good;

  @BeforeEach
  void writeLogs() throws IOException {
    bad = folder.toRealPath().resolve("bad.log");
    good = folder.resolve("good.log");
    append(bad, 0, 2);
    append(good, 0, 2);
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  private String lastHeartbeat(String field) {
    var heartbeats = kafka.events("heartbeat");
    return heartbeats.get(heartbeats.size() - 1).get(field).asText();
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        Arguments.of(BAD_EVENT, new RecordTooLargeException("x"), "too large"),
        Arguments.of(BAD_POSITION, new RecordTooLargeException("x"), "too large"),
        Arguments.of(BAD_EVENT, new RecordBatchTooLargeException("x"), "too large"),
        Arguments.of(BAD_EVENT, new InvalidRecordException("no schema"), "invalid (no schema)"),
        Arguments.of(BAD_EVENT, new InvalidTimestampException("x"), "time stamp"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void blocksOneLogUntilKafkaTakesIt(String record, RuntimeException error, String words)
      throws Exception {
    try (SteppedAgent agent = new SteppedAgent(kafka, folder, Role.FOLLOW)) {
      agent.turn();
      String readThrough = lastHeartbeat("read_through");
      kafka.refuse(record, error);
      for (int n = 2; n < 30; n++) {
        append(bad, n, n + 1);
        append(good, n, n + 1);
        agent.turn();
      }
      assertEquals(upTo(30), numbers(kafka, "good"));
      assertEquals(upTo(2), numbers(kafka, "bad"));
      String problem = agent.committer.problem().orElseThrow();
      assertTrue(problem.startsWith(bad + " is blocked") && problem.contains(words), problem);
      assertEquals(1, agent.meter("blocked.logs"));
      assertEquals(3, agent.meter("kafka.refusals"));
      assertFalse(kafka.hasUnfinishedTransaction());
      assertEquals(readThrough, lastHeartbeat("read_through"));
      var beats = kafka.events("heartbeat");
      var behind = beats.get(beats.size() - 1).get("behind");
      assertEquals(1, behind.size());
      assertEquals(Instant.parse(readThrough), Instant.parse(behind.get("server=bad").asText()));
      assertEquals(lastHeartbeat("time"), lastHeartbeat("others_read_through"));
      assertTrue(Long.parseLong(lastHeartbeat("lag_bytes")) > 0);

      kafka.mend();
      kafka.clock.add(Committer.OFFER_AGAIN);
      append(bad, 30, 31);
      agent.turn();
      assertEquals(upTo(31), numbers(kafka, "bad"));
      assertEquals(Optional.empty(), agent.committer.problem());
      assertEquals(0, agent.meter("blocked.logs"));
      assertTrue(lastHeartbeat("read_through").compareTo(readThrough) > 0);
      assertEquals(61 + kafka.events("heartbeat").size(), agent.meter("events"));
    }
    assertRestartLeaves(31, 30);
  }

  @Test
  void keepsTheRotatedFilesOfABlockedLogWithIt() throws Exception {
    Files.move(bad, folder.resolve("bad.log.1"));
    append(bad, 2, 4);
    kafka.refuse(BAD_POSITION, new RecordTooLargeException("x"));
    try (SteppedAgent agent = new SteppedAgent(kafka, folder, Role.FOLLOW)) {
      agent.turn();
      assertEquals(List.of(), numbers(kafka, "bad"));
    }
    assertRestartLeaves(4, 2);
  }

  @Test
  void leavesToTheNextStartWhatCannotWaitInMemory() throws Exception {
    kafka.refuse("\"used_tokens\":7,", new RecordTooLargeException("x"));
    append(bad, 2, 20_000);
    try (SteppedAgent agent = new SteppedAgent(kafka, folder, Role.FOLLOW)) {
      agent.turn();
      kafka.mend();
      kafka.clock.add(Committer.OFFER_AGAIN);
      append(bad, 20_000, 20_001);
      append(good, 2, 3);
      agent.turn();
      assertEquals(List.of(), numbers(kafka, "bad"));
      assertEquals(upTo(3), numbers(kafka, "good"));
      assertTrue(agent.committer.problem().orElseThrow().contains("restarted"));
      assertEquals("1", lastHeartbeat("gaps"));
    }
    assertRestartLeaves(20_001, 3);
  }

  static Stream<Arguments> faultsOfATopic() {
    return Stream.of(
        Arguments.of(new RecordTooLargeException("x"), "too large"),
        Arguments.of(new InvalidTopicException("x"), "refused the topic"),
        Arguments.of(new TopicAuthorizationException("x"), "not authorized"),
        Arguments.of(new UnknownServerException("never seen before"), "never seen before"));
  }

  @ParameterizedTest
  @MethodSource("faultsOfATopic")
  void namesAndWaitsOutATopicThatTakesNothing(RuntimeException error, String words)
      throws Exception {
    try (SteppedAgent agent = new SteppedAgent(kafka, folder, Role.FOLLOW)) {
      kafka.refuse("\"type\"", error);
      List<String> problems = new ArrayList<>();
      kafka.meanwhile =
          duration -> {
            if (agent.meter("kafka.failing") == 1) {
              problems.add(agent.committer.problem().orElseThrow());
              kafka.mend();
            }
          };
      agent.turn();
      assertTrue(problems.get(0).contains(words), problems::toString);
      kafka.clock.add(Committer.OFFER_AGAIN);
      agent.turn();
      assertEquals(Optional.empty(), agent.committer.problem());
      assertEquals(upTo(2), numbers(kafka, "bad"));
    }
    assertRestartLeaves(2, 2);
  }

  @Test
  void doesNotStartIfItsClaimIsRefused() {
    kafka.refuse("owner", new RecordTooLargeException("x"));
    Failure failure =
        assertThrows(Failure.class, () -> new SteppedAgent(kafka, folder, Role.FOLLOW));
    assertTrue(failure.getMessage().contains("max.message.bytes"), failure::getMessage);
  }

  private void assertRestartLeaves(int badLines, int goodLines) throws Exception {
    kafka.mend();
    try (SteppedAgent next = new SteppedAgent(kafka, folder, Role.FOLLOW)) {
      next.turn();
    }
    assertEquals(upTo(badLines), numbers(kafka, "bad"));
    assertEquals(upTo(goodLines), numbers(kafka, "good"));
  }
}
