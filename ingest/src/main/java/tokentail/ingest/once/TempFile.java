package tokentail.ingest.once;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.apache.commons.compress.utils.BoundedSeekableByteChannelInputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import tokentail.events.TempFiles;

/**
 * A file that only grows. It is made on first use and unlinked at once, so a kill leaves nothing.
 */
final class TempFile implements AutoCloseable {
  private @Nullable FileChannel channel;
  private long size;

  long size() {
    return size;
  }

  void append(byte[] bytes, int length) {
    try {
      for (ByteBuffer rest = ByteBuffer.wrap(bytes, 0, length); rest.hasRemaining(); ) {
        size += channel().write(rest, size);
      }
    } catch (IOException e) {
      throw TempFiles.failure(e);
    }
  }

  /** Fails with an {@link IOException} only if the input does. */
  void appendAll(InputStream input) throws IOException {
    byte[] buffer = new byte[16 << 10];
    for (int length; (length = input.read(buffer)) >= 0; ) {
      append(buffer, length);
    }
  }

  InputStream read(long from, long length) {
    return new BoundedSeekableByteChannelInputStream(from, length, channel());
  }

  FileChannel channel() {
    try {
      if (channel == null) {
        channel = TempFiles.open();
      }
      return channel;
    } catch (IOException e) {
      throw TempFiles.failure(e);
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(channel);
  }
}
