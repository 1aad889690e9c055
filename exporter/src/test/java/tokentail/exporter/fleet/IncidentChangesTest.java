package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tokentail.exporter.detect.IncidentChange.ABANDONED;
import static tokentail.exporter.detect.IncidentChange.ENDED;
import static tokentail.exporter.detect.IncidentChange.OPENED;
import static tokentail.exporter.detect.IncidentChange.WITHDRAWN;
import static tokentail.exporter.fleet.Script.became;
import static tokentail.exporter.fleet.Script.decode;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Source;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentChange;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.labels.Labels;

/** What a fleet tells its listeners. */
class IncidentChangesTest {
  private final List<IncidentChange> changes = new ArrayList<>();
  private final Set<String> ids = new HashSet<>();
  private final List<ServerState> states = new ArrayList<>();

  private Script listenedTo(boolean live) {
    Script script = new Script(live);
    script.model = "a";
    script.fleet.listen(
        source ->
            new ServerListener() {
              @Override
              public void incident(IncidentChange change, String model, Incident incident) {
                changes.add(change);
                ids.add(incident.idOn(source));
              }

              @Override
              public void stateChanged(long timeMillis, Labels labels, ServerState state) {
                states.add(state);
              }
            });
    return script;
  }

  private Script crashed(boolean live) {
    return listenedTo(live).log(decode(4, 0, 100)).at(1).log(became(Lifecycle.State.CRASHED));
  }

  @Test
  void anIncidentHasOneIdLiveAndInAReplay() {
    crashed(true).at(9).log(became(Lifecycle.State.STARTING));
    crashed(false).at(9).log(became(Lifecycle.State.STARTING));

    assertEquals(List.of(OPENED, ENDED, OPENED, ENDED), changes);
    assertEquals(1, ids.size());
  }

  @Test
  void twinsOnTwoHostsHaveTwoIds() {
    Script script = crashed(true);
    script.source = new Source("other", "s", "/s.log", Map.of());
    script.log(became(Lifecycle.State.CRASHED));

    assertEquals(2, ids.size());
  }

  @Test
  void itEndsWhenAnotherModelStarts() {
    Script script = crashed(true);
    script.model = "b";
    script.at(9).log(became(Lifecycle.State.STARTING));

    assertEquals(List.of(OPENED, ENDED), changes);
  }

  @Test
  void itIsAbandonedWhenItsServerIsForgotten() {
    crashed(true).at(25 * 3600).fleet.sweep();

    assertEquals(List.of(OPENED, ABANDONED), changes);
  }

  @Test
  void itIsAbandonedWhenItsHostMovesToAnotherPartition() {
    crashed(true).heartbeat(1, false).at(100).fleet.dropMovedHosts(host -> true);

    assertEquals(List.of(OPENED, ABANDONED), changes);
  }

  @Test
  void aFalseCrashIsWithdrawn() {
    crashed(true).at(20).log(new Notice(Notice.Kind.FALSE_CRASH));

    assertEquals(List.of(OPENED, WITHDRAWN), changes);
  }

  @Test
  void aRestoredIncidentEndsUnderItsId() throws IOException {
    byte[] saved = Script.save(crashed(true).fleet);
    Script next = listenedTo(true);
    Script.restore(next.fleet, saved);
    next.at(9).log(became(Lifecycle.State.STARTING));

    assertEquals(List.of(OPENED, ENDED), changes);
    assertEquals(1, ids.size());
  }

  @Test
  void aStateIsToldOnlyWhenItChanges() {
    Script script = listenedTo(false);
    for (int second = 0; second < 200; second++) {
      if (second < 100) {
        script.at(second).log(decode(4, 0, 100));
      }
      script.at(second).fleet.review();
    }

    assertEquals(List.of(ServerState.SERVING, ServerState.IDLE), states);
  }
}
