package tokentail.ingest.tail.identify;

import com.sun.jna.LastErrorException;
import com.sun.jna.Library;
import com.sun.jna.Native;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Asks Linux where a file's holes end, which Java cannot do by itself. */
final class Extents {
  private static final int READ_ONLY = 0;
  private static final int SEEK_DATA = 3;

  /** The error that says that no data follows. */
  private static final int ENXIO = 6;

  private static final @Nullable C LIBC = load();

  private interface C extends Library {
    int open(String path, int flags) throws LastErrorException;

    long lseek(int descriptor, long offset, int whence) throws LastErrorException;

    int close(int descriptor);
  }

  private Extents() {}

  private static @Nullable C load() {
    try {
      boolean fits =
          System.getProperty("os.name").equals("Linux") && Native.LONG_SIZE == Long.BYTES;
      return fits ? Native.load("c", C.class) : null;
    } catch (LinkageError e) {
      return null;
    }
  }

  /**
   * The first offset from this one that is not in a hole, or {@link Long#MAX_VALUE} if there is
   * none. Where the system cannot tell, that is the offset itself.
   */
  static long nextData(Path file, long offset) {
    if (LIBC == null) {
      return offset;
    }
    try {
      int descriptor = LIBC.open(file.toString(), READ_ONLY);
      try {
        return LIBC.lseek(descriptor, offset, SEEK_DATA);
      } finally {
        LIBC.close(descriptor);
      }
    } catch (LastErrorException e) {
      return e.getErrorCode() == ENXIO ? Long.MAX_VALUE : offset;
    }
  }
}
