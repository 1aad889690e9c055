package tokentail.ingest.once;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** The entries of a tar file. */
final class TarEntries implements Entries {
  private static final int RECORD_BYTES = 512;

  /** The library holds a long name or a sparse file's map in memory, whatever its size. */
  private static final int MOST_HEADER_BYTES = 1 << 20;

  private static final int GNU_REAL_SIZE_OFFSET = 483;
  private static final Pattern PAX_SPARSE_SIZE =
      Pattern.compile("GNU\\.sparse\\.(?:real)?size=(\\d+)");

  private final InputStream counted;
  private final TarArchiveInputStream tar;
  private @Nullable ByteArrayOutputStream headers;
  private long position;
  private long headerLimit = Long.MAX_VALUE;

  TarEntries(InputStream text) {
    counted =
        new ProxyInputStream(text) {
          @Override
          protected void afterRead(int count) throws IOException {
            position += Math.max(0, count);
            if (position > headerLimit) {
              throw new ZipException("a header is too long");
            }
          }

          @Override
          public int read(byte[] into, int from, int length) throws IOException {
            int count = super.read(into, from, length);
            if (headers != null && count > 0) {
              headers.write(into, from, count);
            }
            return count;
          }

          @Override
          public long skip(long count) throws IOException {
            return IOUtils.skip(this, count);
          }
        };
    tar = new TarArchiveInputStream(counted, RECORD_BYTES, "UTF-8");
  }

  @Override
  public @Nullable Entry next() throws IOException {
    if (tar.getCurrentEntry() != null) {
      IOUtils.consume(content());
    }
    long header = (position + RECORD_BYTES - 1) / RECORD_BYTES * RECORD_BYTES;
    headerLimit = header + MOST_HEADER_BYTES;
    TarArchiveEntry entry = Entries.orDamaged(this::readHeader);
    if (entry == null) {
      checkEnd(header);
      return null;
    }
    headerLimit = Long.MAX_VALUE;
    if (!entry.isCheckSumOK()) {
      throw new ZipException("a header has a wrong checksum");
    }
    byte kind = entry.getLinkFlag();
    boolean regular =
        !entry.isDirectory()
            && (kind == TarConstants.LF_NORMAL
                || kind == TarConstants.LF_OLDNORM
                || kind == TarConstants.LF_CONTIG
                || kind == TarConstants.LF_GNUTYPE_SPARSE);
    long size = Math.max(entry.getSize(), entry.getRealSize());
    return new Entry(entry.getName(), size, entry.getLastModifiedTime().toMillis(), regular, null);
  }

  /** The library takes the size of a huge sparse file for damage, so its headers are looked at. */
  private @Nullable TarArchiveEntry readHeader() throws IOException {
    ByteArrayOutputStream read = new ByteArrayOutputStream();
    headers = read;
    try {
      return tar.getNextEntry();
    } catch (IOException | IllegalArgumentException e) {
      throw isHugeAndSparse(read.toString(ISO_8859_1))
          ? new Allowance.Exceeded()
          : new IOException(e);
    } finally {
      headers = null;
    }
  }

  /** GNU tar's own header has a size of 8 GiB or more in binary, marked by the top bit. */
  private static boolean isHugeAndSparse(String headers) {
    Matcher pax = PAX_SPARSE_SIZE.matcher(headers);
    int last = headers.length() - RECORD_BYTES;
    return pax.find()
        ? Double.parseDouble(pax.group(1)) > Allowance.MOST_BYTES
        : last >= 0
            && headers.charAt(last + TarConstants.LF_OFFSET) == TarConstants.LF_GNUTYPE_SPARSE
            && headers.charAt(last + GNU_REAL_SIZE_OFFSET) == 0x80;
  }

  /**
   * The library ends without a word at a cut or zeroed header. A whole archive ends in zeros, and
   * reading them also has a decompressor verify its checksum.
   */
  private void checkEnd(long header) throws IOException {
    if (position < header + RECORD_BYTES) {
      throw new EOFException("the archive is unfinished");
    }
    headerLimit = Long.MAX_VALUE;
    for (byte padding : counted.readNBytes(MOST_HEADER_BYTES)) {
      if (padding != 0) {
        throw new ZipException("data follows the archive's end");
      }
    }
  }

  @Override
  public InputStream content() {
    return Entries.guarded(tar);
  }

  @Override
  public void close() throws IOException {
    counted.close();
  }
}
