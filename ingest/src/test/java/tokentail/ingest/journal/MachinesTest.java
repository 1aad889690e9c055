package tokentail.ingest.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.MockClock;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tokentail.events.Observation;
import tokentail.ingest.source.Contexts;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.SourceConfig;
import tokentail.ingest.source.SourceContext;

/** Runs of journalctl, as the entries that it prints, from one stored position to the next. */
class MachinesTest {
  private static final JournalSpec SPEC =
      new JournalSpec(
          List.of("llm*"), "/journals", List.of(), null, false, SourceConfig.plain(ZoneOffset.UTC));

  private final MockClock clock = Contexts.clock();
  private final long startMillis = clock.wallTime();
  private final List<Observation> events = new ArrayList<>();
  private final Map<String, JournalPosition> stored = new HashMap<>();
  private final SourceContext source = Contexts.of(ReadSettings.Mode.FOLLOW, null, clock);
  private Machines machines = started();

  private Machines started() {
    return new Machines(
        SPEC, unit -> false, Map.copyOf(stored), new JournalContext(source, null, events::add));
  }

  private void restart() {
    machines.all().forEach(log -> stored.put(log.storedAs, log.position()));
    machines = started();
  }

  private MachineLog only() {
    return machines.listed(List.of("a")).get(0);
  }

  private ObjectNode entry(String machine, int number, String message) {
    long micros = (startMillis + number) * 1000;
    return JsonNodeFactory.instance
        .objectNode()
        .put(
            "__CURSOR",
            "s=%s;i=%x;b=%s;m=%x;t=%x;x=1".formatted(machine, number, machine, number, micros))
        .put("__REALTIME_TIMESTAMP", Long.toString(micros))
        .put("_HOSTNAME", machine)
        .put("_SYSTEMD_UNIT", "llm.service")
        .put("_STREAM_ID", "1")
        .put("MESSAGE", message);
  }

  private ObjectNode decode(String machine, int number) {
    return entry(machine, number, Contexts.decodeLine(number));
  }

  /** Returns the arguments that selected the run's entries. */
  private static List<String> run(MachineLog log, ObjectNode... entries) throws IOException {
    List<String> arguments = log.begin();
    String printed = Stream.of(entries).map(entry -> entry + "\n").collect(Collectors.joining());
    EntryStream stream = new EntryStream(new ByteArrayInputStream(printed.getBytes(UTF_8)), false);
    for (Entry entry; (entry = stream.next()) != null; ) {
      log.take(entry);
    }
    log.reachedEnd();
    return arguments;
  }

  @Test
  void goesOnAfterTheLastEntryWithoutRepeatingIt() throws IOException {
    run(only(), decode("a", 1), decode("a", 2));
    restart();

    List<String> arguments = run(only(), decode("a", 2), decode("a", 3));

    assertEquals(
        List.of("--cursor=" + decode("a", 2).get("__CURSOR").asText(), "_HOSTNAME=a"), arguments);
    assertEquals(List.of(1L, 2L, 3L), Contexts.running(events));
    assertEquals(0, source.report().gaps());
  }

  @Test
  void countsOneGapIfTheLastEntryWasVacuumedMeanwhile() throws IOException {
    run(only(), decode("a", 1));
    restart();

    run(only(), decode("a", 5));
    run(only(), decode("a", 5), decode("a", 6));

    assertEquals(List.of(1L, 5L, 6L), Contexts.running(events));
    assertEquals(1, source.report().gaps());
  }

  @Test
  void readsAMachineWhoseEntriesAreOlderThanAnothers() throws IOException {
    run(only(), decode("a", 9));
    restart();

    assertEquals(
        List.of("_HOSTNAME=b"), run(machines.listed(List.of("a", "b")).get(1), decode("b", 1)));
    assertEquals(List.of(9L, 1L), Contexts.running(events));
  }

  @Test
  void joinsALineThatJournaldCutAcrossARestart() throws IOException {
    String line = Contexts.decodeLine(7);
    ObjectNode start = entry("a", 1, line.substring(0, 40)).put("_LINE_BREAK", "line-max");
    run(only(), start);
    restart();

    run(only(), start, entry("a", 2, line.substring(40)));

    assertEquals(List.of(7L), Contexts.running(events));
  }

  @Test
  void entriesOverAnHourOldAtTheFirstStartAreStale() throws IOException {
    clock.add(Duration.ofHours(2));
    machines = started();

    run(only(), decode("a", 1), decode("a", 7_000_000));

    assertEquals(List.of(true, false), events.stream().map(Observation::stale).toList());
  }
}
