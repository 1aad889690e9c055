package tokentail.ingest.tail.identify;

import java.io.IOException;
import java.util.Arrays;

/** Bytes that can be read at any offset. */
@FunctionalInterface
public interface ByteSource {
  /** Fills the array's start, and returns less than {@code length} only at the end of the data. */
  int read(long offset, byte[] into, int length) throws IOException;

  /** The first offset from this one whose byte is not NUL, or -1. */
  default long skipZeros(long from) throws IOException {
    byte[] block = new byte[Fingerprint.WINDOW];
    byte[] zeros = new byte[block.length];
    for (long offset = from; ; offset += block.length) {
      int length = read(offset, block, block.length);
      int data = Arrays.mismatch(block, 0, length, zeros, 0, length);
      if (data >= 0) {
        return offset + data;
      }
      if (length < block.length) {
        return -1;
      }
    }
  }
}
