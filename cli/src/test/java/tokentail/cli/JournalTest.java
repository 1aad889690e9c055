package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Tokentail.Result;

/** The real journalctl over real journal files. */
@Tag("slow")
class JournalTest {
  @TempDir Path folder;
  private final TestBroker broker = TestBroker.shared();
  private final String topic = broker.newTopic();
  private final NumberedLog chat = new NumberedLog(Path.of("llm@chat"));
  private final NumberedLog code = new NumberedLog(Path.of("llm@code"));
  private Journal journal;

  @BeforeEach
  void createJournal() throws IOException {
    journal = new Journal(folder);
  }

  private Object[] ingest(String units, Object... more) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("config.yml"),
            "sources: [{journal: {units: %s, directory: '%s'}, server: '{unit}'}]"
                .formatted(units, journal.folder));
    return Stream.concat(
            Stream.of(
                "ingest",
                "--config",
                config,
                "--bootstrap-servers",
                broker.bootstrapServers(),
                "--topic",
                topic,
                "--partitions",
                1),
            Stream.of(more))
        .toArray();
  }

  private Journal add(NumberedLog log, int lines) {
    return journal.lines(log.server() + ".service", log.next(lines));
  }

  private Committed committed() {
    return new Committed(broker.bootstrapServers(), topic);
  }

  private static JsonNode awaitHeartbeat(Committed committed, Predicate<JsonNode> test) {
    return Await.until(
            "a heartbeat",
            () -> committed.ofType("heartbeat").stream().filter(test).findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  @Test
  void publishesOnceThroughAKillAndAVacuumBesideAFile() throws Exception {
    NumberedLog file = new NumberedLog(folder.resolve("plain.log")).append(100);
    add(chat, 20_000);
    Path first = add(code, 10).lines("other.service", NumberedLog.line(0)).write("first");
    try (Committed committed = committed()) {
      try (Tokentail killed = Tokentail.start(ingest("'llm@*'", file.path))) {
        Await.until("an event", () -> !committed.catchUp().tally(chat.server()).seen.isEmpty());
        List<ProcessHandle> children = killed.process().descendants().toList();
        killed.kill();
        // An orphan that nobody has reaped yet has no command.
        Await.until(
            "journalctl to end",
            () -> children.stream().allMatch(child -> child.info().command().isEmpty()));
      }
      try (Tokentail agent = Tokentail.start(ingest("'llm@*'", file.path))) {
        committed.assertHolds(code);
        add(chat, 5).write("first");
        committed.assertHolds(chat);
        assertFalse(agent.stop().succeeded().err().contains("warning"), agent.err());
      }
      Files.delete(first);
      add(chat, 5).write("second");
      try (Tokentail agent = Tokentail.start(ingest("'llm@*'", file.path))) {
        committed.assertHolds(chat);
        committed.assertHolds(file.append(1));
        agent.awaitMessage("is no longer in the journal");
        agent.stop().succeeded();
        List<JsonNode> beats = committed.ofType("heartbeat");
        assertEquals(1, beats.get(beats.size() - 1).path("gaps").asInt());
      }
      assertTrue(committed.tally("other").seen.isEmpty());
    }
  }

  @Test
  void loadsOddMessagesOnceAndGoesOnUnderOtherUnits() throws Exception {
    String unit = chat.server() + ".service";
    add(chat, 2).message(unit, new byte[] {(byte) 0xff, 0, 1});
    journal.message(unit, ("\033[0m" + chat.next(1).strip()).getBytes(UTF_8));
    journal.lines(unit, chat.next(1).strip() + " ".repeat(100_000));
    add(code, 3).lines(unit, "x".repeat(17 << 20)).write("first");
    Result first = Tokentail.run(ingest("llm@chat", "--once")).succeeded();
    assertTrue(first.err().contains("limit of 16 MiB"), first.err());

    add(chat, 2).systemdSays(unit, "Main process exited, code=killed, status=9/KILL");
    journal.systemdSays(unit, "Failed with result 'oom-kill'.").write("first");
    Tokentail.run(ingest("'llm@*'", "--once")).succeeded();
    try (Committed committed = committed()) {
      committed.assertHolds(chat);
      committed.assertHolds(code);
      List<JsonNode> lives = committed.ofType("lifecycle");
      assertEquals(1, lives.size(), lives.toString());
      assertEquals(chat.server(), lives.get(0).path("server").asText());
      assertEquals("oom", lives.get(0).path("reason").asText());
    }
  }

  @Test
  void reportsAMissingJournalAndThenMarksItsOldEntriesStale() throws Exception {
    journal.skip(Duration.ofDays(-2));
    add(chat, 1).systemdSays("llm@chat.service", "Failed with result 'signal'.").write("first");
    Path away = Files.move(journal.folder, folder.resolve("away"));
    try (Tokentail agent = Tokentail.start(ingest("llm@chat"));
        Committed committed = committed()) {
      agent.awaitMessage("No such file or directory");
      awaitHeartbeat(
          committed, beat -> beat.at("/paths/0/problem").asText().equals("no_such_path"));
      Files.createDirectory(journal.folder);
      agent.awaitMessage("found no journal files");
      Files.move(away, journal.folder, StandardCopyOption.ATOMIC_MOVE);
      committed.assertHolds(chat);
      assertTrue(
          Await.until("the crash", () -> committed.ofType("lifecycle").get(0), any -> true)
              .path("stale")
              .asBoolean());
      awaitHeartbeat(
          committed,
          beat ->
              beat.at("/paths/0/lines_read").asInt() == 2
                  && beat.has("read_through")
                  && !beat.has("behind"));
    }
  }

  @Test
  void saysThatJournalctlIsMissing() throws Exception {
    try (Tokentail agent =
        Tokentail.start(List.of(), Map.of("PATH", folder.toString()), ingest("vllm", "--once"))) {
      Result result = agent.awaitExit();
      assertEquals(1, result.status());
      assertTrue(result.err().contains("journalctl cannot be run"), result.err());
    }
  }

  @Test
  void readsAMachineWhoseEntriesArriveAfterLaterOnesOfAnother() throws Exception {
    try (Committed committed = committed()) {
      for (int start = 0; start < 2; start++) {
        add(chat, 5).write("remote-gpu7");
        try (Tokentail agent = Tokentail.start(ingest("'llm@*'"))) {
          for (int round = 0; round < 2; round++) {
            committed.assertHolds(chat);
            journal.on("gpu8").skip(Duration.ofSeconds(-3));
            add(code, 5).write("remote-gpu8");
            committed.assertHolds(code);
            journal.on("gpu7").skip(Duration.ofSeconds(3));
            add(chat, 5).write("remote-gpu7");
          }
          assertFalse(agent.stop().succeeded().err().contains("warning"), agent.err());
        }
      }
    }
  }

  @Test
  void joinsALineThatJournaldCutAlsoAcrossARestart() throws Exception {
    String unit = chat.server() + ".service";
    String line = chat.next(1);
    journal
        .piece(unit, "[2026-03-02 10:00:00] Receive: obj=GenerateReqInput(text='")
        .lines(unit, NumberedLog.line(7).strip() + "')")
        .piece(unit, line.substring(0, 20))
        .piece(unit, line.substring(20, 50))
        .systemdSays(unit, "Reloading.");
    add(code, 1).write("first");
    Tokentail.run(ingest("'llm@*'", "--once")).succeeded();
    journal.lines(unit, line.substring(50)).write("first");
    Tokentail.run(ingest("'llm@*'", "--once")).succeeded();

    try (Committed committed = committed()) {
      assertEquals("{0}", committed.catchUp().tally(chat.server()).seen.toString());
      committed.assertHolds(code);
    }
  }
}
