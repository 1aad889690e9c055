package tokentail.ingest.tail.identify;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/**
 * Finds where a run of zeros ends. The file system says where its holes are, so text between them
 * is always found. Zeros that it does not know as a hole are read, but past 4 GiB of them only
 * sampled: that finds text which reaches the end of the file, and may miss other text.
 */
final class Holes {
  /** How much is read before the file system is asked, and between two questions. */
  private static final int STEP_BYTES = 1 << 20;

  private static final long MOST_READ_BYTES = 4L << 30;

  private static final int SAMPLES = 256;
  private static final byte[] ZEROS = new byte[32 << 10];

  private final ByteSource file;
  private final byte[] block = new byte[ZEROS.length];

  private Holes(ByteSource file) {
    this.file = file;
  }

  /** The first offset from this one whose byte is not NUL, or -1. */
  static long endOf(ByteSource file, LongUnaryOperator nextData, long from, long size)
      throws IOException {
    Holes holes = new Holes(file);
    long at = from;
    for (long read = 0; at < size && read < MOST_READ_BYTES; read += STEP_BYTES) {
      long end = Math.min(size, at + STEP_BYTES);
      long data = holes.scan(at, end);
      if (data >= 0 || end == size) {
        return data;
      }
      at = nextData.applyAsLong(end);
    }
    return at >= size ? -1 : holes.sample(at, size);
  }

  private long sample(long from, long size) throws IOException {
    long last = size - block.length;
    long zeros = from;
    for (int n = 1; n <= SAMPLES; n++) {
      long at = Math.max(from, n == SAMPLES ? last : from + (last - from) / SAMPLES * n);
      if (dataIn(at) >= 0) {
        return bisect(zeros, at);
      }
      zeros = at;
    }
    return -1;
  }

  private long bisect(long zeros, long data) throws IOException {
    while (data - zeros > block.length) {
      long middle = zeros + (data - zeros) / 2;
      if (dataIn(middle) >= 0) {
        data = middle;
      } else {
        zeros = middle;
      }
    }
    return scan(zeros, data + block.length);
  }

  private long scan(long from, long to) throws IOException {
    long data = -1;
    for (long at = from; data < 0 && at < to; at += block.length) {
      data = dataIn(at);
    }
    return data;
  }

  private long dataIn(long at) throws IOException {
    int length = file.read(at, block, block.length);
    int index = Arrays.mismatch(block, 0, length, ZEROS, 0, length);
    return index < 0 ? -1 : at + index;
  }
}
