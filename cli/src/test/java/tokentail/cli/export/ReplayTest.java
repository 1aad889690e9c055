package tokentail.cli.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.cli.export.EventTopic.decode;
import static tokentail.cli.export.EventTopic.heartbeat;
import static tokentail.cli.export.EventTopic.logged;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tokentail.events.Benchmark;
import tokentail.events.Event;
import tokentail.events.EventType;
import tokentail.events.EventWriter;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Preemption;
import tokentail.events.Request;
import tokentail.events.Source;
import tokentail.events.text.Glob;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.replay.Replay;
import tokentail.exporter.replay.Selection;

@Tag("slow")
class ReplayTest {
  private static final long START = Instant.parse("2024-03-02T00:00:00Z").toEpochMilli();
  private static final Duration STEP = Duration.ofSeconds(15);
  private static final ExportSettings SETTINGS =
      new ExportSettings(
          Duration.ofSeconds(30),
          Duration.ofMinutes(10),
          100,
          ExportSettings.DEFAULT_MAX_SERIES,
          Objectives.NONE);

  private final EventTopic topic = new EventTopic(3);

  @AfterEach
  void close() {
    topic.close();
  }

  @Test
  void selectsByEventTimeHoweverFarThatIsFromTheTimeOfSending() throws IOException {
    long ahead = System.currentTimeMillis() + Duration.ofHours(14).toMillis();
    Event first = logged("h", "s", START, new Preemption(1));
    Event early = logged("h", "s", ahead, new Preemption(3));
    topic.send(
        logged("h", "s", START - 1, new Preemption(9)),
        first,
        logged("h", "s", START + 1000, new Preemption(2)),
        early);

    assertEquals(lines(first), events(between(START, START + 1000)));
    assertEquals(lines(early), events(between(ahead, ahead + 1)));
  }

  @Test
  void narrowsByHostServerAndTypeAndSkipsWhatIsNoEvent() throws IOException {
    Event wanted = logged("gpu-1", "prod/chat", START, new Preemption(1));
    Event beat = heartbeat("gpu-1", START);
    topic.sendRaw("junk");
    topic.sendAndAbort(wanted);
    topic.send(wanted, beat, logged("cpu-1", "prod/chat", START, new Preemption(1)));
    topic.send(
        logged("gpu-1", "test/chat", START, new Preemption(1)),
        logged("gpu-1", "prod/chat", START, decode(1, 0, 1)));

    var narrow =
        new Selection(
            null,
            null,
            List.of(new Glob("gpu-*")),
            List.of(new Glob("prod*")),
            Set.of(EventType.PREEMPTION));
    assertEquals(lines(wanted), events(narrow));
    assertEquals(
        lines(beat),
        events(new Selection(null, null, List.of(), List.of(), Set.of(EventType.HEARTBEAT))));
    assertEquals(4, events(between(null, null)).lines().count());
  }

  @Test
  void printsARecordOfSeveralLinesAsOne() throws IOException {
    Event event = logged("h", "s", START, new Preemption(1));
    topic.sendRaw(lines(event).replace(",", ",\n"));
    topic.sendRaw(lines(event).strip() + "{\"forged\":1}");

    assertEquals(lines(event), events(between(null, null)));
  }

  @Test
  void warmsStateFromBeforeTheRangeAndStartsCountersAtZero() throws IOException {
    topic.send(
        logged("h", "s", START - 20_000, decode(8, 3, 100)),
        logged("h", "s", START - 20_000, new Preemption(5)));
    topic.send(logged("h", "s", START + 20_000, new Preemption(2)));

    String file = openMetrics(between(START, START + 45_000));

    assertEquals(List.of("0@0", "1@15", "1@30"), samples(file, "llm_server_state", "stalled"));
    assertEquals(
        List.of("100@0", "0@15", "0@30"),
        samples(file, "llm_generation_tokens_per_second", "replay=\"1\""));
    assertEquals(List.of("0@0", "0@15", "2@30"), samples(file, "llm_preemptions_total", ""));
  }

  @Test
  void filesComeOutRightInAnyOrderAndAGapHasNoSamples() throws IOException {
    long yearLater = START + Duration.ofDays(365).toMillis();
    topic.send(logged("h", "a", yearLater + 1, new Preemption(7)));
    topic.send(
        logged("h", "b", START + 15_000, new Preemption(1)),
        logged("h", "b", START + 30_000, new Preemption(1)));
    topic.send(
        logged("h", "a", START, new Preemption(3)), logged("h", "b", START, new Preemption(1)));

    String file = openMetrics(between(null, null));

    List<String> a = samples(file, "llm_preemptions_total", "server=\"a\"");
    assertEquals(List.of("3@600", "7@31536015"), a.subList(40, a.size()));
    assertEquals(
        List.of("1@0", "2@15", "3@30"),
        samples(file, "llm_preemptions_total", "server=\"b\"").subList(0, 3));
    assertEquals(file, openMetrics(between(null, null)));
  }

