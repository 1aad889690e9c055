package tokentail.ingest.parse;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.events.DecodeBatch;
import tokentail.events.InFlight;
import tokentail.events.PrefillBatch;
import tokentail.ingest.parse.own.SourceFormats;

class StampsAndSlotsTest {
  private static final String ACCESS = "INFO:     ::1:1 - \"POST /generate HTTP/1.1\" 200 OK\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "feb 12 08:15:30 nodo1 python[990]:; 2026-02-12T08:15:30Z",
        "févr. 12 08:15:30 hote python[990]:; 2026-02-12T08:15:30Z",
        "Mär 02 08:15:30 rechner python[990]:; 2026-03-02T08:15:30Z",
        "янв 12 08:15:30 host python[990]:; 2026-01-12T08:15:30Z",
        "' 1月 12 08:15:30 host python[990]:'; 2026-01-12T08:15:30Z",
        "Mar  2 08:15:30 host python:; 2026-03-02T08:15:30Z",
        "xyzzy 12 08:15:30 host python[990]:; 2026-03-20T12:00:00Z",
        "2026-03-02 08:15:30; 2026-03-02T08:15:30Z",
        "'2026-03-02 08:15:30,250 -'; 2026-03-02T08:15:30.250Z",
        "2026-03-02T08:15:30.250:; 2026-03-02T08:15:30.250Z"
      })
  void aLineIsReadBehindAnyOfTheseStamps(String prefix, String time) {
    Reading log = Reading.of(prefix + " slot launch_slot_: id  0 | task 1 | processing task\n");
    assertEquals(List.of(time), log.field("time"));
  }

  @ParameterizedTest
  @CsvSource({
    "01:50:00 01:05:00 01:40:00 02:00:00, 05:50:00 06:05:00 06:40:00 07:00:00",
    "00:59:00 01:05:00 01:40:00 01:39:58, 04:59:00 05:05:00 05:40:00 05:39:58",
    "01:20:00 01:05:00 01:59:00, 05:20:00 06:05:00 06:59:00"
  })
  void theRepeatedHourNeverGoesBackThroughRestarts(String local, String utc) {
    Reading log =
        new Reading(
            new ParserSettings(
                "h",
                "s",
                false,
                Map.of(),
                null,
                ZoneId.of("America/New_York"),
                1,
                0,
                SourceFormats.NONE));
    for (String time : local.split(" ", -1)) {
      log.append("2025-11-02 " + time + " INFO:     ::1:1 - \"POST /generate HTTP/1.1\" 200 OK\n")
          .restart();
    }
    assertEquals(
        Stream.of(utc.split(" ", -1)).map(time -> "2025-11-02T" + time + "Z").toList(),
        log.field("time"));
  }

  @Test
  void linesBeforeTheFirstStampTakeThatStamp() {
    Reading log = new Reading();
    log.parser.lookAheadForStamps();
    assertEquals(
        Set.of("2026-03-19T02:00:00Z"),
        Set.copyOf(log.append(ACCESS + ACCESS + ServersTest.decode(1)).field("time")));
  }

  @Test
  void launchesAndReleasesGiveTheRunningRequestsThroughRestarts() {
    Reading log = new Reading();
    for (String line :
        List.of(
            "slot launch_slot_: id  0 | task 1 | processing task",
            "slot launch_slot_: id  1 | task 2 | processing task",
            "[ 5001] slot launch_slot_: id  0 | task 1 | processing task",
            "slot print_timing: id  1 | task 2 | n_decoded =    100, tg = 48.93 t/s",
            "slot      release: id  0 | task 1 | stop processing: n_tokens = 26",
            "srv  update_slots: all slots are idle",
            "srv  update_slots: all slots are idle",
            "slot launch_slot_: id  1 | task 3 | processing task",
            "srv    load_model: loading model 'm.gguf'",
            "slot launch_slot_: id  0 | task 0 | processing task")) {
      log.append(line + "\n").restart();
    }
    assertEquals(
        List.of(1L, 2L, 1L, 2L, 1L, 0L, 1L, 1L),
        log.events.stream()
            .flatMap(
                event ->
                    event.body() instanceof InFlight work
                        ? Stream.of(work.runningRequests())
                        : Stream.of())
            .toList());
  }

  @Test
  void vllmsFirstStatisticsCoverTheTimeSinceItsLoggerBegan() {
    String statistics =
        "INFO 03-19 02:00:%d [loggers.py:1] Engine 000: Avg prompt throughput: 1.0 tokens/s, Avg generation throughput: 2.0 tokens/s, Running: 1 reqs, Waiting: 0 reqs, GPU KV cache usage: 4.0%%\n";
    String began =
        "INFO 03-19 02:00:00 [loggers.py:1] Engine 000: vllm cache_config_info with initialization after num_gpu_blocks is: 512\n";
    Reading log =
        Reading.of(began)
            .restart()
            .append(
                statistics.formatted(12)
                    + statistics.formatted(22)
                    + began
                    + statistics.formatted(32));
    assertEquals(
        List.of(Map.of("interval_s", 12.0), Map.of(), Map.of()),
        log.events.stream().map(event -> ((DecodeBatch) event.body()).extra()).toList());
  }

  @Test
  void aLlamaServerThatWakesHasNotStartedAgain() {
    String loads = "srv    load_model: loading model 'm.gguf'\n";
    Reading log =
        Reading.of(
            loads
                + "main: server is listening on http://127.0.0.1:8080\n"
                + "srv  handle_sleep: server is exiting sleeping state\n");
    assertEquals(2, log.restart().append(loads).events.size());
    assertEquals(3, log.append(loads).events.size());
  }

  @ParameterizedTest
  @CsvSource({
    "128, 2, 1024, 127",
    "128, 2, 8192, 63.5",
    "128, 1, 8192,",
    "128, 2, 1000,",
    "1, 2, 1024,"
  })
  void sglangsPagesAreTakenToEndHalfFull(int page, int prompts, int tokens, Double padding) {
    Reading log =
        Reading.of(
                "[2026-03-19 02:00:00] server_args=ServerArgs(model_path='m', chunked_prefill_size=8192, page_size=%d)\n"
                    .formatted(page))
            .restart()
            .append(
                "[2026-03-19 02:00:09] Prefill batch, #new-seq: %d, #new-token: %d, #queue-req: 0\n"
                    .formatted(prompts, tokens));
    PrefillBatch batch = (PrefillBatch) log.events.get(1).body();
    assertEquals(tokens, batch.newTokens());
    assertEquals(padding, batch.extra().get("page_padding"));
  }
}
