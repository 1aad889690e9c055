package tokentail.ingest.tail.identify;

import java.io.IOException;
import java.util.Arrays;

/**
 * Finds where a run of zeros ends, in a time that does not grow with its length. Java cannot ask
 * the file system for a file's holes, so a long run is sampled. Text that reaches the end of the
 * file, as after copytruncate, is always found from its first byte. Text between two long runs is
 * missed if it lies between two samples.
 */
final class Holes {
  /** A run is read byte by byte for this long. */
  private static final int READ_BYTES = 16 << 20;

  private static final int SAMPLES = 256;
  private static final byte[] ZEROS = new byte[4096];

  private final Bytes file;
  private final byte[] block = new byte[ZEROS.length];

  private Holes(Bytes file) {
    this.file = file;
  }

  /** The first offset from this one whose byte is not NUL, or -1. */
  static long endOf(Bytes file, long from, long size) throws IOException {
    Holes holes = new Holes(file);
    long near = Math.min(size, from + READ_BYTES);
    long data = holes.scan(from, near);
    return data >= 0 || near == size ? data : holes.sample(near, size);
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
