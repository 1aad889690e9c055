package tokentail.cli.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.Tokentail;
import tokentail.cli.demo.DemoFleet;

@Tag("slow")
class DemoTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;

  @Test
  void showsItsFleetAndLeavesNothingBehind() throws Exception {
    Map<String, String> environment = Map.of("XDG_STATE_HOME", folder.toString());
    List<String> options = List.of("-Djava.io.tmpdir=" + folder);
    try (Tokentail demo = Tokentail.start(options, environment, "demo", "--listen=127.0.0.1:0")) {
      Await.until(
          "every server, benchmark and request file",
          () -> JSON.readTree(demo.get("/status.json").body()),
          status ->
              status.at("/servers/total").asInt() == 10
                  && status.at("/like_runs/rows").valueStream().anyMatch(block -> block.has("tool"))
                  && status
                      .at("/like_runs/rows")
                      .valueStream()
                      .anyMatch(block -> !block.has("tool")));
      demo.stop().succeeded();
    }
    try (Stream<Path> left = Files.list(folder)) {
      assertEquals(List.of(), left.filter(Files::isDirectory).toList());
    }
  }

  @Test
  void logsEveryIncidentInItsFirstEightySeconds() throws Exception {
    ZonedDateTime start = ZonedDateTime.now(ZoneOffset.UTC).minusMinutes(2);
    new DemoFleet(folder, start).advanceTo(start.plusSeconds(80).toInstant());
    String parsed = Tokentail.inProcess("parse", folder, "--timezone=UTC").succeeded().out();
    List<JsonNode> events = JSON.readerFor(JsonNode.class).<JsonNode>readValues(parsed).readAll();

    assertEquals(
        Set.of(
            "decode_batch",
            "prefill_batch",
            "request",
            "http_request",
            "preemption",
            "lifecycle",
            "benchmark"),
        events.stream().map(event -> event.get("type").asText()).collect(Collectors.toSet()));

    List<JsonNode> drain = of(events, "batch-1", "decode_batch");
    assertTrue(throughput(last(drain)) < 0.1 * throughput(drain.get(1)));
    assertEquals(0, last(drain).get("queued_requests").asInt());

    List<JsonNode> slowdown = of(events, "chat-2", "decode_batch");
    assertTrue(speed(last(slowdown)) < 0.5 * speed(slowdown.get(1)));

    List<JsonNode> stall = of(events, "code-2", "decode_batch");
    assertTrue(last(stall).get("running_requests").asInt() > 0);
    assertTrue(stall.size() < of(events, "code-1", "decode_batch").size() / 2);

    assertEquals("oom", last(of(events, "search-2", "lifecycle")).path("reason").asText());
    assertTrue(last(of(events, "chat-1", "request")).get("ttft_seconds").asDouble() > 0);
  }

  private static List<JsonNode> of(List<JsonNode> events, String server, String type) {
    return events.stream()
        .filter(event -> event.get("server").asText().equals(server))
        .filter(event -> event.get("type").asText().equals(type))
        .toList();
  }

  private static JsonNode last(List<JsonNode> events) {
    return events.get(events.size() - 1);
  }

  private static double throughput(JsonNode batch) {
    return batch.get("generation_tps").asDouble();
  }

  private static double speed(JsonNode batch) {
    return throughput(batch) / batch.get("running_requests").asDouble();
  }
}
