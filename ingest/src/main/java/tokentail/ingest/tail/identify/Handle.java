package tokentail.ingest.tail.identify;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.tail.find.FileStat;

/** A file's descriptor, which {@link OpenFiles} may close between two uses. */
final class Handle {
  private final OpenFiles files;
  private Path path;
  private FileStat stat;
  private boolean mustNotChange;
  private @Nullable FileChannel channel;

  Handle(OpenFiles files, Path path, FileStat stat) {
    this.files = files;
    this.path = path;
    this.stat = stat;
  }

  /** Fails with {@link DisplacedException} if it has to be opened, and is not at its path. */
  FileChannel channel() throws IOException {
    FileChannel open = channel == null ? open() : channel;
    files.used(this);
    return open;
  }

  private FileChannel open() throws IOException {
    files.makeRoom();
    FileChannel opened;
    try {
      opened = FileChannel.open(path);
    } catch (NoSuchFileException e) {
      throw new DisplacedException(path);
    }
    if (!isAtItsPath()) {
      opened.close();
      throw new DisplacedException(path);
    }
    channel = opened;
    return opened;
  }

  /**
   * A closed file's inode may be reused. Plain text is checked after every read, but an archive's
   * is not, so it is taken for the same only while its size and time are.
   */
  void distrustInode() {
    mustNotChange = true;
  }

  void seenAt(Path path, FileStat stat) {
    this.path = path;
    this.stat = stat;
  }

  /** It opens nothing. A closed file that has left its path counts as empty. */
  long sizeIfKnown() throws IOException {
    if (channel != null) {
      return channel.size();
    }
    FileStat now = statAtPath();
    return now == null ? 0 : now.size();
  }

  /** As {@link Extents#nextData}. A file that has left its path cannot be asked. */
  long nextData(long offset) {
    long next = isAtItsPath() ? Extents.nextData(path, offset) : offset;
    return isAtItsPath() ? next : offset;
  }

  boolean isOpen() {
    return channel != null;
  }

  boolean isDisplaced() {
    return !isOpen() && !isAtItsPath();
  }

  boolean isAtItsPath() {
    return statAtPath() != null;
  }

  private @Nullable FileStat statAtPath() {
    try {
      FileStat now = FileStat.of(path);
      return now != null && (mustNotChange ? now.equals(stat) : now.key().equals(stat.key()))
          ? now
          : null;
    } catch (IOException e) {
      // The survey that follows names the error.
      return null;
    }
  }

  /** Closes the descriptor, until {@link #channel} is called again. */
  void suspend() throws IOException {
    FileChannel open = channel;
    channel = null;
    files.closed(this);
    if (open != null) {
      open.close();
    }
  }
}
