package tokentail.ingest.tail;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.events.Probe.Outcome.ALIVE;
import static tokentail.events.Probe.Outcome.REFUSED;
import static tokentail.events.Probe.Outcome.SILENT;
import static tokentail.ingest.probe.LoopbackServer.answer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tokentail.events.Observation;
import tokentail.events.Probe;
import tokentail.ingest.parse.own.SourceFormats;
import tokentail.ingest.probe.Credentials;
import tokentail.ingest.probe.LoopbackServer;
import tokentail.ingest.probe.ProbeUrl;
import tokentail.ingest.source.SourceConfig;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

/** The probe, from a log's lines to a loopback server and back to events. */
class ProbeTest {
  private static final String SGLANG = "[2026-03-02 10:00:00] ";
  private static final String READY = SGLANG + "The server is fired up and ready to roll!\n";
  private static final String STOP = SGLANG + "SIGTERM received. signum=None frame=None.\n";

  private static final String ANSWER = SGLANG + access("GET", "/model_info", 200);
  private static final String STARTED = SGLANG + "server_args={'tp_size': 1}\n" + ANSWER + READY;
  private static final String VLLM = "INFO 03-02 10:00:00 [core.py:1] ";
  private static final String VLLM_STARTED =
      VLLM
          + "Initializing a V1 LLM engine (v0.32.0) with config: model='m', served_model_name=m, seed=0\n"
          + "INFO:     Application startup complete.\n"
          + access("GET", "/health", 200);

