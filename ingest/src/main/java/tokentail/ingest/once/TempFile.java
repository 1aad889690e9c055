package tokentail.ingest.once;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.apache.commons.compress.utils.BoundedSeekableByteChannelInputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import tokentail.events.Failure;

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
      throw failure(e);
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
        channel =
            FileChannel.open(
                Files.createTempFile("tokentail", ".tmp"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      return channel;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  static Failure failure(IOException error) {
    return new Failure(
        "cannot use a temporary file in %s (%s): name another folder with JAVA_OPTS=-Djava.io.tmpdir=DIR"
            .formatted(System.getProperty("java.io.tmpdir"), Failure.reason(error)),
        error);
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(channel);
  }
}
