package tokentail.exporter.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tokentail.events.Body;
import tokentail.events.Lifecycle;
import tokentail.events.Source;
import tokentail.exporter.consume.StateRecords;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.labels.LabelMatch;
import tokentail.exporter.notify.Courier;
import tokentail.exporter.notify.Receiver;
import tokentail.exporter.notify.ReceiverFormat;
import tokentail.exporter.notify.Severity;

/** A fleet on a scripted clock, and a receiver on loopback. */
class NotificationsTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Script script = new Script(true, 1000);
  private final Map<String, byte[]> stored = new HashMap<>();
  private final List<String> taken = new CopyOnWriteArrayList<>();
  private final AtomicInteger attempts = new AtomicInteger();
  private volatile int status = 200;
  private volatile Map<String, List<String>> headers;
  private HttpServer receiver;
  private Courier courier;
  private Severity severity = Severity.CRITICAL;
  private int second;
  private boolean agentLives = true;

  @BeforeEach
  void listen() throws IOException {
    receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/",
        exchange -> {
          attempts.incrementAndGet();
          headers = exchange.getRequestHeaders();
          if (status == 200) {
            taken.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          }
          exchange.getResponseHeaders().set("Retry-After", "120");
          exchange.sendResponseHeaders(status, -1);
          exchange.close();
        });
    receiver.start();
    script.model = "m";
    restart(ReceiverFormat.WEBHOOK);
  }

  @AfterEach
  void stop() {
    receiver.stop(0);
  }

  private void restart(ReceiverFormat format) {
    Clock clock =
        new Clock() {
          @Override
          public long wallTime() {
            return script.now;
          }

          @Override
          public long monotonicTime() {
            return 1_000_000 * script.now;
          }
        };
    StateRecords records =
        new StateRecords() {
          @Override
          public Map<String, byte[]> read(List<String> prefixes) {
            return stored.entrySet().stream()
                .filter(record -> prefixes.stream().anyMatch(record.getKey()::startsWith))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
          }

          @Override
          public void write(Map<String, byte[]> more) {
            stored.putAll(more);
          }

          @Override
          public void delete(Collection<String> keys) {
            stored.keySet().removeAll(keys);
          }

          @Override
          public void close() {}
        };
    Receiver to =
        new Receiver(
            "r",
            URI.create("http://127.0.0.1:" + receiver.getAddress().getPort()),
            format,
            "KEY",
            List.of(new Receiver.Filter(severity, LabelMatch.ANY)));
    courier =
        new Courier(
            to,
            "http://page/",
            new Courier.Watch(() -> Map.of(0, script.view()), false, "t", clock),
            records,
            new SimpleMeterRegistry());
  }

  private void pass(int seconds) throws InterruptedException {
    for (int end = second + seconds; second < end; script.at(++second)) {
      if (agentLives) {
        script.heartbeat(second, false);
      }
      courier.step();
    }
  }

  private void log(String server, Body... bodies) {
    script.source = new Source("h", server, "/" + server + ".log", Map.of());
    script.log(bodies);
  }

  private void crash(String server) {
    log(server, Script.decode(4, 0, 100), Script.became(Lifecycle.State.CRASHED));
  }

  private void revive(String server) {
    log(server, Script.became(Lifecycle.State.STARTING), Script.became(Lifecycle.State.READY));
  }

  private List<String> field(String pointer) {
    return taken.stream()
        .map(body -> assertDoesNotThrow(() -> JSON.readTree(body)).at(pointer).asText())
        .toList();
  }

  @Test
  void anIncidentIsToldOnceAndItsEndOnceThroughRestarts() throws Exception {
    crash("chat");
    pass(10);
    restart(ReceiverFormat.WEBHOOK);
    pass(60);
    revive("chat");
    restart(ReceiverFormat.WEBHOOK);
    pass(10);
    restart(ReceiverFormat.WEBHOOK);
    pass(60);
    assertEquals(List.of("firing", "resolved"), field("/status"));
    assertEquals(List.of("crashed", "crashed"), field("/incidents/0/kind"));
    assertEquals("Resolved: chat on h: crashed", field("/text").get(1));
  }

  @Test
  void whatHappenedWhileTheExporterWasDownIsToldButNotWhatCameBeforeTheFirstStart()
      throws Exception {
    crash("before");
    revive("before");
    script.at(++second);
    pass(5);
    crash("meanwhile");
    script.at(second += 60);
    revive("meanwhile");
    script.at(second += 3600);
    restart(ReceiverFormat.WEBHOOK);
    pass(30);
    assertEquals(List.of("firing", "resolved"), field("/status"));
    assertEquals(List.of("meanwhile", "meanwhile"), field("/incidents/0/server"));
  }

  @Test
  void aHangWaitsAsItsRuleDoesAndIsNotResolvedByItsCrash() throws Exception {
    log("chat", Script.decode(4, 9, 100));
    pass(30 + 85);
    assertEquals(List.of(), taken);
    pass(15);
    log("chat", Script.became(Lifecycle.State.CRASHED));
    pass(60);
    assertEquals(List.of("stalled", "crashed"), field("/incidents/0/kind"));
    assertEquals(List.of("firing", "firing"), field("/status"));
  }

  @Test
  void aStuckStartIsNotResolvedByItsCrash() throws Exception {
    severity = Severity.WARNING;
    restart(ReceiverFormat.WEBHOOK);
    log("chat", Script.became(Lifecycle.State.STARTING));
    pass(45 * 60);
    log("chat", Script.became(Lifecycle.State.CRASHED));
    pass(60);
    assertEquals(List.of("stuck_starting", "crashed"), field("/incidents/0/kind"));
    assertEquals(List.of("firing", "firing"), field("/status"));
  }

  @Test
  void aHundredServersThatFailAreAFewMessages() throws Exception {
    for (int server = 0; server < 100; server++) {
      crash("s" + server);
      pass(server % 5 == 0 ? 1 : 0);
    }
    pass(60);
    assertEquals(3, taken.size());
    assertEquals(100, String.join("", taken).split("\"server_id\"", -1).length - 1);
  }

  @Test
  void aReceiverThatAsksForAPauseGetsItAndLosesNothing() throws Exception {
    status = 429;
    crash("chat");
    pass(10);
    revive("chat");
    status = 200;
    pass(100);
    assertEquals(1, attempts.get());
    pass(30);
    assertEquals(List.of("firing", "resolved"), field("/status"));
  }

  @Test
  void aSilentAgentIsToldAndEndsNoIncident() throws Exception {
    crash("chat");
    pass(10);
    agentLives = false;
    pass(45 + 180 + 10);
    agentLives = true;
    pass(30);
    assertEquals(List.of("firing", "firing", "resolved"), field("/status"));
    assertEquals(List.of("", "h", "h"), field("/silent_agents/0"));
  }

  @Test
  void pagerDutysIncidentEndsWithTheLastOfItsServers() throws Exception {
    restart(ReceiverFormat.PAGERDUTY);
    crash("a");
    crash("b");
    pass(10);
    revive("a");
    pass(30);
    assertEquals(List.of("trigger"), field("/event_action"));
    revive("b");
    pass(30);
    assertEquals(List.of("trigger", "resolve"), field("/event_action"));
    assertEquals(List.of("KEY", "KEY"), field("/routing_key"));
    assertEquals(field("/dedup_key").get(0), field("/dedup_key").get(1));
    assertTrue(field("/payload/summary").get(0).startsWith("Both servers"), taken::toString);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLACK", "WEBHOOK"})
  void aNameMentionsNobody(ReceiverFormat format) throws Exception {
    restart(format);
    crash("<!channel> @here");
    pass(10);
    String text = field("/text").get(0);
    assertTrue(
        text.contains("!channel") && !text.contains("<!channel") && !text.contains("@here"), text);
  }

  @Test
  void ntfyGetsPlainTextWithItsHighestPriority() throws Exception {
    restart(ReceiverFormat.NTFY);
    crash("chat");
    pass(10);
    assertTrue(taken.get(0).startsWith("chat on h: crashed. Crashed at"), taken::toString);
    assertEquals(List.of("5"), headers.get("Priority"));
  }

  @Test
  void aMaintenanceWindowHoldsBackOnlyWhatIsOverByItsEnd() throws Exception {
    Instant end = Instant.ofEpochMilli(Script.START + 60_000);
    script.fleet.judgeBy(
        new Objectives(
            List.of(
                Thresholds.forAll(
                    set -> {
                      set.ignored = EnumSet.allOf(IncidentKind.class);
                      set.until = end;
                    }))));
    crash("back");
    crash("dead");
    pass(30);
    revive("back");
    pass(25);
    assertEquals(List.of(), taken);
    pass(20);
    assertEquals(List.of("dead"), field("/incidents/0/server"));
  }

  @Test
  void aCrashLoopIsToldThreeTimesAndEndsAfterACalm() throws Exception {
    for (int round = 0; round < 30; round++) {
      crash("chat");
      pass(40);
      revive("chat");
      pass(40);
    }
    assertEquals(List.of("firing", "resolved", "firing", "resolved", "firing"), field("/status"));
    pass(600);
    assertEquals(List.of("firing", "resolved"), field("/status").subList(4, taken.size()));
  }
}
