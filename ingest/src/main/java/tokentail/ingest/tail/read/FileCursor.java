package tokentail.ingest.tail.read;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.LookAhead;
import tokentail.ingest.source.LogCursor;
import tokentail.ingest.tail.identify.Content;
import tokentail.ingest.tail.identify.TrackedGeneration;

/** Which of a log's files is being read. */
public final class FileCursor implements LogCursor, LookAhead.Text {
  private final Path live;
  private Path path;
  private long historyBytes;
  private @Nullable TrackedGeneration generation;

  public FileCursor(Path live) {
    this.live = live;
    path = live;
  }

  Path live() {
    return live;
  }

  public Path path() {
    return path;
  }

  void moveTo(TrackedGeneration generation) {
    this.generation = generation;
    path = generation.path();
    historyBytes = generation.historyBytes;
  }

  /** The events that follow are news, whatever their offset. */
  void leaveHistory() {
    historyBytes = 0;
  }

  @Override
  public String file() {
    return path.toString();
  }

  @Override
  public boolean isHistory(long offset) {
    return offset < historyBytes;
  }

  @Override
  public int read(long offset, byte[] into) throws IOException {
    Content text = generation == null ? null : generation.content();
    return text == null ? 0 : text.read(offset, into, into.length);
  }

  @Override
  public long size() {
    return generation == null ? 0 : generation.stat().size();
  }

  @Override
  public long modifiedMillis() {
    return generation == null ? 0 : generation.stat().modifiedMillis();
  }
}
