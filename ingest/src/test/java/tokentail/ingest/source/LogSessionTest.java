package tokentail.ingest.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.micrometer.core.instrument.MockClock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.events.Observation;

class LogSessionTest {
  @ParameterizedTest
  @CsvSource({
    // mode, --backfill-older, there at the start, minutes since the line, what the event is
    "FOLLOW, , false, 600, live",
    "FOLLOW, , true, 59, live",
    "FOLLOW, , true, 61, stale",
    "FOLLOW, PT30M, true, 31, backfill",
    "FOLLOW, PT30M, false, 31, live",
    "ONCE, , false, 0, backfill",
    "PARSE, , true, 600, live"
  })
  void marksOldLines(
      ReadSettings.Mode mode,
      Duration backfillOlder,
      boolean history,
      int minutes,
      String expected) {
    MockClock clock = Contexts.clock();
    long written = clock.wallTime();
    clock.add(Duration.ofMinutes(minutes));
    List<Observation> events = new ArrayList<>();
    LogSession session =
        new LogSession(
            Contexts.of(mode, backfillOlder, clock),
            SourceConfig.plain(ZoneOffset.UTC).parserSettings("host", "s", Map.of()),
            null,
            new FixedCursor("f", history, written),
            new LogSummary(),
            events::add);

    byte[] line = (Contexts.decodeLine(1) + "\n").getBytes(UTF_8);
    session.open(0, 0);
    session.feedAll(line, line.length, false);

    assertEquals(
        List.of(expected),
        events.stream()
            .map(event -> event.backfill() ? "backfill" : event.stale() ? "stale" : "live")
            .toList());
  }

  private record FixedCursor(String file, boolean history, long modifiedMillis)
      implements LogCursor {
    @Override
    public boolean isHistory(long offset) {
      return history;
    }
  }
}
