package tokentail.ingest.tail.identify;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.tail.find.FileStat;

/**
 * One stretch of a log between two rotations, and how far it has been read. It is known by its
 * text, and is bound to whichever file contains that text now: the live one, a copy, or an archive.
 */
public final class TrackedGeneration {
  public final long id;

  /** How much text there was when it was first seen. */
  public final long historyBytes;

  private Fingerprint fingerprint;
  private Path path;
  private FileStat stat;
  private long offset;
  private boolean drained;
  private long missingSinceMillis;
  private long changedAtMillis;
  private boolean deleted;
  private boolean unwatched;
  private @Nullable Content content;

  public TrackedGeneration(
      long id,
      Sighting lastSeen,
      long offset,
      boolean drained,
      long historyBytes,
      long missingSinceMillis) {
    this.id = id;
    this.offset = offset;
    this.drained = drained;
    this.historyBytes = historyBytes;
    this.missingSinceMillis = missingSinceMillis;
    fingerprint = lastSeen.fingerprint();
    path = lastSeen.path();
    stat = lastSeen.stat();
    changedAtMillis = stat.modifiedMillis();
  }

  public Sighting lastSeen() {
    return new Sighting(fingerprint, path, stat);
  }

  public Fingerprint fingerprint() {
    return fingerprint;
  }

  public Path path() {
    return path;
  }

  public FileStat stat() {
    return stat;
  }

  public long offset() {
    return offset;
  }

  public @Nullable Content content() {
    return content;
  }

  /** Whether the text was read to its end, and its file has not changed since. */
  public boolean isDrained() {
    return drained;
  }

  public boolean hasUnread() {
    return !drained && !isMissing();
  }

  /** Whether no file contains the text any more. */
  public boolean isMissing() {
    return missingSinceMillis != 0;
  }

  public long missingSinceMillis() {
    return missingSinceMillis;
  }

  /** Whether the file was removed while we had it open. */
  boolean isDeleted() {
    return deleted;
  }

  /** Whether its file left its path while it was closed for lack of descriptors. */
  boolean wentUnwatched() {
    return unwatched;
  }

  /** Whether the file was deleted and we still have it open, which keeps its bytes on disk. */
  public boolean isHeld() {
    return deleted && content != null;
  }

  /** How long ago the file last changed. */
  public long stillMillis(long nowMillis) {
    return nowMillis - changedAtMillis;
  }

  public long unreadBytes() {
    return hasUnread()
        ? Math.max(0, stat.size() - (content == null ? offset : content.fileOffset(offset)))
        : 0;
  }

  /** Notes which file contains the text. If {@code opened} is null, the open file stays open. */
  void bind(Path file, FileStat seen, @Nullable Content opened, long nowMillis) {
    if (opened != null) {
      close();
      content = opened;
    }
    if (content != null) {
      content.handle.seenAt(file, seen);
    }
    path = file;
    deleted = false;
    unwatched = false;
    missingSinceMillis = 0;
    // A file server's clock may be ahead of ours.
    changedAtMillis = Math.min(changedAtMillis, nowMillis);
    see(seen, nowMillis);
  }

  /** Notes that the text ends sooner than it did, since only a short copy of it is left. */
  void shorten(Fingerprint copy) {
    fingerprint = copy;
  }

  public void see(FileStat seen, long nowMillis) {
    if (!seen.equals(stat)) {
      stat = seen;
      drained = false;
      changedAtMillis = nowMillis;
    }
  }

  /**
   * Asks the open file for its size. A server goes on writing to its log after that was renamed or
   * deleted, until it reopens the path.
   */
  public void watchHandle(long nowMillis) throws IOException {
    long size = content == null ? 0 : content.handle.sizeIfKnown();
    if (size > stat.size() && isInPlace()) {
      see(new FileStat(stat.key(), size, TimeUnit.MILLISECONDS.toNanos(nowMillis)), nowMillis);
    }
  }

  /**
   * Whether the open file still contains this text. Its size cannot tell: it may have been
   * truncated and have grown past its old size between two looks.
   */
  public boolean isInPlace() throws IOException {
    return content instanceof ArchiveContent
        || (content != null && fingerprint.stillMatches(content));
  }

  /** As {@link #isInPlace}, but checks every mark of the fingerprint, and never fails. */
  boolean isIntact() {
    try {
      return content instanceof ArchiveContent || (content != null && fingerprint.matches(content));
    } catch (IOException e) {
      // On NFS, reading an open file fails once another machine has removed it.
      return false;
    }
  }

  /**
   * Lets go of a file that moved while its descriptor was closed. It is sought as after a restart.
   */
  void closeIfDisplaced() {
    if (content != null && content.handle.isDisplaced()) {
      unwatched = true;
      close();
    }
  }

  void markDeleted() {
    deleted = true;
  }

  void markMissing(long nowMillis) {
    missingSinceMillis = nowMillis;
  }

  public void rewind(long to) {
    offset = to;
    drained = false;
  }

  /**
   * Marks the generation as read if no byte follows the offset, and returns whether it did. When
   * gzip compresses a file that we have finished, the new stat makes it look unread.
   */
  public boolean dropIfNothingNew() {
    try {
      drained = offset > 0 && content != null && content.read(offset, new byte[1], 1) == 0;
    } catch (IOException e) {
      // Reading it will say what is wrong.
      drained = false;
    }
    return drained;
  }

  /** Gives up on the rest, until the file changes. */
  public void abandon() {
    drained = true;
  }

  /** Extends the fingerprint over bytes that were read, up to this offset. */
  public void cover(ByteSource text, long end) throws IOException {
    fingerprint = fingerprint.extend(text, end);
  }

  /** Moves the offset past the bytes that the parser took. */
  public void advance(int bytes, boolean reachedEnd) {
    offset += bytes;
    drained = reachedEnd;
  }

  public void close() {
    if (content != null) {
      content.close();
      content = null;
    }
  }
}
