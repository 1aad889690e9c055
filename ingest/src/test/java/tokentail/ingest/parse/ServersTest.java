package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.ingest.parse.own.SourceFormats;

/** What depends on more than a file's bytes: pauses, rotations, settings and the clock. */
class ServersTest {
  private static final String CRASH =
      "[2026-03-19 02:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):\n";
  private static final String START =
      "[2026-03-19 02:00:00] server_args=ServerArgs(model_path='owl')\n";
  private static final String CRI = "2026-03-19T02:00:00Z stderr ";

  static String decode(int running) {
    return "[2026-03-19 02:00:00 TP0] Decode batch, #running-req: "
        + running
        + ", #queue-req: 12\n";
  }

  @Test
  void readsALastLineOnceAndCountsItsLateRest() {
    Reading log = new Reading().append(decode(1).substring(0, decode(1).length() - 2));
    assertTrue(log.events.isEmpty());
    log.still().still().restart().append("2\n" + decode(2));
    assertEquals(List.of("1", "12"), log.field("queued_requests"));
    assertEquals(List.of(Skip.LATE_REST), log.skips);
  }

  @Test
  void aFaultInDmesgIsDatedByItsMonthInAnyLanguageOrLeftOut() {
    String fault = "[Mon %s  2 23:39:58 2025] NVRM: Xid (PCI:0000:05:00): 79, pid=812\n";
    assertEquals(
        List.of("2025-10-02T23:39:58Z", "2025-10-02T23:39:58Z"),
        Reading.of(fault.formatted("Oct") + fault.formatted("ott") + fault.formatted("Xyz"))
            .field("time"));
  }

