package tokentail.exporter.http;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.events.Behind;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.Field;
import tokentail.events.FieldMap;
import tokentail.events.Heartbeat;
import tokentail.events.HttpRequest;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.events.Source;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.detect.Peers;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.fleet.Fleet;
import tokentail.exporter.fleet.FleetClock;
import tokentail.exporter.fleet.Limits;

/** The live page's figures are those of the present. */
class StatusReportTest {
  private static final long START = 1_772_409_600_000L;

  private long now = START;
  private final ExportSettings settings =
      new ExportSettings(
          Duration.ofSeconds(30),
          Duration.ofHours(24),
          100,
          ExportSettings.DEFAULT_MAX_SERIES,
          Objectives.NONE);
  private final Fleet fleet =
      new Fleet(settings, FleetClock.live(() -> now), new Limits(settings), new Peers());
  private String engine = "sglang";
  private String model;

  private void log(String server, long stampMillis, Body body) {
    fleet.apply(
        new Observation(
            new Source("h", server, "/" + server, Map.of()),
            0,
            Origin.LOG,
            false,
            now,
            stampMillis,
            false,
            engine,
            model,
            null,
            body,
            false));
  }

  private static DecodeBatch decode(long queued, double tps) {
    return new DecodeBatch(8L, queued, 900L, 0.1, tps, null, null, null, null, null, Map.of());
  }

  private JsonNode page() {
    fleet.apply(
        new Heartbeat("h", now, now, 0, 0, 0, false, Behind.NONE, List.of(), Map.of(), false));
    return new StatusReport(Query.of(""), now).of(fleet.view(), true);
  }

  @Test
  void anAbortedRequestCountsOnceAndAgesOut() {
    log("a", now, decode(0, 300));
    log("a", now, new HttpRequest("POST", "/generate", 503, null));
    log("a", now, Request.of(new FieldMap().with(Field.FAILED, true)));
    assertEquals(1, page().at("/servers/rows/0/recent_failed_requests").asInt());
    now += 360_000;
    assertTrue(page().at("/servers/rows/0/recent_failed_requests").isNull());
  }

  @Test
  void aLogThatEndedBeforeItWasReadIsNeitherDrawnNorCountedAsPresent() {
    for (int second = 0; second < 600; second++) {
      log("dead", now - 1_800_000 + 1000L * second, decode(0, 300));
    }

    assertEquals(0, page().at("/totals/throughput").asInt());
    JsonNode history = page().at("/servers/rows/0/history");
    assertTrue(history.get(history.size() - 1).isNull());
  }

  @Test
  void aLogInAWrongTimeZoneIsPresent() {
    for (int second = 0; second < 20; second++) {
      now += 1000;
      log("a", now - 8 * 3_600_000, decode(0, 300));
    }

    assertEquals(300, page().at("/totals/throughput").asInt());
    JsonNode history = page().at("/servers/rows/0/history");
    assertEquals(300, history.get(history.size() - 1).asDouble(), 1);
  }

  @Test
  void aServerThatLogsOnlyRequestsHasAThroughput() {
    engine = "llamacpp";
    for (int second = 0; second < 300; second++) {
      now += 1000;
      log(
          "a",
          now,
          Request.of(
              new FieldMap()
                  .with(Field.COMPLETION_TOKENS, 50.0)
                  .with(Field.DECODE_TPS, 25.0)
                  .with(Field.FAILED, false)));
    }
    assertEquals(50, page().at("/totals/throughput").asDouble(), 2);
  }

  @Test
  void theWorstOfOneConditionComesFirst() {
    log("a", now, decode(1, 300));
    log("b", now, decode(90, 300));
    now += 40_000;
    assertEquals(
        List.of("b", "a"),
        page().at("/servers/rows").valueStream().map(row -> row.get("server").asText()).toList());
  }

  @Test
  void aServersPlotsLeaveOutWhatCameLongBefore() {
    log("a", now - 3 * 86_400_000, decode(0, 300));
    log("a", now, decode(0, 300));
    JsonNode server = new StatusReport(Query.of("host=h&server=a"), now).server(fleet.view());
    assertEquals("[" + now / 1000 + "]", server.at("/server/plots/gaps").toString());
  }

  @ParameterizedTest
  @CsvSource({"8, 2, 0, demand", "8, 8, 0, speed", "8, 8, 5, capacity"})
  void aModelSaysWhatFell(long before, long after, long queued, String what) {
    model = "m";
    for (int line = 0; line < 240; line++) {
      now += 5000;
      boolean late = line >= 180;
      log(
          "a",
          now,
          new PrefillBatch(
              1L, late && after == before ? 90_000L : 100L, 0L, 0.1, null, null, null, Map.of()));
      log(
          "a",
          now,
          new DecodeBatch(
              late ? after : before,
              late ? queued : 0,
              late && after == before ? 900_000L : 900L,
              0.1,
              late ? 200.0 : 400.0,
              null,
              null,
              null,
              null,
              null,
              Map.of()));
    }
    assertEquals(what, page().at("/models/rows/0/what_fell").asText());
  }
}
