package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.broker.Nodes;

/** {@code tokentail run} with its own embedded broker. */
@Tag("slow")
class RunTest {
  private static final String ACCESS =
      "[2026-03-02 10:00:00] INFO:     127.0.0.1:5000 - \"POST /generate HTTP/1.1\" 200 OK\n";
  private static final String HTTP_REQUESTS = "llm_http_requests_total";

  @TempDir Path folder;

  /** A broker on a given port asks for no password, so the tests can read its topics. */
  private final int brokerPort = Nodes.freePort();

  private Tokentail run() {
    return Tokentail.start(
        "run",
        folder,
        Project.root().resolve("examples/logs"),
        "--data-dir",
        folder.resolve("data"),
        "--broker-port",
        brokerPort,
        "--listen",
        "127.0.0.1:0");
  }

  @Test
  void carriesOnAfterAStopAndAfterAKill() throws Exception {
    NumberedLog log = new NumberedLog(folder.resolve("numbered.log")).append(10);
    Files.writeString(folder.resolve("access.log"), ACCESS.repeat(3));
    String access = "server=\"access\"";
    try (Tokentail first = run()) {
      Page.await(first, 3, HTTP_REQUESTS, access);
      first.awaitMessage("numbered.log: 10 decode batches (sglang); the last ");
      String said = first.stop().succeeded().err();
      assertFalse(said.contains("warning") || said.contains("error"), said);
    }
    try (Tokentail second = run()) {
      Page.await(second, 3, HTTP_REQUESTS, access);
      second.awaitMessage("numbered.log: nothing new");
      Files.writeString(folder.resolve("access.log"), ACCESS, StandardOpenOption.APPEND);
      Page.await(second, 4, HTTP_REQUESTS, access);
    }
    log.append(10);
    try (Tokentail third = run()) {
      assertEquals(
          4,
          Page.sum(
              Page.await(third, 19, "llm_used_tokens", "server=\"numbered\""),
              HTTP_REQUESTS,
              access));
      try (Committed committed = new Committed(brokerOf(third), "tokentail.events")) {
        committed.assertHolds(log);
      }
    }
  }

  @Test
  void suitsPromtoolAndKcatAndHandsItsBrokerOn(@TempDir Path elsewhere) throws Exception {
    Path promtool = Programs.require("promtool");
    Path kcat = Programs.require("kcat");
    NumberedLog log = new NumberedLog(elsewhere.resolve("joined.log")).append(10);
    try (Tokentail run = run()) {
      String broker = brokerOf(run);
      try (Tokentail joiner =
          Tokentail.start(
              "ingest", elsewhere, "--data-dir", folder.resolve("data"), "--host-name", "other")) {
        assertEquals(broker, brokerOf(joiner));
        Path page =
            Files.writeString(
                folder.resolve(".page"),
                Page.await(run, 9, "llm_used_tokens", "server=\"joined\""));
        assertEquals(
            "",
            output(
                new ProcessBuilder(promtool.toString(), "check", "metrics")
                    .redirectInput(page.toFile())));
        String events =
            output(
                new ProcessBuilder(
                    kcat.toString(), "-Cqe", "-b", broker, "-t", "tokentail.events"));
        assertEquals(
            10, events.lines().filter(line -> line.contains("\"server\":\"joined\"")).count());

        run.stop().succeeded();
        try (Committed committed = new Committed(broker, "tokentail.events")) {
          committed.assertHolds(log.append(10));
        }
      }
    }
  }

  private static String brokerOf(Tokentail command) {
    command.awaitMessage("Kafka:");
    return Pattern.compile("Kafka: +(\\S+)")
        .matcher(command.err())
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  private static String output(ProcessBuilder command) throws IOException, InterruptedException {
    Process process = command.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), output);
    return output;
  }
}