  private Rig rig;
  private LoopbackServer server;
  private String log;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    server = new LoopbackServer();
    log = "a-" + server.port + ".log";
    rig = new Rig(folder, 0);
    rig.sources =
        List.of(
            new FileSpec(
                List.of(new PathGlob(rig.folder + "/{name}-{port}.*")),
                List.of(),
                new SourceConfig("{name}", "chat", Map.of(), ZoneOffset.UTC, 1, SourceFormats.NONE),
                new ProbeUrl("http://127.0.0.1:{port}", false, Credentials.NONE),
                null));
  }

  @AfterEach
  void stop() {
    rig.close();
    server.close();
  }

  private void until(BooleanSupplier condition) throws IOException {
    for (int ticks = 0; !condition.getAsBoolean(); ticks++) {
      assertTrue(ticks < 20_000, () -> "asked " + server.asked + ", found " + findings());
      rig.poll(Integer.MAX_VALUE);
      LockSupport.parkNanos(1_000_000);
    }
  }

  private void untilFound(Probe.Outcome... outcomes) throws IOException {
    until(() -> findings().size() >= outcomes.length);
    assertEquals(List.of(outcomes), findings());
  }

  /** Runs for as long as it takes to ask another server three times. */
  private void letTimePass() throws IOException {
    try (LoopbackServer witness = new LoopbackServer()) {
      String name = "witness-" + witness.port + ".log";
      rig.append(name, READY);
      until(() -> witness.asked.size() >= 3);
      rig.append(name, STOP);
      rig.run(2);
    }
  }

  private List<Observation> events() {
    return rig.committed.stream().filter(event -> event.source().server().equals("a")).toList();
  }

  private List<Probe.Outcome> findings() {
    return events().stream()
        .filter(event -> event.body() instanceof Probe)
        .map(event -> ((Probe) event.body()).outcome())
        .toList();
  }

  private void serverWrites(String name, String text) throws IOException {
    Files.writeString(rig.path(name), text, APPEND);
  }

  private static String access(String method, Object path, int status) {
    return "INFO:     127.0.0.1:5000 - \"%s %s HTTP/1.1\" %d OK\n".formatted(method, path, status);
  }

  private static String statistics(double rate) {
    return ("INFO 03-02 10:00:00 [loggers.py:259] Engine 000: Avg prompt throughput: %s tokens/s,"
            + " Avg generation throughput: %s tokens/s, Running: 0 reqs, Waiting: 0 reqs,"
            + " GPU KV cache usage: 0.0%%\n")
        .formatted(rate, rate);
  }

  @Test
  void reportsEachChangeOnceAsAnEventOfTheServer() throws IOException {
    rig.append(log, READY);
    until(() -> server.asked.size() >= 3);
    server.handler = exchange -> answer(exchange, 503, "");
    untilFound(ALIVE, SILENT);
    server.kill();
    untilFound(ALIVE, SILENT, REFUSED);
    letTimePass();
    assertEquals(4, events().size());
    Observation finding = events().get(3);
    assertEquals(events().get(0).source(), finding.source());
    assertEquals(List.of("sglang", "chat"), List.of(finding.engine(), finding.model()));
  }

  @Test
  void oneBadAnswerIsNoFinding() throws IOException {
    server.handler = exchange -> answer(exchange, server.asked.size() == 1 ? 503 : 200, "");
    rig.append(log, READY);
    untilFound(ALIVE);
  }

  @Test
  void aServerAtWorkIsNotAsked() throws IOException {
    for (int i = 0; i < 20; i++) {
      rig.append(log, 1);
      rig.run(10);
    }
    assertEquals(List.of(), server.asked);
  }

  @Test
  void aRestartedAgentAsksByTheStoredStart() throws IOException {
    logEachQuestion();
    rig.append(log, STARTED);
    rig.run(2);
    rig.stop();
    until(() -> server.asked.size() >= 2);
    // The first question's line shows that the log has access lines.
    assertEquals(List.of("/v1/models", "/health_generate"), server.asked.subList(0, 2));
    assertEquals(List.of(ALIVE), findings());
    assertEquals(events().get(0).source(), events().get(3).source());
  }

  private void logEachQuestion() {
    server.handler =
        exchange -> {
          serverWrites(log, SGLANG + access("GET", exchange.getRequestURI(), 200));
          answer(exchange, 200, "");
        };
  }

  static Stream<Arguments> serversThatATokenMayHarm() {
    String prefill = VLLM + "Creating v1 connector with name: P2pNcclConnector and engine_id: 1\n";
    return Stream.of(
        Arguments.of("its start is not in the log", ANSWER + READY, "/v1/models"),
        Arguments.of("a pause would not show", STARTED.replace(ANSWER, ""), "/v1/models"),
        Arguments.of(
            "it can release its memory",
            STARTED.replace("1}", "1, 'enable_memory_saver': True}"),
            "/v1/models"),
        Arguments.of(
            "it is a prefill server",
            VLLM_STARTED.replace("seed=0\n", "seed=0\n" + prefill),
            "/health"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("serversThatATokenMayHarm")
  void aTokenIsAskedForOnlyWhereThatIsKnownToBeSafe(String why, String lines, String path)
      throws IOException {
    rig.append(log, lines);
    until(() -> server.asked.size() >= 2);
    rig.stop();
    until(() -> server.asked.size() >= 4);
    assertEquals(List.of(path), server.asked.stream().distinct().toList(), why);
  }

  @ParameterizedTest
  @CsvSource({
    "/pause_generation, /continue_generation",
    "/release_memory_occupation, /resume_memory_occupation"
  })
  void aPausedServerIsLeftAloneAlsoAfterARestart(String pause, String resume) throws IOException {
    rig.append(log, STARTED + SGLANG + access("POST", pause, 200));
    letTimePass();
    rig.stop();
    letTimePass();
    assertEquals(List.of(), server.asked);

    rig.append(log, SGLANG + access("POST", resume, 200));
    untilFound(ALIVE);
    assertEquals("/health_generate", server.asked.get(0));
  }

  @Test
  void aStoppedServerIsLeftAloneAlsoAfterARestart() throws IOException {
    rig.append(log, READY + STOP + Rig.line(1));
    letTimePass();
    rig.stop();
    letTimePass();
    assertEquals(List.of(), server.asked);
  }

  @Test
  void nothingIsFoundWhileAStopLineIsUnread() throws IOException {
    rig.append(log, READY);
    untilFound(ALIVE);
    rig.append(log, STOP);
    server.kill();
    for (int i = 0; i < 300; i++) {
      rig.poll(0);
      LockSupport.parkNanos(1_000_000);
    }
    letTimePass();
    assertEquals(List.of(ALIVE), findings());
  }

  @Test
  void aServerKnownOnlyFromAnOldLogRaisesNothing() throws IOException {
    rig.append(log, READY);
    rig.clock.add(Duration.ofDays(2));
    server.handler = exchange -> answer(exchange, 503, "");
    until(() -> server.asked.size() >= 3);
    rig.stop();
    until(() -> server.asked.size() >= 6);
    assertEquals(List.of(), findings());
  }

  @Test
  void onlyTheLastServerAtAnAddressIsAsked() throws IOException {
    rig.append("earlier-" + server.port + ".log", READY);
    rig.append(log, READY);
    until(() -> server.asked.size() >= 4);
    assertEquals(List.of(ALIVE), findings());
    assertEquals(1, rig.committed.stream().filter(event -> event.body() instanceof Probe).count());
  }

  @Test
  void aLogOfSeveralServersIsNotProbed() throws IOException {
    FileSpec named = rig.sources.get(0);
    rig.sources =
        List.of(
            new FileSpec(
                named.paths(), List.of(), SourceConfig.plain(ZoneOffset.UTC), named.probe(), null));
    rig.append(log, "one-1  | " + READY + "two-1  | " + READY);
    letTimePass();
    assertTrue(rig.servers().containsAll(List.of("one-1", "two-1")), rig.servers().toString());
    assertEquals(List.of(), server.asked);
  }

  @Test
  void anAnswerThatTurnsUsDownIsLife() throws IOException {
    server.handler = exchange -> answer(exchange, 401, "");
    rig.append(log, STARTED);
    until(() -> server.asked.size() >= 3);
    assertEquals(
        List.of("/health_generate", "/v1/models", "/v1/models"), server.asked.subList(0, 3));
    assertEquals(List.of(ALIVE), findings());
  }

  @Test
  void aSleepingVllmIsGivenNoWork() throws IOException {
    server.handler = exchange -> answer(exchange, 200, "{\"is_sleeping\":true}");
    rig.append(log, VLLM_STARTED + statistics(50));
    until(() -> server.asked.size() >= 3);
    assertEquals(List.of("/is_sleeping"), server.asked.stream().distinct().toList());
    assertEquals(List.of(ALIVE), findings());
  }

  @Test
  void vllmsLinesForTheProbeAreNoTraffic() throws IOException {
    server.handler =
        exchange -> {
          boolean post = exchange.getRequestMethod().equals("POST");
          int status = post ? 200 : 404;
          serverWrites(
              log,
              access(exchange.getRequestMethod(), exchange.getRequestURI(), status)
                  + (post ? statistics(0.1) + statistics(0) : ""));
          answer(exchange, status, "");
        };
    rig.append(log, VLLM_STARTED + statistics(50));
    until(() -> server.asked.size() >= 6);
    assertEquals(
        List.of("/is_sleeping", "/is_paused", "/v1/completions", "/v1/completions"),
        server.asked.subList(0, 4));
    assertEquals(5, events().size(), events().toString());
  }

  @Test
  void sglangsLinesForTheProbeAreNoTrafficInEitherOfItsLogs() throws IOException {
    String out = log.replace(".log", ".out");
    String prefill =
        SGLANG
            + "Prefill batch. #new-seq: 1, #new-token: 1, #cached-token: 0, token usage: 0.00,"
            + " #running-req: 0, #queue-req: 0\n";
    server.handler =
        exchange -> {
          serverWrites(log, prefill + Rig.line(2).replace("req: 3", "req: 1"));
          serverWrites(out, SGLANG + access("GET", exchange.getRequestURI(), 200));
          answer(exchange, 200, "");
        };
    rig.append(log, STARTED.replace(ANSWER, ""));
    rig.run(2);
    rig.append(out, SGLANG + access("POST", "/generate", 200));
    until(() -> server.asked.size() >= 4);
    assertEquals(4, events().size(), events().toString());
  }
}
