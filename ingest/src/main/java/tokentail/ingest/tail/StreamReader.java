package tokentail.ingest.tail;

import io.micrometer.core.instrument.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;
import java.util.function.Consumer;
import tokentail.events.Observation;
import tokentail.ingest.compress.Compression;
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.parse.ReadTime;
import tokentail.ingest.tail.find.Rotation;
import tokentail.ingest.tail.read.LogSink;
import tokentail.ingest.tail.report.Reporter;

/** Parses a pipe, which has no identity, no rotations and no position. */
public final class StreamReader {
  private StreamReader() {}

  /**
   * Reads to the end, and closes the input. {@code whenIdle} runs before each read that may block.
   */
  public static void read(
      InputStream input,
      String name,
      TailSettings settings,
      ZoneId zone,
      Consumer<Observation> events,
      TailReport report,
      Runnable whenIdle) {
    Path path = Path.of(name).toAbsolutePath();
    Reporter reporter = report.reporter();
    String server =
        Rotation.withoutExtension(Compression.withoutSuffix(path.getFileName().toString()));
    LogSink sink = new LogSink(path, settings.backfill(), reporter, Clock.SYSTEM, events);
    LogParser parser =
        new LogParser(
            new ParserSettings(settings.host(), server, false, Map.of(), null, zone, 1),
            sink,
            null);
    parser.lookAheadForStamps();
    parser.open(0, path.toString(), 0);
    byte[] buffer = new byte[256 << 10];
    try (InputStream text = Compression.textOf(input)) {
      for (int length; (length = text.read(buffer)) >= 0; ) {
        for (int from = 0; from < length || parser.backlogged(); ) {
          from += parser.feed(buffer, from, length, now());
        }
        whenIdle.run();
      }
    } catch (IOException e) {
      reporter.unreadable(path, e);
    }
    parser.endOfInput(now());
    reporter.caughtUp(path, sink.summary(), false, now().observedAtMillis());
  }

  private static ReadTime now() {
    long now = Clock.SYSTEM.wallTime();
    return new ReadTime(now, now, true);
  }
}
