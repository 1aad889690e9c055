package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.events.Lifecycle.State.STARTING;
import static tokentail.exporter.fleet.Script.became;
import static tokentail.exporter.fleet.Script.benchmark;
import static tokentail.exporter.fleet.Script.decode;
import static tokentail.exporter.fleet.Script.request;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tokentail.events.HttpRequest;
import tokentail.events.Preemption;
import tokentail.events.Source;

class LabelsTest {
  private static final String PREEMPTIONS = "llm_preemptions_total";

  private final Script script = new Script(false);

  @Test
  void anUnknownModelThatBecomesKnownKeepsItsCounts() {
    script.engine = null;
    script.log(new Preemption(1));
    script.engine = "vllm";
    script.model = "m";
    script.log(new Preemption(1));
    script.model = null;
    script.log(new Preemption(1));

    assertEquals(
        Map.of(PREEMPTIONS + "{host=\"h\",server=\"s\",engine=\"vllm\",model=\"m\"}", 3.0),
        script.select(PREEMPTIONS));
  }

  @Test
  void aSourcesLabelCalledKindMakesWayOnEverySeries() {
    script.source = new Source("h", "s", "/s.log", Map.of("kind", "gpu"));
    script.engine = "sglang_router";
    script.log(new Preemption(1));

    assertFalse(script.select("llm_notices_total", "source_kind=\"gpu\"").isEmpty());
    script
        .samples()
        .keySet()
        .forEach(series -> assertFalse(series.matches(".*[{,]kind=.*,kind=.*"), series));
  }

  @Test
  void aServerHoldsSeveralModelsUntilItStartsWithAnother() {
    for (String model : List.of("a", "b", "a")) {
      script.model = model;
      script.log(new Preemption(1));
    }
    assertEquals(2, script.value(PREEMPTIONS, "model=\"a\""));
    assertEquals(1, script.value(PREEMPTIONS, "model=\"b\""));

    script.model = "c";
    script.log(became(STARTING));
    assertTrue(
        script.samples().keySet().stream().allMatch(series -> series.contains("model=\"c\"")));
    assertEquals(0, script.value(PREEMPTIONS));
  }

  @Test
  void aStartUnderAnotherEngineLeavesNothingOfTheOld() {
    script.model = "m";
    script.log(decode(1, 1, 1));
    script.engine = "vllm";
    script.log(became(STARTING));

    assertEquals(Map.of(), script.select("llm_server_state", "sglang"));
  }

  @Test
  void sourceLabelsCannotTakeOurNamesOrBreakThePage() {
    Map<String, String> labels =
        Map.of(
            "host",
            "x",
            "le",
            "1",
            "__name__",
            "n",
            "gpuType",
            "a\"\\\n\0\ud800",
            "9 é",
            "v",
            "no",
            "");
    script.source = new Source("h", "s", "/s.log", labels);

    assertEquals(
        Set.of(
            PREEMPTIONS
                + "{host=\"h\",server=\"s\",source_9__=\"v\",source___name__=\"n\",gpu_type=\"a\\\"\\\\\ufffd\ufffd\ufffd\","
                + "source_host=\"x\",source_le=\"1\",engine=\"sglang\"}"),
        script.log(new Preemption(1)).select(PREEMPTIONS).keySet());
  }

  @Test
  void namesakesWithOtherLabelsAreOtherServersUnlessTheFileIsTheSame() {
    for (String[] fileAndJob : new String[][] {{"/a", "1"}, {"/b", "2"}, {"/b", "3"}}) {
      script.source = new Source("h", "s", fileAndJob[0], Map.of("job", fileAndJob[1]));
      script.log(new Preemption(1));
    }

    assertEquals(
        List.of("1", "3"),
        script.fleet.view().servers().stream().map(server -> server.labels().get("job")).toList());
  }

  @Test
  void longNamesAreCutAndStayApart() {
    for (String end : List.of("a", "b")) {
      script.source = new Source("h", "😀".repeat(300) + end, "/" + end, Map.of());
      script.log(new Preemption(1));
    }

    assertEquals(2, script.select(PREEMPTIONS).size());
    assertEquals(
        200, script.fleet.view().servers().get(0).labels().get("server").codePoints().count());
    assertEquals(2, script.limits.timesExceeded(Limits.Limit.LABEL_LENGTH));
  }

  @Test
  void aFloodOfLabelSetsCountsUnderOther() {
    for (int i = 0; i < 1000; i++) {
      script.worker = "dp" + i;
      script.log(
          new HttpRequest("GET", "/p" + i, 404, null),
          request("t" + i, false),
          benchmark("t" + i, 1),
          decode(1, 0, 1));
    }

    assertEquals(101, script.select("llm_http_requests_total").size());
    assertEquals(101, script.select("llm_running_requests").size());
    assertEquals(900, script.value("llm_http_requests_total", "path=\"other\""));
    assertEquals(900, script.value("llm_requests_total", "tag=\"other\"", "\"ok\""));
    assertEquals(900, script.value("llm_benchmark_runs_total", "tag=\"other\""));
    assertEquals(4 * 900, script.limits.timesExceeded(Limits.Limit.LABEL_SETS));
  }

  @Test
  void aFloodOfModelsCountsUnderOther() {
    for (int i = 0; i < 1000; i++) {
      script.model = "m" + i;
      script.log(new Preemption(1));
    }

    assertEquals(101, script.select(PREEMPTIONS).size());
    assertEquals(900, script.value(PREEMPTIONS, "model=\"other\""));
  }

  @Test
  void serversPastTheLimitAreCountedUntilThereIsRoom() {
    for (String name : List.of("a", "b", "c", "d", "a")) {
      script.source = new Source("h", name, "/" + name, Map.of());
      script.log(new Preemption(1));
    }
    assertEquals(List.of(2.0, 1.0, 1.0), List.copyOf(script.select(PREEMPTIONS).values()));
    assertEquals(1, script.limits.timesExceeded(Limits.Limit.SERVERS));

    script.at(90_000).fleet.sweep();
    script.source = new Source("h", "d", "/d", Map.of());
    assertEquals(1, script.log(new Preemption(1)).value(PREEMPTIONS));
  }
}