  @Test
  void anEmptyRangeIsAnEmptyFile() throws IOException {
    topic.send(logged("h", "s", START, new Preemption(1)));

    assertEquals("# EOF\n", openMetrics(between(START + 3_600_000, null)));
    assertEquals("# EOF\n", openMetrics(between(null, START)));
  }

  @Test
  void liveExportAndReplayAgreeOnAPageThatPromtoolAccepts() throws Exception {
    List<Event> events = new ArrayList<>();
    for (int second = 0; second < 90; second++) {
      long at = START + 1000L * second;
      events.add(logged("h", "serving", at, decode(10 + second, 0, 500.5)));
      events.add(logged("h", "serving", at, new HttpRequest("GET", "/\"\\\n<b>", 200, null)));
      if (second < 20) {
        events.add(logged("h", "idle", at, decode(3, 0, 90)));
        events.add(logged("h", "stalled", at, decode(3, 2, 90)));
      }
    }
    events.add(
        logged(
            "h", "crashed", START, new Lifecycle(Lifecycle.State.CRASHED, Lifecycle.Reason.NCCL)));
    var results = new Source("h", "results", "/r.json", Map.of("le", "x", "gpuType", "é"));
    var latency = new Benchmark.Statistics(1.0, 1.0, 2.0, 2.0, 3.0);
    for (var body :
        List.of(
            new Request(
                "r", 9L, 20L, 1L, 0.3, 594.0, 0.1, null, 30.0, "stop", false, "t", "w", 4L, false,
                false, Map.of()),
            new Benchmark(
                "t", "g", 1L, 1L, 0L, 1.0, 1L, 1L, 1.0, 2.0, 3.0, 4.0, 1.0, 0.5, latency, latency,
                Map.of(), null))) {
      events.add(
          new Observation(
              results, 0, Origin.RESULT, false, START, START, true, null, null, null, body, false));
    }
    events.add(heartbeat("h", START + 90_000));
    topic.send(events);

    String lastStep = " " + (START / 1000 + 90);
    var replay =
        new Replay(
            topic.cluster,
            topic.topics.events(),
            between(null, null),
            Map.of(),
            SETTINGS,
            (stage, share) -> {});
    Page replayed =
        Page.of(
            write(replay)
                .lines()
                .filter(line -> line.endsWith(lastStep))
                .map(line -> line.substring(0, line.lastIndexOf(' ')))
                .collect(Collectors.joining("\n")));
    try (var exporter = new RunningExporter(topic, true)) {
      Page live = exporter.await("the heartbeat", page -> page.sum("tokentail_agent_up") == 1);
      live.samples().keySet().removeIf(series -> !series.startsWith("llm_"));

      assertEquals(live, replayed);
      for (String state : List.of("serving", "idle", "stalled", "crashed")) {
        assertEquals(1, live.sum("llm_server_state", "server=\"" + state, "state=\"" + state));
      }
      assertTrue(LocalPrometheus.promtool(exporter.text(), "check", "metrics").isBlank());
    }
  }

  private static Selection between(Long from, Long to) {
    return new Selection(
        from == null ? null : Instant.ofEpochMilli(from),
        to == null ? null : Instant.ofEpochMilli(to),
        List.of(),
        List.of(),
        Set.of());
  }

  private static String lines(Event event) {
    return new String(new EventWriter().toBytes(event), UTF_8) + "\n";
  }

  private String events(Selection selection) throws IOException {
    var out = new ByteArrayOutputStream();
    new Replay(
            topic.cluster,
            topic.topics.events(),
            selection,
            Map.of(),
            SETTINGS,
            (stage, share) -> {})
        .writeEvents(out);
    return out.toString(UTF_8);
  }

  private String openMetrics(Selection selection) throws IOException {
    return write(
        new Replay(
            topic.cluster,
            topic.topics.events(),
            selection,
            Map.of("replay", "1"),
            SETTINGS,
            (stage, share) -> {}));
  }

  private static String write(Replay replay) throws IOException {
    var out = new ByteArrayOutputStream();
    replay.writeOpenMetrics(STEP, out);
    return out.toString(UTF_8);
  }

  /** Each sample of the matching series as VALUE@SECONDS since the start. */
  private static List<String> samples(String file, String name, String label) {
    return file.lines()
        .filter(line -> line.startsWith(name + "{") && line.contains(label))
        .map(line -> line.split(" ", -1))
        .map(words -> words[1] + "@" + (Long.parseLong(words[2]) - START / 1000))
        .toList();
  }
}
