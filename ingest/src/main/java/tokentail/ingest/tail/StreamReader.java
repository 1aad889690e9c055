package tokentail.ingest.tail;

import io.micrometer.core.instrument.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.ingest.compress.Compression;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.tail.find.Rotation;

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
    read(input, name, settings, zone, events, report, (bytes, length) -> whenIdle.run());
  }

  /** As above, but shows each piece of text to {@code afterPiece}, and says what the pipe gave. */
  public static PathStatus read(
      InputStream input,
      String name,
      TailSettings settings,
      ZoneId zone,
      Consumer<Observation> events,
      TailReport report,
      ObjIntConsumer<byte[]> afterPiece) {
    Path path = Path.of(name).toAbsolutePath();
    ParserSettings server =
        new ParserSettings(settings.host(), serverOf(path), false, Map.of(), null, zone, 1);
    StreamLog log = new StreamLog(settings, server, events, report, new byte[256 << 10]);
    log.begin(path, path.toString(), Clock.SYSTEM::wallTime);
    PathStatus.Problem problem = null;
    try (InputStream text = Compression.textOf(input)) {
      log.read(text, afterPiece);
    } catch (IOException e) {
      problem = log.failed(e);
    }
    return log.end(/* last= */ true, problem);
  }

  /** The name of the server that writes to a pipe. */
  public static String serverOf(Path pipe) {
    return Rotation.withoutExtension(Compression.withoutSuffix(pipe.getFileName().toString()));
  }
}
