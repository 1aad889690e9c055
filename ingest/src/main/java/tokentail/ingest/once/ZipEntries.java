package tokentail.ingest.once;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Enumeration;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.compress.Compression;

/**
 * The entries of a zip file: by the index at its end, or from its start if that is out of reach.
 */
final class ZipEntries {
  /** The other methods are rare, and some take as much memory as the file asks for. */
  private static final Set<Integer> METHODS =
      Set.of(
          ZipMethod.STORED.getCode(),
          ZipMethod.DEFLATED.getCode(),
          ZipMethod.ENHANCED_DEFLATED.getCode(),
          ZipMethod.BZIP2.getCode());

  private ZipEntries() {}

  /** Null if the file has no index that can be read, as when it is cut or compressed. */
  static @Nullable Entries byIndex(FileChannel file) throws IOException {
    if (Compression.of(start(file), Compression.SIGNATURE_BYTES) != null) {
      return null;
    }
    ZipIndexGuard guard = new ZipIndexGuard(file);
    ZipFile zip;
    try {
      zip = ZipFile.builder().setSeekableByteChannel(guard).setIgnoreLocalFileHeader(true).get();
    } catch (IOException | RuntimeException e) {
      guard.indexEnded();
      return null;
    }
    guard.indexEnded();
    return new Indexed(zip);
  }

  private static byte[] start(FileChannel file) throws IOException {
    ByteBuffer start = ByteBuffer.allocate(Compression.SIGNATURE_BYTES);
    file.read(start, 0);
    return start.array();
  }

  static Entries fromStart(InputStream text) {
    ZipArchiveInputStream zip = new ZipArchiveInputStream(text, "UTF-8", true, false);
    return new Entries() {
      @Override
      public @Nullable Entry next() throws IOException {
        ZipArchiveEntry entry = Entries.orDamaged(zip::getNextEntry);
        return entry == null ? null : describe(entry, zip.canReadEntryData(entry));
      }

      @Override
      public InputStream content() {
        return Entries.guarded(zip);
      }

      @Override
      public void close() throws IOException {
        zip.close();
      }
    };
  }

  private static Entries.Entry describe(ZipArchiveEntry entry, boolean readable) {
    String refusal =
        entry.getGeneralPurposeBit().usesEncryption()
            ? "it is encrypted, and tokentail takes no password"
            : readable && METHODS.contains(entry.getMethod())
                ? null
                : "it is packed by a zip method that tokentail does not read";
    int fileType = entry.getUnixMode() & 0xf000;
    boolean regular =
        !entry.isDirectory()
            && (fileType == 0 || fileType == 0x8000 || entry.getName().equals("-"));
    return new Entries.Entry(entry.getName(), entry.getSize(), entry.getTime(), regular, refusal);
  }

  private static final class Indexed implements Entries {
    private final ZipFile zip;
    private final Enumeration<ZipArchiveEntry> entries;
    private @Nullable ZipArchiveEntry entry;
    private @Nullable InputStream open;

    Indexed(ZipFile zip) {
      this.zip = zip;
      entries = zip.getEntriesInPhysicalOrder();
    }

    @Override
    public @Nullable Entry next() {
      IOUtils.closeQuietly(open);
      entry = entries.hasMoreElements() ? entries.nextElement() : null;
      return entry == null ? null : describe(entry, zip.canReadEntryData(entry));
    }

    /** The library checks neither the size nor the checksum that the index gives. */
    @Override
    public InputStream content() throws IOException {
      ZipArchiveEntry expected = requireNonNull(entry);
      CRC32 sum = new CRC32();
      open = new CheckedInputStream(Entries.orDamaged(() -> zip.getInputStream(expected)), sum);
      return Entries.guarded(
          new ProxyInputStream(open) {
            private long size;

            @Override
            protected void afterRead(int count) throws IOException {
              size += Math.max(0, count);
              if (size > expected.getSize() || (count < 0 && sum.getValue() != expected.getCrc())) {
                throw new ZipException("a member is not what the index says");
              }
            }
          });
    }

    @Override
    public void close() throws IOException {
      IOUtils.closeQuietly(open);
      zip.close();
    }
  }
}
