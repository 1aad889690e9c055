package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.Set;
import org.junit.jupiter.api.Test;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;

/** Live, the time at which a line is read can be far from its stamp. */
class BacklogIncidentsTest {
  private final Script script = new Script(true);

  @Test
  void aStallWithinABacklogIsCountedAsAReplayCountsIt() {
    for (int second : new int[] {0, 2, 4, 600, 602}) {
      script.stampOffset = 1000L * (second - 700);
      script.log(Script.decode(4, 2, 100));
    }
    assertEquals(1, script.value("llm_incidents_total", "stalled"));
    assertNull(script.value("llm_incident_active"));
  }

  @Test
  void batchLinesInTheWrongZoneBesideUnstampedOnesAreNoIncident() {
    script.engine = "vllm";
    for (int second = 0; second < 1200; second += 10) {
      script.at(second).stampOffset = -8 * 3_600_000;
      script.log(Script.vllm(4, 2, 100, 100));
      script.stampOffset = 0;
      script.log(new HttpRequest("POST", "/v1/completions", 200, null)).heartbeat(second, false);
    }
    assertEquals(Set.of(0.0), Set.copyOf(script.select("llm_incidents_total").values()));
    assertEquals(1, script.value("llm_decode_speed_ratio"), 0.01);
  }

  @Test
  void aSilentAgentsServersRaiseNothing() {
    script.log(Script.became(Lifecycle.State.CRASHED)).heartbeat(0, false);
    assertEquals(1, script.value("llm_incident_active"));
    assertNull(script.at(60).value("llm_incident_active"));
  }
}
