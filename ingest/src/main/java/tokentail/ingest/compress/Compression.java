package tokentail.ingest.compress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;
import org.jspecify.annotations.Nullable;

/** The compressions that are read. Their signatures also fit an archive that has barely begun. */
public enum Compression {
  GZIP(".gz", "\\x1f(\\x8b|\\z)", 128 << 10),
  BZIP2(".bz2", "BZh[1-9]", 5 << 20),
  /** The limit admits {@code xz -9}, whose window is 64 MiB. */
  XZ(".xz", "\\xfd(7z|7?\\z)", 66 << 20),
  /** The second signature is pzstd's. The library keeps its window off the heap, and limits it. */
  ZSTD(".zst", "\\x28\\xb5|P\\x2aM\\x18", 128 << 20);

  /** How many bytes {@link #of} looks at. */
  public static final int SIGNATURE_BYTES = 4;

  private final String suffix;
  private final Pattern signature;
  private final int mostMemoryBytes;

  Compression(String suffix, String signature, int mostMemoryBytes) {
    this.suffix = suffix;
    this.signature = Pattern.compile(signature);
    this.mostMemoryBytes = mostMemoryBytes;
  }

  /** The compression of a stream that starts with these bytes, or null if it has none. */
  public static @Nullable Compression of(byte[] start, int length) {
    String text = new String(start, 0, length, ISO_8859_1);
    for (Compression compression : values()) {
      if (compression.signature.matcher(text).lookingAt()) {
        return compression;
      }
    }
    return null;
  }

  /** The text of a stream, whether it is compressed or not. Closing it closes the stream. */
  public static InputStream textOf(InputStream stream) throws IOException {
    PushbackInputStream input = new PushbackInputStream(stream, SIGNATURE_BYTES);
    byte[] start = input.readNBytes(SIGNATURE_BYTES);
    input.unread(start);
    Compression compression = of(start, start.length);
    return compression == null ? input : compression.open(input);
  }

  /** {@code app.log.2} for {@code app.log.2.gz}. Any other name is returned as it is. */
  public static String withoutSuffix(String name) {
    for (Compression compression : values()) {
      if (name.endsWith(compression.suffix) && name.length() > compression.suffix.length()) {
        return name.substring(0, name.length() - compression.suffix.length());
      }
    }
    return name;
  }

  /** Whether a failure to read says that an archive is cut or corrupt. */
  public static boolean isDamage(@Nullable IOException error) {
    return error instanceof EOFException
        || (error instanceof ZipException && !(error instanceof WindowTooLargeException));
  }

  /**
   * The text of all the archives in a stream. Reading it fails with {@link java.io.EOFException} if
   * the last is unfinished, {@link java.util.zip.ZipException} if one is damaged, and {@link
   * WindowTooLargeException} if one needs more than {@link #mostMemoryBytes}.
   */
  public InputStream open(InputStream compressed) {
    return new Decoded(this, compressed);
  }

  /** The most memory that an open stream takes. */
  public int mostMemoryBytes() {
    return mostMemoryBytes;
  }

  InputStream decoder(InputStream compressed) throws IOException {
    return switch (this) {
      case GZIP -> new GZIPInputStream(compressed, 16 << 10);
      case BZIP2 -> new BZip2CompressorInputStream(compressed, true);
      case XZ ->
          XZCompressorInputStream.builder()
              .setInputStream(compressed)
              .setDecompressConcatenated(true)
              .setMemoryLimitKiB(mostMemoryBytes >> 10)
              .get();
      case ZSTD -> new ZstdCompressorInputStream(compressed);
    };
  }
}
