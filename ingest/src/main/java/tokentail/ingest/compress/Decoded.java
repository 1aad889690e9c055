package tokentail.ingest.compress;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.MemoryLimitException;
import org.jspecify.annotations.Nullable;

/**
 * An archive's text. Each library has its own way to fail, so this tells an unfinished archive from
 * a damaged one, and both from a failing disk, by what happened to the compressed stream.
 */
final class Decoded extends InputStream {
  private final Compression compression;
  private final Source source;
  private @Nullable InputStream decoder;
  private @Nullable IOException failure;

  Decoded(Compression compression, InputStream compressed) {
    this.compression = compression;
    source = new Source(compressed);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 1 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int from, int length) throws IOException {
    if (failure != null) {
      throw failure;
    }
    int count = 0;
    try {
      if (decoder == null) {
        decoder = compression.decoder(source);
      }
      if (compression != Compression.BZIP2 || length == 0) {
        return decoder.read(into, from, length);
      }
      // At a broken block, bzip2's bulk read would drop what it has decoded of the block before.
      for (int next; count < length && (next = decoder.read()) >= 0; count++) {
        into[from + count] = (byte) next;
      }
      return count == 0 ? -1 : count;
    } catch (LinkageError e) {
      failure =
          new IOException(
              "the library for " + compression + " cannot be loaded from the temporary folder", e);
      throw failure;
    } catch (IOException e) {
      failure = explain(e);
      if (count == 0) {
        throw failure;
      }
      return count;
    }
  }

  private IOException explain(IOException error) {
    String message = String.valueOf(error.getMessage());
    if (source.failed) {
      return error;
    }
    if (error instanceof MemoryLimitException || message.contains("requires too much memory")) {
      return new WindowTooLargeException();
    }
    return source.ended ? new EOFException("the archive is unfinished") : new ZipException(message);
  }

  @Override
  public void close() throws IOException {
    (decoder == null ? source : decoder).close();
  }

  private final class Source extends BufferedInputStream {
    boolean ended;
    boolean failed;

    Source(InputStream compressed) {
      super(compressed);
    }

    @Override
    public synchronized int read() throws IOException {
      failed = true;
      return note(super.read());
    }

    @Override
    public synchronized int read(byte[] into, int from, int length) throws IOException {
      failed = true;
      // zstd-jni takes an unfinished frame for a whole one if its bytes came in the read that ended
      // the frame before. So it gets the last byte in a read of its own.
      int most = compression == Compression.ZSTD ? Math.max(1, super.available() - 1) : length;
      return note(super.read(into, from, Math.min(length, most)));
    }

    private int note(int result) {
      failed = false;
      ended = result < 0;
      return result;
    }

    /** Java's gzip looks for a further archive only if it is told that bytes are waiting. */
    @Override
    public synchronized int available() throws IOException {
      return compression == Compression.GZIP ? 1 : super.available();
    }
  }
}
