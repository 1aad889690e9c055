package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.exporter.fleet.Script.decode;
import static tokentail.exporter.fleet.Script.request;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tokentail.events.HttpRequest;
import tokentail.events.Source;

/** The budgets that all servers share. */
class BudgetTest {
  private final Script script = new Script(false, new Limits(100, 1500));

  private static Script on(Script script, int server) {
    script.source = new Source("h", "s" + server, "/s" + server + ".log", Map.of());
    return script;
  }

  private void tagEveryRequest(int servers) {
    for (int server = 0; server < servers; server++) {
      on(script, server).log(decode(3, 1, 90));
      for (int tag = 0; tag < 20; tag++) {
        script.log(request("t" + tag, false));
      }
    }
  }

  private double sum(String name) {
    return script.select(name).values().stream().mapToDouble(value -> value).sum();
  }

  @Test
  void tagsGoFirst() {
    tagEveryRequest(8);
    assertEquals(20, script.value("llm_request_ttft_seconds_count", "\"s7\"", "tag=\"other\""));
    assertEquals(160, sum("llm_request_ttft_seconds_count"));
    assertTrue(script.limits.timesExceeded(Limits.Limit.SERIES) > 0);
    assertEquals(0, script.limits.timesExceeded(Limits.Limit.HISTOGRAMS));
  }

  @Test
  void thenHistogramsAndNeverStatesLoadOrTotals() {
    tagEveryRequest(40);
    assertNull(script.value("llm_request_ttft_seconds_count", "\"s39\""));
    assertTrue(
        script.samples().keySet().stream().filter(name -> name.startsWith("llm_request_")).count()
            <= 1500);
    assertEquals(800, sum("llm_requests_total"));
    assertEquals(40, sum("llm_server_state"));
    assertEquals(120, sum("llm_running_requests"));
  }

  @Test
  void forgottenServersGiveTheirShareBack() {
    tagEveryRequest(40);
    script.at(90_000).fleet.sweep();
    on(script, 50).log(request("late", false));
    assertEquals(1, script.value("llm_request_ttft_seconds_count", "late"));
  }

  @Test
  void aRestoredStateCounts() throws IOException {
    tagEveryRequest(8);
    Script next = new Script(false, new Limits(100, 1500));
    Script.restore(next.fleet, Script.save(script.fleet));
    on(next, 50).log(request("late", false));
    assertNull(next.value("llm_request_ttft_seconds_count", "late"));
  }

  @Test
  void idsInPathsTakeOneSet() {
    for (int id = 0; id < 500; id++) {
      script.log(new HttpRequest("GET", "/v1/responses/resp_68af00112233" + id, 200, null));
    }
    assertEquals(500, script.value("llm_http_requests_total", "/v1/responses/{id}"));
    assertEquals(0, script.limits.timesExceeded(Limits.Limit.SERIES));
  }

  @Test
  void furtherWorkersShareABudgetAndEveryServerKeepsOne() {
    for (int server = 0; server < 30; server++) {
      for (int worker = 0; worker < 11; worker++) {
        on(script, server).worker = "dp" + worker;
        script.log(decode(1, 0, 30));
      }
    }
    assertEquals(11, script.select("llm_running_requests", "\"s9\"").size());
    assertEquals(2, script.select("llm_running_requests", "\"s29\"").size());
    assertEquals(1, script.value("llm_running_requests", "\"s29\"", "worker=\"other\""));
  }
}
