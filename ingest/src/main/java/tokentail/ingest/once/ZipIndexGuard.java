package tokentail.ingest.once;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/**
 * The library loads a zip file's whole index into memory, so the index is measured as it is read.
 * Closing this channel leaves the file open.
 */
final class ZipIndexGuard implements SeekableByteChannel {
  private static final int ENTRY_SIGNATURE = 0x504b0102;

  private final SeekableByteChannel file;
  private final Allowance entries = new Allowance(Allowance.MOST_MEMBERS);
  private final Allowance bytes = new Allowance(2 * Allowance.MOST_NAME_CHARS);
  private boolean inIndex = true;

  ZipIndexGuard(SeekableByteChannel file) {
    this.file = file;
  }

  /** Ends the measuring, and fails if the index was too large. */
  void indexEnded() throws Allowance.Exceeded {
    inIndex = false;
    entries.throwIfExceeded();
    bytes.throwIfExceeded();
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    int from = into.position();
    int count = file.read(into);
    if (inIndex) {
      bytes.spend(Math.max(0, count));
      // The library reads each entry's signature by itself.
      if (count == Integer.BYTES && into.duplicate().getInt(from) == ENTRY_SIGNATURE) {
        entries.spend(1);
      }
    }
    return count;
  }

  @Override
  public long position() throws IOException {
    return file.position();
  }

  @Override
  public SeekableByteChannel position(long position) throws IOException {
    file.position(position);
    return this;
  }

  @Override
  public long size() throws IOException {
    return file.size();
  }

  @Override
  public int write(ByteBuffer from) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long size) {
    throw new NonWritableChannelException();
  }

  @Override
  public boolean isOpen() {
    return file.isOpen();
  }

  @Override
  public void close() {}
}
