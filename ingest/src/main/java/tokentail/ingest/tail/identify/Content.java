package tokentail.ingest.tail.identify;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;
import tokentail.ingest.tail.find.FileStat;

/** An open file's text. It stays readable when the file is renamed or deleted. */
public sealed class Content implements Bytes, Closeable permits GzipContent {
  final FileChannel channel;

  public Content(FileChannel channel) {
    this.channel = channel;
  }

  /**
   * Fails with {@link NoSuchFileException} if the file at the path is not the expected one, as when
   * a rotation comes between the listing and this call.
   */
  public static Content open(Path path, FileStat expected) throws IOException {
    Content plain = new Content(FileChannel.open(path));
    try {
      FileStat actual = FileStat.of(path);
      if (actual == null || !actual.key().equals(expected.key())) {
        throw new NoSuchFileException(path.toString());
      }
      byte[] magic = new byte[2];
      int length = plain.read(0, magic, magic.length);
      boolean gzip = magic[0] == 0x1f && (length == 1 || magic[1] == (byte) 0x8b);
      return gzip ? new GzipContent(plain.channel) : plain;
    } catch (IOException e) {
      plain.close();
      throw e;
    }
  }

  @Override
  public int read(long offset, byte[] into, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(into, 0, length);
    int count = 0;
    while (count >= 0 && buffer.hasRemaining()) {
      count = channel.read(buffer, offset + buffer.position());
    }
    return buffer.position();
  }

  /** The length of the text. */
  long length() throws IOException {
    return channel.size();
  }

  /** How many of the file's bytes lie before this offset of the text. */
  long fileOffset(long offset) {
    return offset;
  }

  /**
   * Frees an archive's decompressor, so that a survey of thousands of archives does not keep one
   * for each.
   */
  void rest() throws IOException {}

  @Override
  public void close() {
    try (channel) {
      rest();
    } catch (IOException e) {
      LoggerFactory.getLogger(Content.class).debug("Closing a file failed", e);
    }
  }
}
