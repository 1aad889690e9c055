package tokentail.ingest.tail.identify;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;
import tokentail.ingest.compress.Compression;
import tokentail.ingest.tail.find.FileStat;

/**
 * An open file's text. It stays readable when the file is renamed or deleted, unless {@link
 * OpenFiles} had to close it.
 */
public sealed class Content implements ByteSource, Closeable permits ArchiveContent {
  final Handle handle;

  Content(Handle handle) {
    this.handle = handle;
  }

  /**
   * Fails with {@link DisplacedException} if the file at the path is not the expected one, as when
   * a rotation comes between the listing and this call.
   */
  public static Content open(OpenFiles files, Path path, FileStat expected) throws IOException {
    Content plain = new Content(new Handle(files, path, expected));
    try {
      byte[] start = new byte[Compression.SIGNATURE_BYTES];
      Compression compression = Compression.of(start, plain.read(0, start, start.length));
      return compression == null ? plain : new ArchiveContent(files, plain.handle, compression);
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
      count = handle.channel().read(buffer, offset + buffer.position());
    }
    return buffer.position();
  }

  /** An archive can only be read from its start, so it cannot be sampled. */
  @Override
  public long skipZeros(long from) throws IOException {
    return this instanceof ArchiveContent
        ? ByteSource.super.skipZeros(from)
        : Holes.endOf(this, handle::nextData, from, handle.channel().size());
  }

  /** The length of the text. */
  long length() throws IOException {
    return handle.channel().size();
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
    Closeable descriptor = handle::suspend;
    try (descriptor) {
      rest();
    } catch (IOException e) {
      LoggerFactory.getLogger(Content.class).debug("Closing a file failed", e);
    }
  }
}
