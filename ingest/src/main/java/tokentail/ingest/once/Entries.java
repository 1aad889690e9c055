package tokentail.ingest.once;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.zip.ZipException;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.compress.ArchiveFormat;
import tokentail.ingest.compress.Compression;
import tokentail.ingest.compress.WindowTooLargeException;

/**
 * One pass over an archive's entries, in the order in which they are stored. Damage is thrown as
 * {@link ZipException} or {@link java.io.EOFException}.
 */
interface Entries extends Closeable {
  /**
   * What a header says.
   *
   * @param size the unpacked size, or -1 if only reading tells
   * @param regular false for a folder, a link or a device
   * @param refusal why the content cannot be read, and what to do about it
   */
  record Entry(
      String name, long size, long modifiedMillis, boolean regular, @Nullable String refusal) {}

  @Nullable Entry next() throws IOException;

  /** The content of the entry that {@link #next} gave. It need not be closed. */
  InputStream content() throws IOException;

  /** Closing the result leaves the channel open. */
  static Entries of(FileChannel file, ArchiveFormat format) throws IOException {
    Entries indexed = format == ArchiveFormat.ZIP ? ZipEntries.byIndex(file) : null;
    if (indexed != null) {
      return indexed;
    }
    InputStream text =
        Compression.textOf(
            new BufferedInputStream(
                CloseShieldInputStream.wrap(Channels.newInputStream(file.position(0))), 64 << 10));
    return format == ArchiveFormat.ZIP ? ZipEntries.fromStart(text) : new TarEntries(text);
  }

  /** The library tells of damage by all kinds of exceptions, unchecked ones among them. */
  static <T extends @Nullable Object> T orDamaged(IOSupplier<T> call) throws IOException {
    try {
      return call.get();
    } catch (Allowance.Exceeded | WindowTooLargeException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      ZipException damage = new ZipException(String.valueOf(e.getMessage()));
      damage.initCause(e);
      throw damage;
    }
  }

  /** A view of an entry's content that fails as {@link #orDamaged} does, and then keeps failing. */
  static InputStream guarded(InputStream content) {
    return new InputStream() {
      private @Nullable IOException failure;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) < 1 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] into, int from, int length) throws IOException {
        if (failure != null) {
          throw failure;
        }
        try {
          return orDamaged(() -> content.read(into, from, length));
        } catch (IOException e) {
          failure = e;
          throw e;
        }
      }
    };
  }
}
