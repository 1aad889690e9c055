package tokentail.ingest;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.Observation;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.tail.Position;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.Tailer;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

/** Today's tailer starts from the positions that the first release stored. */
class ReleasedPositionsTest {
  private static final Path FIXTURES = Released.FOLDER.resolve("positions");

  /** Where the logs were when the release read them. */
  private static final String RECORDED_IN = "/tmp/tokentail-fixture";

  private static final Instant RESTART = Instant.parse("2026-03-20T12:00:23Z");
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  @TempDir Path temporary;

  @ParameterizedTest
  @ValueSource(
      strings = {"mid-file.log", "rotated.log", "fragments.log", "sweep.json", "runs.json"})
  void givesWhatTheReleaseWouldHaveGivenNext(String name) throws IOException {
    for (String line : lines("modified.tsv")) {
      String[] file = line.split("\t", -1);
      Path copy =
          Files.copy(FIXTURES.resolve("files").resolve(file[0]), temporary.resolve(file[0]));
      Files.setLastModifiedTime(copy, FileTime.from(Instant.parse(file[1])));
    }
    String log = temporary.toRealPath().resolve(name).toString();
    FileSpec source = FileSpec.of(List.of(new PathGlob(log)), List.of(), ZoneOffset.UTC);
    TailSettings settings = new TailSettings(List.of(source), List.of(), 100, 1 << 30);
    var reading =
        new ReadSettings("host", ReadSettings.Mode.FOLLOW, null, null, Duration.ofDays(7));
    MockClock clock = new MockClock();
    clock.add(Duration.ofMillis(RESTART.toEpochMilli()));
    List<Observation> events = new ArrayList<>();
    SourceContext context = SourceContext.of(reading, new SimpleMeterRegistry(), clock);
    Reporter report = context.report();

    try (Tailer tailer =
        new Tailer(settings, List.of(position(log)), Set.of(), events::add, context)) {
      for (int tick = 0; tick < 75; tick++) {
        clock.add(Duration.ofMillis(400));
        tailer.watch();
        tailer.read(() -> true);
      }
    }

    Released.assertSameEvents(
        lines("events.jsonl").stream().filter(event -> event.contains(log)).toList(), events, name);
    assertEquals(0, report.lostBytes());
  }

  private Position position(String log) throws IOException {
    Map<String, String> values = new HashMap<>();
    for (String line : lines("records.tsv")) {
      String[] record = line.split("\t", -1);
      if (record[1].equals(log)) {
        values.put(record[0], record[2]);
      }
    }
    Position position = JSON.readValue(values.get("log"), Position.class);
    return values.containsKey("rotated")
        ? position.with(JSON.readValue(values.get("rotated"), Position.Rotated.class))
        : position;
  }

  private List<String> lines(String fixture) throws IOException {
    String text = Files.readString(FIXTURES.resolve(fixture));
    return text.replace(RECORDED_IN, temporary.toRealPath().toString()).lines().toList();
  }
}
