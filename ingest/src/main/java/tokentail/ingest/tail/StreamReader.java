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
import tokentail.ingest.names.Rotation;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.source.SourceConfig;
import tokentail.ingest.source.SourceContext;

/** Parses a pipe, which has no identity, no rotations and no position. */
public final class StreamReader {
  private StreamReader() {}

  /**
   * Reads to the end, shows each piece of text to {@code afterPiece}, closes the input, and says
   * what it gave.
   */
  public static PathStatus read(
      InputStream input,
      String name,
      SourceContext context,
      ZoneId zone,
      Consumer<Observation> events,
      ObjIntConsumer<byte[]> afterPiece) {
    Path path = Path.of(name).toAbsolutePath();
    ParserSettings server =
        SourceConfig.plain(zone).parserSettings(context.host(), serverOf(path), Map.of());
    StreamLog log = new StreamLog(context, server, events, new byte[256 << 10]);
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
