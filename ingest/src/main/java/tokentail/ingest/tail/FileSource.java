package tokentail.ingest.tail;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.Source;
import tokentail.ingest.source.Advance;
import tokentail.ingest.source.Farewell;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.source.ReadThroughTimes;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.source.SourceReader;
import tokentail.ingest.source.SourceReader.Status;
import tokentail.ingest.source.StoredPositions;

/** Files as a source. A log's name is the real path at which it is written. */
public final class FileSource implements LogSource {
  private final TailSettings settings;
  private final SourceContext context;
  private @Nullable Tailer tailer;
  private List<Source> dropped = List.of();

  public FileSource(TailSettings settings, SourceContext context) {
    this.settings = settings;
    this.context = context;
  }

  @Override
  public List<JsonNode> claim() {
    return FileSourceClaim.of(settings.sources());
  }

  @Override
  public Set<String> sharedWith(List<JsonNode> otherClaim) {
    Set<Path> theirs = FileSourceClaim.logs(otherClaim);
    return theirs.isEmpty()
        ? Set.of()
        : FileSourceClaim.logs(claim()).stream()
            .filter(theirs::contains)
            .map(Path::toString)
            .collect(Collectors.toSet());
  }

  @Override
  public SourceReader open(StoredPositions stored, Set<String> taken, Consumer<Observation> sink) {
    dropped.forEach(server -> Farewell.say(server, context.clock().wallTime(), sink));
    FileSourcePositions positions = new FileSourcePositions();
    Set<Path> refused = taken.stream().map(Path::of).collect(Collectors.toSet());
    tailer = new Tailer(settings, positions.load(stored), refused, sink, context);
    return new Reader(tailer, positions, context.report());
  }

  /**
   * Takes the place of a source that has stopped. Returns whether some of that one's servers are no
   * longer read.
   */
  public boolean succeed(FileSource earlier) {
    dropped =
        earlier.tailer == null ? List.of() : earlier.tailer.serversOutside(settings.sources());
    return !dropped.isEmpty();
  }

  /** Only the thread that reads may ask. */
  public List<OpenLog> openLogs() {
    return tailer == null ? List.of() : tailer.openLogs();
  }

  @Override
  public String total() {
    return context.report().total();
  }

  @Override
  public boolean isIncomplete() {
    return context.report().isIncomplete();
  }

  private record Reader(Tailer tailer, FileSourcePositions positions, Reporter report)
      implements SourceReader {
    @Override
    public void watch() {
      tailer.watch();
    }

    @Override
    public boolean read(BooleanSupplier hasRoom) {
      return tailer.read(hasRoom);
    }

    @Override
    public boolean hasCaughtUp() {
      return tailer.hasCaughtUp();
    }

    @Override
    public Status status() {
      ReadThroughTimes times = tailer.readThrough();
      return new Status(
          times.earliestMillis(),
          tailer.lagBytes(),
          report.lostBytes(),
          report.gaps(),
          times.behind(),
          tailer.pathStatuses(),
          Map.of());
    }

    @Override
    public Advance takeAdvance() {
      return positions.advance(tailer.takePositions());
    }

    @Override
    public void close() {
      tailer.close();
    }
  }
}
