package tokentail.ingest.publish;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.ingest.publish.SteppedAgent.append;
import static tokentail.ingest.publish.SteppedAgent.numbers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import tokentail.events.Failure;

/** Outages, fencing and rivals. */
class SessionTest {
  private final MockKafka kafka = new MockKafka();
  @TempDir Path folder;

  @BeforeEach
  void writeLog() throws IOException {
    append(folder.resolve("a.log"), 0, 2);
  }

  private SteppedAgent start(Role role) throws InterruptedException {
    return new SteppedAgent(kafka, folder, role);
  }

  private static void assertFails(String words, Executable action) {
    String message = assertThrows(Failure.class, action).getMessage();
    assertTrue(message.contains(words), message);
  }

  private void loseTheNextAnswer() {
    kafka.afterCommit =
        () -> {
          kafka.afterCommit = () -> {};
          throw new TimeoutException("no answer");
        };
  }

  @Test
  void doesNotRepeatACommitWhoseAnswerWasLost() throws Exception {
    try (SteppedAgent agent = start(Role.FOLLOW)) {
      loseTheNextAnswer();
      agent.turn();
      assertEquals(List.of(0, 1), numbers(kafka, "a"));
      assertEquals(1, agent.meter("kafka.failures"));
    }
  }

  @Test
  void doesNotGuessWhileAnOpenTransactionHidesTheAnswer() throws Exception {
    try (SteppedAgent agent = start(Role.ONCE)) {
      loseTheNextAnswer();
      kafka.transactionOpen = true;
      assertFails("cannot reach", agent::turn);
      assertEquals(List.of(0, 1), numbers(kafka, "a"));
    }
  }

  @Test
  void followsThroughAnOutageAndNamesItOnceItLasts() throws Exception {
    try (SteppedAgent agent = start(Role.FOLLOW)) {
      kafka.refuse("", new TimeoutException("away"));
      List<Optional<String>> problems = new ArrayList<>();
      kafka.meanwhile =
          duration -> {
            problems.add(agent.committer.problem());
            if (problems.size() == 200) {
              kafka.mend();
            }
          };
      agent.turn();
      assertEquals(Optional.empty(), problems.get(0));
      assertTrue(problems.get(199).orElseThrow().startsWith("cannot reach Kafka at mock:9092"));
      assertEquals(Optional.empty(), agent.committer.problem());
      assertEquals(List.of(0, 1), numbers(kafka, "a"));
    }
  }

  @Test
  void onceGivesUpOnAnOutageAfter45Seconds() throws Exception {
    try (SteppedAgent agent = start(Role.ONCE)) {
      kafka.refuse("", new TimeoutException("away"));
      assertFails("cannot reach", agent::turn);
      assertEquals(90, agent.meter("kafka.failures"));
    }
  }

  @Test
  void goesOnAfterItsTransactionTimedOutAndSaysSoIfThatRepeats() throws Exception {
    try (SteppedAgent agent = start(Role.FOLLOW)) {
      kafka.refuse("", new ProducerFencedException("timed out"));
      kafka.meanwhile = duration -> agent.committer.problem().ifPresent(problem -> kafka.mend());
      agent.turn();
      assertEquals(2, agent.meter("kafka.failures"));
      assertEquals(List.of(0, 1), numbers(kafka, "a"));
    }
  }

  @Test
  void stopsForASuccessorWithoutFencingIt() throws Exception {
    try (SteppedAgent first = start(Role.FOLLOW);
        SteppedAgent second = start(Role.FOLLOW)) {
      assertFails("fenced: another ingest", first::turn);
      second.turn();
      assertEquals(0, second.meter("kafka.failures"));
      assertEquals(List.of(0, 1), numbers(kafka, "a"));
    }
  }

  @Test
  void onceLeavesARunningAgentItsLogs() throws Exception {
    try (SteppedAgent following = start(Role.FOLLOW)) {
      kafka.meanwhile = duration -> following.turn();
      try (SteppedAgent once = start(Role.ONCE)) {
        assertEquals(Set.of(folder.toRealPath().resolve("a.log").toString()), once.taken);
      }
    }
  }

  @Test
  void onceTakesOverFromASilentAgent() throws Exception {
    try (SteppedAgent silent = start(Role.FOLLOW);
        SteppedAgent once = start(Role.ONCE)) {
      once.turn();
      assertFails("fenced: another ingest", silent::turn);
      assertEquals(List.of(0, 1), numbers(kafka, "a"));
    }
  }
}
