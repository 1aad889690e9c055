package tokentail.ingest.compress;

import java.util.zip.ZipException;

/** An archive asks for more memory than its decompressor may have. */
public final class WindowTooLargeException extends ZipException {
  WindowTooLargeException() {
    super("its compression window is past the limit of 64 MiB for xz, or 128 MiB for zstd");
  }
}
