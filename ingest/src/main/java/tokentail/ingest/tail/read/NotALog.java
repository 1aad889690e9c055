package tokentail.ingest.tail.read;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import tokentail.ingest.tail.find.FileStat;
import tokentail.ingest.tail.identify.ByteSource;
import tokentail.ingest.tail.identify.Content;
import tokentail.ingest.tail.identify.OpenFiles;

/**
 * Tells large files that hold no text, such as model weights or a core dump, from a few samples.
 */
public final class NotALog {
  /** A smaller file is soon read, whatever it holds. */
  public static final int LEAST_BYTES = 1 << 20;

  private static final int SAMPLES = 32;
  private static final int SAMPLE_BYTES = 4096;

  private NotALog() {}

  /** Whether a file is large, and nothing but zeros. */
  public static boolean isBlank(OpenFiles files, Path path, FileStat stat) throws IOException {
    if (stat.size() < LEAST_BYTES) {
      return false;
    }
    try (Content content = Content.open(files, path, stat)) {
      return content.skipZeros(0) < 0;
    }
  }

  /**
   * Whether most of a range is binary, and its end is no text. Zeros count for neither side, since
   * a log can have holes.
   */
  static boolean isBinary(ByteSource file, long from, long to) throws IOException {
    byte[] block = new byte[SAMPLE_BYTES];
    int binary = 0;
    int text = 0;
    boolean endsInText = false;
    for (int n = 0; n <= SAMPLES; n++) {
      int length = file.read(from + (to - from - block.length) / SAMPLES * n, block, block.length);
      boolean isBinary = isBinary(block, length);
      endsInText = !isBinary && IntStream.range(0, length).anyMatch(i -> block[i] != 0);
      binary += isBinary ? 1 : 0;
      text += endsInText ? 1 : 0;
    }
    return binary > text && !endsInText;
  }

  /** Whether a block is binary data. One of zeros is not. */
  public static boolean isBinary(byte[] block, int length) {
    int written = 0;
    int controls = 0;
    for (int i = 0; i < length; i++) {
      written += block[i] == 0 ? 0 : 1;
      controls += isNeverPrinted(block[i]) ? 1 : 0;
    }
    // One random byte in ten is such a character.
    return controls * 50 > written;
  }

  /** The control characters other than NUL and those that drive a terminal. */
  private static boolean isNeverPrinted(byte value) {
    return (value > 0 && value < 0x07) || (value > '\r' && value < ' ' && value != 0x1b);
  }
}
