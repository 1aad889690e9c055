package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.events.Lifecycle.State.CRASHED;
import static tokentail.events.Lifecycle.State.READY;
import static tokentail.events.Lifecycle.State.STARTING;
import static tokentail.events.Lifecycle.State.STOPPED;
import static tokentail.exporter.detect.IncidentKind.SLOW_ROLLOUT;
import static tokentail.exporter.fleet.Script.became;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.fleet.Simulation.Machine;
import tokentail.exporter.prometheus.Metric;

/** Pods that come and go. */
@ParameterizedClass
@EnumSource(Simulation.Mode.class)
class RolloutTest {
  @Parameter Simulation.Mode mode;

  private static Machine start(Simulation fleet, String name, String version) {
    Machine pod = fleet.add(name);
    pod.engine = "vllm";
    pod.log(new Lifecycle(STARTING, null, null, version, Map.of()), became(READY));
    return pod;
  }

  private static void stop(Machine pod) {
    pod.log(became(STOPPED));
    pod.silent = true;
  }

  private List<Machine> rollOut(
      Simulation fleet, String version, double minutesApart, Consumer<Machine> change) {
    List<Machine> old =
        IntStream.range(0, 8)
            .mapToObj(i -> start(fleet, "llm/chat-old-" + i + "/vllm", "0.11.0"))
            .toList();
    fleet.run(10);
    List<Machine> fresh = new ArrayList<>();
    for (Machine pod : old) {
      stop(pod);
      fresh.add(start(fleet, pod.name.replace("old", "new"), version));
      change.accept(fresh.get(fresh.size() - 1));
      fleet.run(minutesApart);
    }
    fleet.run(6);
    return fresh;
  }

  @ParameterizedTest
  @CsvSource({"0.12.0, 0.5", "0.12.0, 6", "0.11.0, 6", "0.12.0, 45"})
  void everyPodOfASlowVersionIsMarkedAtAnyPace(String version, double minutesApart) {
    Simulation fleet = new Simulation(mode);
    for (Machine pod : rollOut(fleet, version, minutesApart, pod -> pod.slowdown = 2)) {
      assertEquals(List.of(SLOW_ROLLOUT), fleet.open(pod), pod.name);
      assertEquals(Map.of("slow_rollout", 1L), fleet.counts(pod), pod.name);
    }
  }

  @Test
  void requestsThatPileUpOnTheSlowPodsAreNoExcuse() {
    Simulation fleet = new Simulation(mode);
    Consumer<Machine> sameTotal =
        pod -> {
          double total = pod.speed() * pod.running;
          pod.running *= 2.5;
          pod.slowdown = pod.speed() * pod.running / total;
        };
    rollOut(fleet, "0.12.0", 6, sameTotal)
        .forEach(pod -> assertEquals(List.of(SLOW_ROLLOUT), fleet.open(pod), pod.name));
  }

  @Test
  void aVersionThatIsAsFastRaisesNothing() {
    Simulation fleet = new Simulation(mode);
    rollOut(fleet, "0.12.0", 6, pod -> pod.running = 60)
        .forEach(pod -> assertEquals(Map.of(), fleet.counts(pod), pod.name));
  }

  @Test
  void podsOfAnotherNamespaceAreNoPeers() {
    Simulation fleet = new Simulation(mode);
    IntStream.range(0, 3).forEach(i -> start(fleet, "prod/chat-" + i + "/vllm", "1"));
    Machine staging = start(fleet, "staging/chat-0/vllm", "1");
    Machine peer = start(fleet, "prod/chat-3/vllm", "1");
    staging.slowdown = 2;
    peer.slowdown = 2;
    assertEquals(Map.of(), fleet.run(15).counts(staging));
    assertEquals(Map.of("slower_than_peers", 1L), fleet.counts(peer));
  }

  @Test
  void aPodWhoseStartIsGoneTakesTheModelOfItsOwnersOtherPods() {
    Simulation fleet = new Simulation(mode);
    start(fleet, "llm/chat-6d4cf56db6-x7k2p/vllm", "0.11.0");
    Machine sibling = fleet.add("llm/chat-7b9fc8d5c4-q8w5z/vllm");
    Machine stranger = fleet.add("llm/code-7b9fc8d5c4-q8w5z/vllm");
    sibling.model = null;
    stranger.model = null;
    fleet.run(1).view(sibling);

    assertEquals("m", fleet.view(sibling).labels().get("model"));
    assertNull(fleet.view(stranger).labels().get("model"));
    assertTrue(
        fleet.samples(Metric.SERVER_INFO).keySet().stream()
            .anyMatch(
                labels ->
                    Stream.of(
                            "namespace=\"llm\"",
                            "pod=\"chat-6d4cf56db6-x7k2p\"",
                            "container=\"vllm\"",
                            "owner=\"chat\"",
                            "version=\"0.11.0\"")
                        .allMatch(labels::contains)));
  }

  @Test
  void aDeletedPodEndsItsIncidents() {
    Simulation fleet = new Simulation(mode);
    Machine deleted = start(fleet, "llm/chat-0/vllm", "1");
    Machine kept = start(fleet, "llm/chat-1/vllm", "1");
    Machine shipped = fleet.add("llm/chat-2/vllm");
    shipped.shipped = true;
    fleet.run(1);
    for (Machine pod : List.of(deleted, kept, shipped)) {
      pod.log(became(CRASHED));
      pod.silent = true;
    }
    fleet.run(1);
    deleted.log(new Notice(Notice.Kind.LOG_DELETED));

    assertEquals(List.of(), fleet.open(deleted));
    assertNull(fleet.view(deleted).verdicts().recentCrash());
    assertEquals(ServerState.STOPPED, fleet.view(deleted).state());
    assertEquals(2, fleet.run(10).samples(Metric.INCIDENT_INFO).size());
    assertEquals(1, fleet.run(10).samples(Metric.INCIDENT_INFO).size());
    assertEquals(List.of(IncidentKind.CRASHED), fleet.open(kept));
  }
}
