package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.ingest.parse.stored.StoredState;

/** Stored state with names that this release does not know, as after a rollback. */
class UnknownStateTest {
  private static Reading resume(String state, String text) throws IOException {
    Checkpoint checkpoint = new Checkpoint(0, Reading.JSON.readTree(state), List.of());
    return Reading.from(checkpoint, text.getBytes(UTF_8)).end();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"state\": \"DRAINING\"",
        "\"request_ids\": {\"logs\": [\"FINISH\", \"TRACE\"]}",
        "\"request_ids\": {\"seen\": [7, \"TRACE\"]}",
        "\"lowest_tp\": {\"dp1\": 4}",
        "\"blocks\": {\"unix\": {}}",
        "\"ports\": {\"unix\": \"lark\"}"
      })
  void warnsOnceAndKeepsTheRestOfAServer(String unknown) throws IOException {
    String state = "{\"file\": 1, \"servers\": [{\"model\": \"owl\", " + unknown + "}]}";
    Reading log = resume(state, ServersTest.decode(1));
    assertEquals(List.of("owl"), log.field("model"));
    assertEquals(List.of(StoredState.UNREADABLE), log.advice);
    assertEquals(1, log.restart().advice.size());
  }

  @ParameterizedTest
  @ValueSource(strings = {"DROP_QUOTED", "OBJECT"})
  void anUnknownModeCostsTheRestOfOneLine(String mode) throws IOException {
    Reading log =
        resume(
            "{\"file\": 1, \"mode\": \"" + mode + "\"}",
            ServersTest.decode(1) + ServersTest.decode(2));
    assertEquals(List.of("2"), log.field("running_requests"));
    assertEquals(List.of(StoredState.UNREADABLE), log.advice);
  }

  @Test
  void readsTheKeysThatItKnowsOfALaterVersion() throws IOException {
    Reading log =
        resume(
            "{\"v\": 99, \"file\": 1, \"new\": [], \"servers\": [{\"model\": \"owl\"}]}",
            ServersTest.decode(1));
    assertEquals(List.of("owl"), log.field("model"));
    assertEquals(List.of(StoredState.UNREADABLE), log.advice);
  }
}
