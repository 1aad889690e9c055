package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Notifications, {@code status}, {@code check} and reloads, with the real program. */
class DailyUseTest {
  private static final String LINE =
      "Decode batch, #running-req: 4, #token: 900, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0\n";
  private static final String CRASH =
      "Scheduler hit an exception: Traceback\ntorch.OutOfMemoryError: CUDA out of memory.\n";

  @TempDir Path folder;
  private final List<String> messages = new CopyOnWriteArrayList<>();
  private volatile int status = 200;
  private HttpServer receiver;
  private String url;

  @BeforeEach
  void listen() throws IOException {
    receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/",
        exchange -> {
          if (status == 200) {
            JsonNode message = new ObjectMapper().readTree(exchange.getRequestBody());
            messages.add(
                message.path("status").asText() + " " + message.at("/incidents/0/server").asText());
          }
          exchange.sendResponseHeaders(status, -1);
          exchange.close();
        });
    receiver.start();
    url = "http://127.0.0.1:" + receiver.getAddress().getPort() + "/PLANTED";
  }

  @AfterEach
  void stop() {
    receiver.stop(0);
  }

  private Path log(String server, String text) throws IOException {
    String stamp =
        DateTimeFormatter.ofPattern("'['yyyy-MM-dd HH:mm:ss'] '", Locale.ROOT)
            .format(ZonedDateTime.now(ZoneOffset.UTC));
    return Files.writeString(
        folder.resolve(server + ".log"),
        stamp + text,
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  private Path config(String yaml) throws IOException {
    return Files.writeString(
        folder.resolve("tokentail.yml"), yaml.replace("DIR", folder.toString()));
  }

  /** Under nohup, every child ignores SIGHUP unless it is started with this command. */
  private static List<String> hearingHangUps() throws Exception {
    List<String> reset = List.of("env", "--default-signal=HUP");
    return new ProcessBuilder("sh", "-c", "kill -HUP $$").start().waitFor() == 0
        ? reset
        : List.of();
  }

  private static void hangUp(Tokentail run) throws Exception {
    assertEquals(
        0, new ProcessBuilder("sh", "-c", "kill -HUP " + run.process().pid()).start().waitFor());
  }

  @Test
  @Tag("slow")
  void aCrashIsToldOnceThroughAnOutageAReloadAndARestart() throws Exception {
    log("chat", "server_args=ServerArgs(model_path='m')\n");
    log("chat", LINE);
    String both =
        "sources: [{paths: [DIR/chat.log]}, {paths: [DIR/code.log]}]\nnotify: [{url: '"
            + url
            + "'}]\n";
    Object[] args = {
      "run",
      "--config",
      config(both.replace(", {paths: [DIR/code.log]}", "")),
      "--timezone=UTC",
      "--listen=127.0.0.1:0",
      "--data-dir",
      folder.resolve("data")
    };
    try (Tokentail run =
        new Tokentail(hearingHangUps(), Main.class.getName(), List.of(), Map.of(), args)) {
      Await.until(
          "a healthy fleet",
          () -> Tokentail.inProcess("status", run.url()),
          result -> result.status() == 0 && result.out().contains("1 serving"));
      status = 503;
      log("chat", CRASH);
      Tokentail.Result troubled =
          Await.until(
              "the receiver's trouble",
              () -> Tokentail.inProcess("status", run.url()),
              result -> result.out().contains("it answers 503"));
      assertEquals(3, troubled.status());
      assertTrue(
          troubled.out().contains("crashed: Crashed at")
              && troubled.out().lines().allMatch(line -> line.length() <= 80),
          troubled.out());
      assertTrue(
          run.metrics().contains("tokentail_notifications_failing{receiver=\"webhook-1\",} 1"));
      assertFalse((run.err() + run.metrics() + run.get("/status.json").body()).contains("PLANTED"));
      status = 200;
      Await.until("the message", () -> !messages.isEmpty());

      config(both + "idle-after: banana");
      hangUp(run);
      run.awaitMessage("Not reloaded");
      log("code", LINE);
      log("code", CRASH);
      config(both);
      hangUp(run);
      Await.until("the new source's crash", () -> messages.contains("firing code"));
      assertTrue(run.metrics().contains("tokentail_ingest_files 2"));
      assertTrue(
          run.metrics()
              .lines()
              .filter(line -> line.startsWith("llm_crashes_total") && line.contains("oom"))
              .allMatch(line -> line.endsWith(" 1.0") || line.endsWith(" 1")));
      config(both.replace(", {paths: [DIR/code.log]}", ""));
      hangUp(run);
      Await.until(
          "the end of the source that was taken out", () -> messages.contains("resolved code"));
      run.stop().succeeded();
    }
    log("chat", "server_args=ServerArgs(model_path='m')\n");
    log("chat", "The server is fired up and ready to roll!\n");
    try (Tokentail run = Tokentail.start(args)) {
      Await.until("the end", () -> messages.contains("resolved chat"));
      run.stop().succeeded();
    }
    assertEquals(List.of("firing chat", "firing code", "resolved code", "resolved chat"), messages);
  }

  @Test
  void checkSaysWhatMatchesAndTriesTheReceiver() throws IOException {
    log("chat", "server_args=ServerArgs(model_path='m-8b')\n");
    log("code", LINE);
    Path file =
        config(
            """
        sources: [{paths: ['DIR/*.log'], labels: {team: a}}]
        objectives: [{match: {model: 'm-*'}, ignore: any, until: '2020-01-01T00:00:00Z'}, {match: {team: b}}]
        """);
    String out =
        Tokentail.inProcess("check", "--config", file, "--notify", url, "--notify-test")
            .succeeded()
            .out();
    assertEquals(
        List.of(
            "Objective 1: 1 server (chat), but ended at 2020-01-01T00:00:00Z",
            "Objective 2: no server in the files so far",
            "Receiver webhook-1: every server",
            "  It took the trial message",
            "No mistake was found."),
        out.lines().skip(1).toList());
    assertTrue(out.startsWith("Source " + folder + "/*.log: 2 files"), out);
    assertEquals(1, messages.size());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "idle-after: banana | banana",
        "objectives: [{match: {modle: x}}] | did you mean \"model\"",
        "objectives: [{until: tomorrow}] | a time with its zone",
        "kafka-config: DIR/absent | cannot read",
        "notify: [{url: 'PLANTED'}] | no URL",
        "notify: [{url: 'https://events.pagerduty.com/PLANTED'}] | integration key",
        "notify: [{url-file: DIR/absent}] | url-file"
      })
  void checkFindsAMistakeAndRepeatsNoSecret(String yaml, String message) throws IOException {
    Tokentail.Result result =
        Tokentail.inProcess(
            "check", "--config", config("sources: [{paths: [DIR/a.log]}]\n" + yaml));
    assertEquals(2, result.status(), result.err());
    assertTrue(result.err().contains(message) && !result.err().contains("PLANTED"), result.err());
  }

  @Test
  void aMistypedCommandGetsTheRightOneAndHelpKeepsToWhatMatters() {
    assertTrue(Tokentail.inProcess("reprot").err().contains("did you mean report?"));
    String help = Tokentail.run("report", "--help").out();
    assertTrue(help.contains("--fail-on") && !help.contains("--retention="), help);
  }
}
