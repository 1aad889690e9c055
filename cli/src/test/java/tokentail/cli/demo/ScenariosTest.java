package tokentail.cli.demo;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;

/**
 * The demo's fleet through the real pipeline: live, with a stop and a kill in mid-incident, and
 * replayed.
 */
@Tag("slow")
class ScenariosTest {
  private final ZonedDateTime start =
      ZonedDateTime.now(ZoneOffset.UTC).minusHours(1).withSecond(0).withNano(0);
  private static final Pattern ONSET =
      Pattern.compile(
          "llm_incident_start_timestamp_seconds\\{.*server=\"(.*?)\".*kind=\"(\\w+)\".*} (\\S+).*");

  @TempDir Path logs;

  private final String[] kafka = {
    "--bootstrap-servers=" + TestBroker.shared().bootstrapServers(),
    "--topic=" + TestBroker.shared().newTopic(),
    "--partitions=1",
    "--idle-after=1h"
  };

  @Test
  void liveExportAndAReplayFindTheSameIncidents() throws Exception {
    DemoFleet fleet = new DemoFleet(logs, start, Duration.ofMinutes(3));
    fleet.advanceTo(start.plusSeconds(100).toInstant());
    try (Tokentail run = start("run", logs.toString(), "--timezone=UTC", "--listen=127.0.0.1:0")) {
      awaitIncidents(run, 2);
      run.stop().succeeded();
    }
    fleet.advanceTo(start.plusSeconds(240).toInstant());
    try (Tokentail run = start("run", logs.toString(), "--timezone=UTC", "--listen=127.0.0.1:0")) {
      awaitIncidents(run, 3);
    }
    fleet.advanceTo(start.plusSeconds(590).toInstant());
    Map<String, Double> live;
    try (Tokentail run = start("run", logs.toString(), "--timezone=UTC", "--listen=127.0.0.1:0")) {
      live = awaitIncidents(run, 5);
    }

    assertEquals(
        Set.of(
            "agent-1 overloaded",
            "chat-2 slow",
            "chat-3 slower_than_peers",
            "search-1 cache_full",
            "search-2 crashed"),
        live.keySet());
    assertEquals(65, live.get("chat-2 slow") - start.toEpochSecond(), 25);
    try (Tokentail replay =
        start("replay", "--format=openmetrics", "--to=" + start.plusSeconds(601).toInstant())) {
      assertEquals(live, onsets(replay.awaitExit().succeeded().out()));
    }
  }

  @Test
  void anOldLogRaisesNothingUntilItIsWrittenAgain() throws Exception {
    String crash =
        "[2026-03-02 10:00:00] Scheduler hit an exception: Traceback\ntorch.OutOfMemoryError: CUDA out of memory.\n";
    Path log = Files.writeString(logs.resolve(".old"), crash);
    Files.setLastModifiedTime(log, FileTime.from(start.minusDays(90).toInstant()));
    log = Files.move(log, logs.resolve("old.log"));
    try (Tokentail run = start("run", logs.toString(), "--listen=127.0.0.1:0")) {
      String page =
          Await.until(
              "the state",
              run::metrics,
              text ->
                  text.contains("state=\"crashed\",} 1") && text.contains("tokentail_agent_up{"));
      assertTrue(page.contains("llm_server_stale{"));
      assertFalse(page.contains("llm_incident_active{"));

      Files.writeString(
          log, "[2026-03-02 11:00:00] server_args=ServerArgs(model_path='m')\n" + crash, APPEND);
      assertEquals(Set.of("old crashed"), awaitIncidents(run, 1).keySet());
    }
  }

  private Tokentail start(String... args) {
    return Tokentail.start(Stream.concat(Stream.of(args), Stream.of(kafka)).toArray());
  }

  private static Map<String, Double> awaitIncidents(Tokentail run, int count) {
    return Await.until(
        count + " incidents", () -> onsets(run.metrics()), open -> open.size() >= count);
  }

  /** By server and kind. */
  private static Map<String, Double> onsets(String samples) {
    Map<String, Double> onsets = new TreeMap<>();
    samples
        .lines()
        .map(ONSET::matcher)
        .filter(Matcher::matches)
        .forEach(
            line -> onsets.put(line.group(1) + " " + line.group(2), Double.valueOf(line.group(3))));
    return onsets;
  }
}
