package tokentail.ingest.tail;

import io.micrometer.core.instrument.Clock;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ObjIntConsumer;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.PathStatus.Problem;
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.parse.ParserSink;
import tokentail.ingest.parse.ReadTime;
import tokentail.ingest.parse.Skip;
import tokentail.ingest.tail.read.LogSink;
import tokentail.ingest.tail.read.NotALog;
import tokentail.ingest.tail.report.Reporter;

/** A log whose files can only be read through once, as with a pipe or the members of an archive. */
public final class StreamLog {
  private final TailSettings settings;
  private final Reporter reporter;
  private final Consumer<Observation> events;
  private final LogParser parser;
  private final byte[] buffer;
  private LogSink sink;
  private long fileId = -1;
  private String file = "";
  private LongSupplier modifiedMillis = Clock.SYSTEM::wallTime;
  private boolean binary;

  /** The buffer may be shared with other logs that are read on the same thread. */
  public StreamLog(
      TailSettings settings,
      ParserSettings server,
      Consumer<Observation> events,
      TailReport report,
      byte[] buffer) {
    this.settings = settings;
    this.events = events;
    this.buffer = buffer;
    reporter = report.reporter();
    sink = new LogSink(Path.of(""), settings.backfill(), reporter, Clock.SYSTEM, events);
    parser = new LogParser(server, new ToCurrentFile(), null);
    parser.lookAheadForStamps();
  }

  /**
   * Starts the log's next file, which is then {@linkplain #read read} and {@linkplain #end ended}.
   *
   * @param path the file's name in messages
   * @param file its name in events
   */
  public void begin(Path path, String file, LongSupplier modifiedMillis) {
    this.file = file;
    this.modifiedMillis = modifiedMillis;
    sink = new LogSink(path, settings.backfill(), reporter, Clock.SYSTEM, events);
    sink.named(file);
    binary = false;
    parser.open(++fileId, file, 0);
  }

  /** Parses text to its end, and shows each piece to {@code afterPiece} before it reads on. */
  public void read(InputStream text, ObjIntConsumer<byte[]> afterPiece) throws IOException {
    long offset = 0;
    for (int length; (length = text.read(buffer)) >= 0; offset += length) {
      boolean noText = sink.summary().events() == 0 && NotALog.isBinary(buffer, length);
      binary |= noText;
      if (noText && offset >= NotALog.LEAST_BYTES) {
        parser.open(fileId, file, offset + length);
      } else {
        parser.feedAll(buffer, 0, length, time());
      }
      afterPiece.accept(buffer, length);
    }
  }

  /**
   * Ends the file and says what it gave.
   *
   * @param problem what kept it from being read to its end, which the caller has reported
   */
  public PathStatus end(boolean last, @Nullable Problem problem) {
    ReadTime time = time();
    if (last) {
      parser.endOfInput(time);
    } else {
      parser.endOfFile(time);
    }
    boolean gaveEvents = sink.summary().events() > 0;
    if (problem == null && binary && !gaveEvents) {
      sink.notALog(sink.file(), "binary data");
    } else if (problem == null || gaveEvents) {
      reporter.caughtUp(sink.file(), sink.summary(), false, time.observedAtMillis());
    }
    PathStatus status = sink.summary().status(file);
    return problem == null
        ? status
        : new PathStatus(file, 1, status.linesRead(), status.linesRecognised(), problem);
  }

  /** Reports a failure to read the current file, and returns its kind. */
  public Problem failed(IOException error) {
    if (error instanceof EOFException || error instanceof ZipException) {
      reporter.damaged(sink.file(), 0);
      return Problem.DAMAGED;
    }
    reporter.unreadable(sink.file(), error);
    return Problem.UNREADABLE;
  }

  private ReadTime time() {
    return new ReadTime(Clock.SYSTEM.wallTime(), modifiedMillis.getAsLong(), true);
  }

  /** The parser lasts through all the files, while each file has its own counts and warnings. */
  private final class ToCurrentFile implements ParserSink {
    @Override
    public void event(Observation event) {
      sink.event(event);
    }

    @Override
    public void lines(long read, long recognised) {
      sink.lines(read, recognised);
    }

    @Override
    public void engineKnown() {
      sink.engineKnown();
    }

    @Override
    public boolean explains() {
      return sink.explains();
    }

    @Override
    public void wrapper(String name) {
      sink.wrapper(name);
    }

    @Override
    public void nearMiss(String reason, long offset) {
      sink.nearMiss(reason, offset);
    }

    @Override
    public void server(String name, String node, String engine) {
      sink.server(name, node, engine);
    }

    @Override
    public void skipped(Skip reason, long offset) {
      sink.skipped(reason, offset);
    }

    @Override
    public void advice(String message) {
      sink.advice(message);
    }
  }
}
