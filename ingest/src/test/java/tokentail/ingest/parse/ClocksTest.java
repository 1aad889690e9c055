package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tokentail.ingest.parse.own.SourceFormats;

/** Times that a line does not wholly give. */
class ClocksTest {
  private static final String WORKS = " I slot launch_slot_: id  0 | task 0 | processing task\n";

  private static List<String> timesOf(String log, boolean canReadAhead) {
    byte[] bytes = log.getBytes(UTF_8);
    Reading reading = new Reading();
    if (canReadAhead) {
      reading.parser.lookAheadIn(
          new LookAhead.Text() {
            @Override
            public int read(long offset, byte[] into) {
              int length = (int) Math.min(into.length, bytes.length - offset);
              System.arraycopy(bytes, (int) offset, into, 0, length);
              return length;
            }

            @Override
            public long size() {
              return bytes.length;
            }
          });
    }
    return reading.append(bytes).end().field("time");
  }

  @Test
  void uptimesAreDatedBackFromTheFilesTimeAcrossRestarts() {
    String log =
        "90.00.000.000"
            + WORKS
            + "150.00.000.000"
            + WORKS
            + "0.01.000.000"
            + WORKS
            + "10.01.000.000"
            + WORKS;
    assertEquals(
        List.of(
            "2026-03-20T10:50:00Z",
            "2026-03-20T11:50:00Z",
            "2026-03-20T11:50:00Z",
            "2026-03-20T12:00:00Z"),
        timesOf(log, true));
  }

  @Test
  void uptimesFromAPipeKeepTheirDistances() {
    assertEquals(
        List.of("2026-03-20T12:00:00Z", "2026-03-20T12:05:00Z"),
        timesOf("1.00.000.000" + WORKS + "6.00.000.000" + WORKS, false));
  }

  @Test
  void aBacklogGoesOnFromTheLinesThatWereReadAsTheyCame() {
    Reading log = new Reading();
    byte[] live = ("1.00.000.000" + WORKS).getBytes(UTF_8);
    long earlier = Reading.NOW - 3_600_000;
    log.parser.feedAll(live, 0, live.length, new ReadTime(earlier, earlier, false));
    log.stream(("21.00.000.000" + WORKS).getBytes(UTF_8));
    assertEquals(List.of("2026-03-20T11:00:00Z", "2026-03-20T11:20:00Z"), log.field("time"));
  }

  @Test
  void aWrappersStampBeatsTheUptime() {
    assertEquals(
        List.of("2026-01-02T03:04:05Z"),
        timesOf("2026-01-02T03:04:05Z 9.00.000.000" + WORKS, true));
  }

  @Test
  void syslogsStampsTakeTheYearAndTheZoneOfTheLinesBesideThem() {
    String log =
        """
        Dec 31 23:59:00 box ollama[8]: time=2023-12-31T23:59:00.000+05:30 level=INFO source=routes.go:1 msg="Listening on [::]:11434 (version 0.32.0)"
        Jan  1 00:01:00 box systemd[1]: Stopping Ollama Service...
        """;
    assertEquals(List.of("2023-12-31T18:29:00Z", "2023-12-31T18:31:00Z"), timesOf(log, false));
  }

  @Test
  void theRoutersStampsAreInUtcWhateverTheZone() {
    ParserSettings tokyo =
        new ParserSettings(
            "host",
            "server",
            false,
            Map.of(),
            null,
            ZoneId.of("Asia/Tokyo"),
            1,
            0,
            SourceFormats.NONE);
    Reading log =
        new Reading(tokyo)
            .append(
                "2026-03-19 06:00:01  INFO smg::server: src/server.rs:1: Starting server on 0.0.0.0:1\n");
    assertEquals(List.of("2026-03-19T06:00:01Z"), log.end().field("time"));
  }
}
