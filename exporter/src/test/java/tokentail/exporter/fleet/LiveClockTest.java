package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static tokentail.exporter.fleet.Script.benchmark;
import static tokentail.exporter.fleet.Script.decode;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.Behind;
import tokentail.events.Heartbeat;
import tokentail.events.Origin;
import tokentail.events.Preemption;
import tokentail.events.Source;
import tokentail.exporter.detect.ServerState;

class LiveClockTest {
  private final Script script = new Script(true);

  @Test
  void quietIsHowFarTheAgentHasReadWhateverTheStampsSay() {
    script.stampOffset = -7 * 3_600_000L;
    script.log(decode(8, 3, 100));

    assertEquals(ServerState.SERVING, script.at(600).heartbeat(5, false).state());
    assertEquals(ServerState.STALLED, script.heartbeat(31, false).state());
  }

  @Test
  void aRestartedAgentThatHasReadNothingYetWakesNoServer() {
    script.log(decode(8, 0, 100)).at(100).heartbeat(100, false);

    assertEquals(ServerState.IDLE, script.at(110).heartbeat(0, false).state());
  }

  @Test
  void aSilentAgentLeavesItsServersUnknown() {
    script.log(decode(8, 3, 100), new Preemption(2)).heartbeat(0, false);
    assertEquals(1, script.at(45).value("tokentail_agent_up"));
    assertEquals(7, script.value("tokentail_agent_lag_bytes"));
    assertEquals(9, script.value("tokentail_agent_lost_bytes_total"));

    assertEquals(0, script.at(46).value("tokentail_agent_up"));
    assertEquals(ServerState.UNKNOWN, script.state());
    assertNull(script.value("llm_running_requests"));
    assertEquals(2, script.value("llm_preemptions_total"));
    assertEquals(Map.of(), script.at(90_000).samples());
  }

  @Test
  void aCleanStopRemovesTheAgentUntilItIsBack() {
    script.log(decode(8, 0, 100)).heartbeat(0, true);
    assertNull(script.value("tokentail_agent_up"));
    assertEquals(ServerState.UNKNOWN, script.state());

    assertEquals(ServerState.SERVING, script.at(5).heartbeat(5, false).state());
  }

  @Test
  void resultsNeedNoAgentAndHaveNoState() {
    script.origin = Origin.RESULT;
    script.log(benchmark("a", 60)).at(3600);

    assertEquals(1, script.value("llm_benchmark_runs_total"));
    assertEquals(Map.of(), script.select("llm_server_state"));
    assertEquals(Map.of(), script.select("tokentail_agent_up"));
  }

  private void readThrough(long others, String selector, long seconds) {
    long millis = Script.START + 1000 * seconds;
    Behind behind = new Behind(Script.START + 1000 * others, Map.of(selector, millis));
    script.fleet.apply(
        new Heartbeat("h", script.now, millis, 0, 0, 0, false, behind, List.of(), Map.of(), false));
  }

  private List<ServerState> states() {
    return script.fleet.view().servers().stream().map(ServerView::state).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"server=late", "file=/late.log", "node=gpu7"})
  void aServerThatIsBehindStopsOnlyItsOwnClock(String selector) throws IOException {
    script.log(decode(8, 3, 100));
    script.source = new Source("h", "late", "/late.log", Map.of("node", "gpu7"));
    script.log(decode(8, 3, 100)).heartbeat(0, false).at(100);
    readThrough(100, selector, 1);
    assertEquals(List.of(ServerState.STALLED, ServerState.SERVING), states());
    Script.restore(script.fleet, Script.save(script.fleet));
    // A restarted agent repeats the host's read-through, and names nobody.
    script.at(110).heartbeat(1, false);
    assertEquals(List.of(ServerState.STALLED, ServerState.SERVING), states());
    script.at(120).heartbeat(120, false);
    assertEquals(List.of(ServerState.STALLED, ServerState.STALLED), states());
  }

  @Test
  void aStepOfTheExportersClockSilencesNobody() {
    script.log(decode(8, 3, 100)).heartbeat(0, false).at(7 * 86_400);
    script.fleet.ownClockStepped(7 * 86_400_000L);
    assertEquals(ServerState.SERVING, script.state());
    assertEquals(ServerState.UNKNOWN, script.at(7 * 86_400 + 46).state());
  }

  @Test
  void downtimeCanBeExcused() {
    script.log(new Preemption(2)).at(7 * 86_400);
    script.fleet.postponeForgetting(7 * 86_400_000L);

    assertEquals(2, script.heartbeat(7 * 86_400, false).value("llm_preemptions_total"));
  }

  @Test
  void aReplayHasNoAgents() {
    assertEquals(Map.of(), new Script(false).heartbeat(0, false).samples());
  }
}
