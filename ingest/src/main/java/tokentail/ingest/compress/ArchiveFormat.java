package tokentail.ingest.compress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/** The formats that pack several files into one. Either may be compressed as a whole. */
public enum ArchiveFormat {
  TAR,
  ZIP;

  /** How many bytes {@link #of} looks at. */
  public static final int SIGNATURE_BYTES = 512;

  /** The format of uncompressed data that starts with these bytes, or null if it has none. */
  public static @Nullable ArchiveFormat of(byte[] start, int length) {
    String text = new String(start, 0, length, ISO_8859_1);
    if (text.startsWith("PK\3\4") || text.startsWith("PK\5\6")) {
      return ZIP;
    }
    // The oldest kind of tar header has no signature, only a checksum.
    return text.indexOf(0) > 0
            && (TarArchiveInputStream.matches(start, length)
                || (length >= SIGNATURE_BYTES && hasTarChecksum(start)))
        ? TAR
        : null;
  }

  private static boolean hasTarChecksum(byte[] start) {
    try {
      return TarUtils.verifyCheckSum(Arrays.copyOf(start, SIGNATURE_BYTES));
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  /**
   * The format of a stream, which may be compressed, and is left at its start. A pipe that has
   * given a line of text is not waited for.
   */
  public static @Nullable ArchiveFormat peek(BufferedInputStream input) throws IOException {
    byte[] start = new byte[SIGNATURE_BYTES];
    int length = 0;
    // bzip2 gives nothing before it has read a whole block of up to 900 kB.
    input.mark(4 << 20);
    try (InputStream text = Compression.textOf(CloseShieldInputStream.wrap(input))) {
      for (int count;
          length < start.length
              && !isLine(start, length)
              && (count = text.read(start, length, start.length - length)) >= 0; ) {
        length += count;
      }
    } catch (IOException e) {
      // Whoever reads the stream meets the same failure, and reports it.
    }
    input.reset();
    input.mark(0);
    return of(start, length);
  }

  private static boolean isLine(byte[] start, int length) {
    String text = new String(start, 0, length, ISO_8859_1);
    return text.indexOf('\n') >= 0 && text.indexOf(0) < 0;
  }
}
