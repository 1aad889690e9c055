package tokentail.ingest.tail;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.PathStatus.Problem;
import tokentail.ingest.compress.Compression;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.source.LogCursor;
import tokentail.ingest.source.LogSession;
import tokentail.ingest.source.LogSummary;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.tail.read.NotALog;

/** A log whose files can only be read through once, as with a pipe or the members of an archive. */
public final class StreamLog {
  private final SourceContext context;
  private final LogSession session;
  private final byte[] buffer;
  private long fileId = -1;
  private Path path = Path.of("");
  private String file = "";
  private LongSupplier modifiedMillis = () -> 0;
  private boolean binary;

  /** The buffer may be shared with other logs that are read on the same thread. */
  public StreamLog(
      SourceContext context, ParserSettings server, Consumer<Observation> events, byte[] buffer) {
    this.context = context;
    this.buffer = buffer;
    session = new LogSession(context, server, null, new CurrentFile(), new LogSummary(), events);
    session.parser().lookAheadForStamps();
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
    this.path = path;
    session.newSummary();
    binary = false;
    session.open(++fileId, 0);
  }

  /** Parses text to its end, and shows each piece to {@code afterPiece} before it reads on. */
  public void read(InputStream text, ObjIntConsumer<byte[]> afterPiece) throws IOException {
    long offset = 0;
    for (int length; (length = text.read(buffer)) >= 0; offset += length) {
      boolean noText = session.summary().events() == 0 && NotALog.isBinary(buffer, length);
      binary |= noText;
      if (noText && offset >= NotALog.LEAST_BYTES) {
        session.open(fileId, offset + length);
      } else {
        session.feedAll(buffer, length, true);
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

    if (last) {
      session.endOfInput();
    } else {
      session.endOfFile();
    }
    boolean gaveEvents = session.summary().events() > 0;
    if (problem == null && binary && !gaveEvents) {
      context.report().notALog(path, "binary data", session.summary());
    } else if (problem == null || gaveEvents) {
      context.report().caughtUp(path, session.summary(), false, context.clock().wallTime());
    }
    PathStatus status = session.summary().status(file);
    return problem == null
        ? status
        : new PathStatus(file, 1, status.linesRead(), status.linesRecognised(), problem);
  }

  /** Reports a failure to read the current file, and returns its kind. */
  public Problem failed(IOException error) {
    if (Compression.isDamage(error)) {
      context.report().damaged(path, 0);
      return Problem.DAMAGED;
    }
    context.report().unreadable(path, error);
    return Problem.UNREADABLE;
  }

  private final class CurrentFile implements LogCursor {
    @Override
    public String file() {
      return file;
    }

    @Override
    public String name() {
      return path.toString();
    }

    @Override
    public boolean isHistory(long offset) {
      return true;
    }

    @Override
    public long modifiedMillis() {
      return modifiedMillis.getAsLong();
    }
  }
}