  @Test
  void aLateNewlineIsNoLoss() {
    Reading log =
        new Reading().append(decode(1).strip()).still().restart().append("\r\n" + decode(2));
    assertEquals(List.of("1", "2"), log.field("running_requests"));
    assertEquals(List.of(), log.skips);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Decode batch, #running-req: 1, gen throughput (token/s): 47^1.25, #queue-req: 0",
        "Prefill batch, #queue-req: 0, input throughput (token/s): 47^1.25",
        "Prefill batch, #queue-req: 0, inp^ut throughput (token/s): 471.25",
        "KV cache pool is full. Retract requests. #retracted_reqs: 1^2, #new_token_ratio: 0.1 -> 0.2",
        "server_args=ServerArgs(model_path='a', served_^model_name='b')",
        "INFO:     ::1:1 - \"GET / HTTP/1.1\" 20^0 OK",
        "INFO 03-19 02:00:00 [a.py:1] Avg prompt throughput: 1.0 tokens/s, GPU KV cache usage: 4^7.0%",
        "{\"ttft_s\": 1^2}"
      })
  void aLaterRunCompletesACutRecord(String record) {
    int cut = record.indexOf('^');
    Reading log = new Reading().append(record.substring(0, cut)).still().end();
    assertEquals(List.of(), log.events);
    assertEquals(List.of(Skip.CUT_OFF), log.skips);
    log.restart().append(record.substring(cut + 1) + "\n");
    assertEquals(1, log.events.size());
    assertEquals(Reading.of(record.replace("^", "") + "\n").events, log.events);
  }

  @Test
  void aCrashWaitsForItsReasonAcrossRotationAndRestart() {
    Reading log = new Reading().append(START + CRASH).rotate().restart();
    log.append("torch.OutOfMemoryError: CUDA out of memory.\n");
    assertEquals(List.of("", "oom"), log.field("reason"));
    assertEquals(List.of("owl", "owl"), log.field("model"));
  }

  @Test
  void aCrashWithNoReasonIsGivenWhenTheLogGoesStillOrMovesOn() {
    assertEquals(List.of("exception"), new Reading().append(CRASH).still().field("reason"));
    Reading log = new Reading().append(CRASH + decode(1).replace("02:00", "02:01"));
    assertEquals(List.of("lifecycle", "decode_batch"), log.field("type"));
  }

  @Test
  void joinsFragmentsAcrossRotationAndRestart() {
    Reading log = new Reading().append(CRI + "P " + decode(1).substring(0, 50) + "\n").rotate();
    log.restart().append(CRI + "F " + decode(1).substring(50));
    assertEquals(List.of("12"), log.field("queued_requests"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-03-19T02:00:00Z ",
        "2026-03-19T02:00:00Z stdout F ",
        "[pod/a/b] 2026-03-19T02:00:00Z ",
        "a-1  | ",
        "(Actor pid=1) ",
        "Mar  9 02:00:00 gpu7 llm: ",
        "12: "
      })
  void everyEngineReadsAlikeUnderEveryWrapper(String wrapper) throws IOException {
    for (Named<Path> sample : FormatsTest.samples()) {
      if (sample.getName().matches("(sglang|vllm|llamacpp|tgi|trtllm).*")) {
        String text = Files.readString(sample.getPayload());
        String[] varying = {"offset", "server", "labels", "time", "time_estimated"};
        assertEquals(
            Reading.of(text).json(varying),
            Reading.of(text.replaceAll("(?md)^", wrapper)).json(varying),
            sample.getName());
      }
    }
  }

  @Test
  void aDeletedLogStopsItsLivingServersAndGivesUpTheCrashedOnes() {
    Reading log =
        Reading.of("a | " + decode(1) + "b | " + CRASH + "proxy | hello\nbench | {\"ttft\": 1}\n");
    log.restart().events.clear();
    log.parser.gone(Reading.TIME);
    assertEquals(List.of("a", "b"), log.field("server"));
    assertEquals(List.of("stopped", ""), log.field("state"));
    assertEquals(List.of("", "log_deleted"), log.field("kind"));
    assertEquals("2026-03-20T12:00:00Z", log.field("time").get(0));
  }

  @Test
  void otherProgramsGiveNoEvents() {
    Reading log =
        Reading.of(
            """
        Initialization failed.
        INFO:     Application startup complete.
        [rank0]:[E319 02:00:00.1] [Rank 0] Watchdog caught collective operation timeout
        total time = 5.00 ms
        {"role": "user", "message": "Decode batch, #running-req: 1, #queue-req: 0"}
        user said "Decode batch, #running-req: 1, #queue-req: 0"
        slurmstepd: error: *** JOB 1 ON a CANCELLED AT 2026-03-19T02:00:00 ***
        """);
    assertEquals(List.of(), log.events);
  }

  @Test
  void settingsNameTheServerAndFillGaps() {
    Reading log =
        new Reading(
            new ParserSettings(
                "h",
                "mine",
                true,
                Map.of(),
                "default",
                ZoneOffset.ofHours(2),
                0.001,
                0,
                SourceFormats.NONE));
    log.append("a | " + START + "b | " + decode(1) + "{\"ttft\": 250, \"total_s\": 2}\n");
    assertEquals(List.of("mine", "mine", "mine"), log.field("server"));
    assertEquals(List.of("owl", "default", "default"), log.field("model"));
    assertEquals("2026-03-19T00:00:00Z", log.field("time").get(0));
    assertEquals("0.25", log.field("ttft_seconds").get(2));
    assertEquals("2.0", log.field("duration_seconds").get(2));
  }

  @Test
  void timeGoesOnWhenClocksGoBack() {
    Reading log =
        new Reading(
            new ParserSettings(
                "h",
                "s",
                false,
                Map.of(),
                null,
                ZoneId.of("Europe/Berlin"),
                1,
                0,
                SourceFormats.NONE));
    for (String time : List.of("02:59:59", "02:00:01")) {
      log.append(decode(1).replace("2026-03-19 02:00:00", "2025-10-26 " + time));
    }
    assertEquals(List.of("2025-10-26T00:59:59Z", "2025-10-26T01:00:01Z"), log.field("time"));
  }

  @Test
  void estimatesTimesFromTheFile() {
    String text =
        "INFO 12-31 23:59:59 [a.py:1] Shutting down FastAPI HTTP server.\nINFO:     ::1:1 - \"GET / HTTP/1.1\" 200 OK\n";
    assertEquals(
        List.of("2025-12-31T23:59:59Z", "2025-12-31T23:59:59Z"), Reading.of(text).field("time"));

    Reading live = new Reading();
    byte[] bytes = text.getBytes(UTF_8);
    live.parser.feed(bytes, 0, bytes.length, new ReadTime(Reading.NOW + 1, Reading.NOW, false));
    assertEquals("2026-03-20T12:00:00Z", live.field("time").get(1));
    assertEquals(List.of("true", "true"), live.field("time_estimated"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WARNING 03-19 02:00:00 [a.py:1] AsyncLLM created with api_server_count more than 1;^--api-server-count 1",
        "INFO 03-19 02:00:00 [a.py:1] non-default args: {'disable_log_stats': True}^--disable-log-stats",
        "(Engine pid=1) hello [repeated 2x across cluster]^RAY_DEDUP_LOGS=0",
        "{\"ttft\": 1, \"time\": \"03/04/2026 10:00\"}^2026-03-19T02:16:10"
      })
  void namesTheCureOnce(String lineAndCure) {
    int cut = lineAndCure.indexOf('^');
    List<String> advice = Reading.of((lineAndCure.substring(0, cut) + "\n").repeat(2)).advice;
    assertEquals(1, advice.size());
    assertTrue(advice.get(0).contains(lineAndCure.substring(cut + 1)), advice::toString);
  }

  @Test
  void readsTheStoredStateOfTheFirstRelease() throws IOException {
    String stored =
        """
        {"stamp":1773885600000,"servers":[{"prefix":"a","events":true,"engine":"sglang",
        "model":"owl","state":"STARTING","since":1773885600000,"crash":{"file":"/log","offset":67,
        "time":1773885600000,"estimated":false}}],"file":1}""";
    Reading log = new Reading().append("a | " + START + "a | " + CRASH);
    log.parser =
        new LogParser(
            new ParserSettings(
                "h", "s", false, Map.of(), null, ZoneOffset.UTC, 1, 0, SourceFormats.NONE),
            log,
            Reading.JSON.readTree(stored));
    log.parser.open(1, "/log", 500);
    assertEquals(List.of("", "nccl"), log.append("a | RuntimeError: NCCL error\n").field("reason"));
    assertFalse(log.parser.holdsResults());
  }

  @Test
  void decodingLongAfterAPauseEndsItThoughNoLineDoes() {
    String pause =
        "[2026-03-19 01:00:00] INFO:     127.0.0.1:1 - \"POST /pause_generation HTTP/1.1\" 200 OK\n";
    String decoding = decode(3).replace("#queue-req", "gen throughput (token/s): 40.5, #queue-req");
    assertEquals(List.of("", "true", "false", ""), Reading.of(pause + decoding).field("paused"));
    assertEquals(
        List.of("", "true", ""),
        Reading.of(pause + decoding.replace("40.5", "0.0")).field("paused"));
  }
}
