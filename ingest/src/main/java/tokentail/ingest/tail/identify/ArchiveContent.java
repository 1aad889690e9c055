package tokentail.ingest.tail.identify;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.compress.Compression;

/**
 * The text inside a compressed file. Reading forwards is cheap, and so is going back by a
 * fingerprint's window; anything else starts over. An archive that is still being written ends in
 * {@link EOFException}, once the text before that point has been given out.
 */
public final class ArchiveContent extends Content {
  private final OpenFiles files;
  private final Compression compression;
  private @Nullable InputStream text;
  private byte[] recent = {};
  private long position;
  private long compressedPosition;
  private long readAtMillis;

  ArchiveContent(OpenFiles files, Handle handle, Compression compression) {
    super(handle);
    this.files = files;
    this.compression = compression;
    handle.distrustInode();
  }

  /** Whether other archives have to be read to their ends first, for lack of memory. */
  public boolean mustWait() {
    return files.mustWait(this);
  }

  long memoryBytes() {
    return compression.mostMemoryBytes();
  }

  /** When its log last read from it, which a survey's look is not. It is 0 once that has ended. */
  long readAtMillis() {
    return readAtMillis;
  }

  @Override
  public int read(long offset, byte[] into, int length) throws IOException {
    try {
      return advance(offset) ? copy(offset, into, length) : 0;
    } catch (IOException e) {
      rest();
      throw e;
    }
  }

  /**
   * As {@link #read}, but gives the text before the break in an unfinished or damaged archive. It
   * fails only if that is no more than {@code atLeast} bytes.
   */
  public int readAvailable(long offset, byte[] into, int length, int atLeast) throws IOException {
    try {
      int count = read(offset, into, length);
      readAtMillis = count > atLeast ? files.now() : 0;
      return count;
    } catch (EOFException | ZipException e) {
      if (position - offset <= atLeast) {
        throw e;
      }
      return (int) (position - offset);
    }
  }

  /** Leaves the offset within reach of {@link #copy}, unless the text ends before it. */
  private boolean advance(long offset) throws IOException {
    if (text == null || offset < position - recent.length) {
      rest();
      position = 0;
      compressedPosition = 0;
      text = compression.open(new Compressed());
    }
    files.decompresses(this);
    byte[] skipped = new byte[(int) Math.max(0, Math.min(64 << 10, offset - position))];
    while (position < offset) {
      if (copy(position, skipped, (int) Math.min(skipped.length, offset - position)) == 0) {
        return false;
      }
    }
    return true;
  }

  private int copy(long offset, byte[] into, int length) throws IOException {
    int behind = (int) (position - offset);
    int filled = Math.min(behind, length);
    System.arraycopy(recent, recent.length - behind, into, 0, filled);
    int old = filled;
    for (int count;
        filled < length
            && (count = requireNonNull(text).read(into, filled, length - filled)) >= 0; ) {
      filled += count;
      position += count;
    }
    remember(into, old, filled);
    return filled;
  }

  private void remember(byte[] bytes, int from, int to) {
    int added = Math.min(to - from, Fingerprint.WINDOW);
    int kept = Math.min(recent.length, Fingerprint.WINDOW - added);
    byte[] window = Arrays.copyOfRange(recent, recent.length - kept, recent.length + added);
    System.arraycopy(bytes, to - added, window, kept, added);
    recent = window;
  }

  @Override
  long length() throws IOException {
    read(Long.MAX_VALUE, new byte[0], 0);
    return position;
  }

  @Override
  long fileOffset(long offset) {
    return offset == 0 ? 0 : compressedPosition;
  }

  @Override
  void rest() throws IOException {
    files.rested(this);
    readAtMillis = 0;
    recent = new byte[0];
    if (text != null) {
      text.close();
      text = null;
    }
  }

  /** The file's bytes, as a stream whose closing leaves the file open. */
  private final class Compressed extends InputStream {
    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 1 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
      int count = handle.channel().read(ByteBuffer.wrap(into, from, length), compressedPosition);
      compressedPosition += Math.max(0, count);
      return count;
    }
  }
}
