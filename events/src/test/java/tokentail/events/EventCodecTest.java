package tokentail.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventCodecTest {
  private static final Source SOURCE =
      new Source("gpu-7", "chat \"é\"\n\u009b", "/var/log/chat.log", Map.of("team", "search"));
  private static final List<Body> BODIES =
      List.of(
          new DecodeBatch(
              1L, 2L, 3L, 0.4, 5.5, 6.5, 7.5, 0.8, 0.9, true, Map.of("swa_token", 10.0)),
          new PrefillBatch(1L, 2L, 3L, 0.4, 5L, 6L, 7.5, Map.of()),
          new Request(
              "id", 1L, 2L, 3L, 0.4, 0.5, 6e-9, 7.5, 8.5, "stop", false, "tag", "code", 9L, true,
              false, Map.of()),
          new Unrecognised(10),
          new InFlight(3, true),
          new Probe(Probe.Outcome.SILENT),
          new Handover("gpu-6"),
          new Notice(Notice.Kind.FALSE_CRASH),
          new Lifecycle(
              Lifecycle.State.CRASHED, Lifecycle.Reason.EXCEPTION, Lifecycle.Detail.SEGFAULT),
          new HttpRequest("GET", "/", 200, null),
          new Preemption(3),
          new Scrape(
              new DecodeBatch(1L, 2L, null, 0.4, 5.5, 6.5, null, null, null, null, Map.of()),
              true,
              true,
              true,
              1L,
              2L,
              3L,
              4L,
              5L,
              6L,
              Map.of("ttft:0.1:Infinity", 2.0)),
          new Pause(true),
          new Pause(false),
          new Lifecycle(Lifecycle.State.CRASHED, Lifecycle.Reason.OOM),
          new Benchmark(
              "sweep",
              "tag",
              1L,
              2L,
              3L,
              4.5,
              5L,
              6L,
              7.5,
              8.5,
              9.5,
              10.5,
              11.5,
              12.5,
              new Benchmark.Statistics(1.0, 2.0, 3.0, 4.0, 5.0),
              new Benchmark.Statistics(null, 2.0, null, null, null),
              Map.of("init_s", 1.5),
              null));

  private final EventWriter writer = new EventWriter();
  private final EventReader reader = new EventReader();

  private static Observation observed(long timeMillis, Body body) {
    return new Observation(
        SOURCE,
        12,
        Origin.LOG,
        true,
        1_800_000_000_000L,
        timeMillis,
        true,
        "sglang",
        "chat",
        "dp1",
        body,
        false);
  }

  @Test
  void readsBackEveryTypeOfEvent() throws IOException {
    List<Event> events =
        new ArrayList<>(
            List.of(
                new Heartbeat(
                    "gpu-7", 2000, 1001, 3, 4, 5, true, Behind.NONE, List.of(), Map.of(), false)));
    BODIES.forEach(body -> events.add(observed(1_734_448_187_020L, body)));
    events.add(observed(0, new Preemption(1)).asStale());
    assertEquals(
        EnumSet.allOf(EventType.class),
        events.stream().map(Event::type).collect(Collectors.toSet()));
    for (Event event : events) {
      assertEquals(event, reader.read(writer.toBytes(event)));
    }
  }

  @Test
  void readsBackAStartAndWritesWholeSettingsAsIntegers() throws IOException {
    Map<String, Double> settings = Map.of("tp_size", 2.0, "fraction", 0.85, "chunk", -1.0);
    Event start =
        observed(1, new Lifecycle(Lifecycle.State.STARTING, null, null, "0.11.0", settings));
    byte[] json = writer.toBytes(start);

    assertEquals(start, reader.read(json));
    assertTrue(new String(json, UTF_8).endsWith("{\"chunk\":-1,\"fraction\":0.85,\"tp_size\":2}}"));
  }

  @Test
  void readsBackPathsEvenWithAProblemOfALaterRelease() throws IOException {
    List<PathStatus> paths =
        List.of(
            new PathStatus("/é", 1, 0, 0, PathStatus.Problem.EMPTY),
            new PathStatus("/b", 2, 9, 8, null));
    Heartbeat beat =
        new Heartbeat("gpu-7", 2000, 1001, 3, 4, 5, false, Behind.NONE, paths, Map.of(), false);
    assertEquals(beat, reader.read(writer.toBytes(beat)));

    String later = new String(writer.toBytes(beat), UTF_8).replace("empty", "haunted");
    Heartbeat read = (Heartbeat) reader.read(later.getBytes(UTF_8));
    assertEquals(PathStatus.Problem.OTHER, read.paths().get(0).problem());
  }

  @Test
  void readsBackAnyNumberAndTime() throws IOException {
    Random random = new Random(1);
    long time = 0;
    for (int i = 0; i < 20_000; i++) {
      time +=
          random.nextInt(i % 100 == 0 ? Integer.MAX_VALUE : 4)
              * (random.nextBoolean() ? 1000L : 7L);
      double value =
          i % 2 == 0
              ? random.nextInt(1 << 30) / Math.pow(10, random.nextInt(9))
              : Math.scalb(random.nextDouble(), random.nextInt(-60, 60));
      Event event = observed(time, new HttpRequest("GET", "/", 200, value));
      assertEquals(event, reader.read(writer.toBytes(event)));
    }
  }

  @Test
  void writesAndReadsVersionOne() throws IOException {
    String stored =
        """
        {"v":1,"type":"preemption","time":"2024-12-17T15:09:47.020Z","observed_at":"2027-01-15T08:00:00Z",\
        "time_estimated":true,"host":"gpu-7","server":"chat \\"é\\"\\n\\u009b","labels":{"team":"search"},\
        "file":"/var/log/chat.log","offset":12,"origin":"log","backfill":true,"engine":"sglang","model":"chat",\
        "worker":"dp1","requests":3}""";
    Event event = observed(1_734_448_187_020L, new Preemption(3));
    assertEquals(stored, new String(writer.toBytes(event), UTF_8));
    assertEquals(
        event,
        reader.read(stored.replace("{\"v\":1,", "{\"v\":1,\"later\":[{}],").getBytes(UTF_8)));
  }

  /** A leading blank sends a record past the short cut, to Jackson. */
  @Test
  void readsDamagedRecordsAlikeWithAndWithoutTheShortCut() {
    Random random = new Random(2);
    Source plain = new Source("gpu-7", "chat", "/var/log/chat.log", Map.of("team", "search"));
    byte[] marks = "\"{}[],:.-\\ 019etf\n".getBytes(UTF_8);
    for (int i = 0; i < 50_000; i++) {
      byte[] json =
          writer.toBytes(
              new Observation(
                  plain,
                  i,
                  Origin.LOG,
                  true,
                  0,
                  i,
                  false,
                  "vllm",
                  null,
                  null,
                  BODIES.get(i % BODIES.size()),
                  false));
      for (int changes = random.nextInt(3); changes > 0; changes--) {
        json[random.nextInt(json.length)] = marks[random.nextInt(marks.length)];
      }
      String text =
          new String(json, 0, json.length - (i % 10 == 0 ? random.nextInt(json.length) : 0), UTF_8);
      assertEquals(outcome(" " + text), outcome(text), text);
    }
  }

  private Object outcome(String json) {
    try {
      return reader.read(json.getBytes(UTF_8));
    } catch (IOException e) {
      return e.getMessage();
    }
  }

  @Test
  void leavesOutWhatIsNotANumber() {
    String json =
        new String(
            writer.toBytes(
                observed(
                    0,
                    new PrefillBatch(
                        null, null, null, Double.NaN, null, null, null, Map.of("x", Double.NaN)))),
            UTF_8);
    assertTrue(json.endsWith("\"worker\":\"dp1\"}"), json);
  }

  @Test
  void passesOverTypesOfLaterReleases() throws IOException {
    assertNull(reader.read("{\"v\":1,\"type\":\"gpu_sample\",\"status\":[-1]}".getBytes(UTF_8)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{|[",
        "}|",
        "\"v\":1|\"v\":2",
        ":3}|:-3}",
        ":3}|:\"3\"}",
        ":3}|:[3]}",
        ":3}|:1e999}",
        ":3}|:99999999999999999999}",
        "\"host\"|\"h\"",
        "1970-01|1970-13",
        "\"log\"|7"
      })
  void refusesWhatIsNoEvent(String good, String bad) {
    String json =
        new String(writer.toBytes(observed(0, new Preemption(3))), UTF_8)
            .replace(good, bad == null ? "" : bad);
    assertThrows(IOException.class, () -> reader.read(json.getBytes(UTF_8)));
  }
}
