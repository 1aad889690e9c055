package tokentail.ingest.tail.read;

import java.io.IOException;
import tokentail.ingest.tail.find.FileStat;
import tokentail.ingest.tail.identify.ByteSource;

/**
 * Decides when NUL bytes in a file can be passed. A network file system shows zeros where data has
 * yet to arrive, so fresh ones are read again for a while before they are taken for a hole.
 */
final class ZeroRuns {
  private static final long WAIT_MILLIS = 5_000;

  private long dataAt = -1;
  private long trustedUpTo;
  private long waitingFor;
  private long waitingSinceMillis;

  /**
   * The index at which to stop if the buffer ends in zeros that run to the end of the file, or else
   * {@code to}. A writer that reserves space ahead fills such zeros later, so they are never
   * passed.
   */
  int beforeUnwritten(ByteSource text, byte[] buffer, int from, int to, long bufferOffset)
      throws IOException {
    if (to == from || buffer[to - 1] != 0 || bufferOffset + to <= dataAt) {
      return to;
    }
    dataAt = text.skipZeros(bufferOffset + to);
    int end = to;
    while (dataAt < 0 && end > from && buffer[end - 1] == 0) {
      end--;
    }
    return end;
  }

  /** How far the zeros that the last buffer ended in can be passed without being read. */
  long holeEnd(boolean follows) {
    return follows ? Math.min(dataAt, trustedUpTo) : dataAt;
  }

  /**
   * The index of the first zero that may yet turn into data, or else {@code to}. Zeros are taken
   * for a hole after we have waited 5 s for them, or when the file has not changed for 10 s.
   */
  int beforeFresh(
      byte[] buffer, int from, int to, long bufferOffset, FileStat file, long nowMillis) {
    if (waitingFor > trustedUpTo && nowMillis - waitingSinceMillis >= WAIT_MILLIS) {
      trustedUpTo = waitingFor;
    }
    if (nowMillis - file.modifiedMillis() >= 2 * WAIT_MILLIS) {
      trustedUpTo = Math.max(trustedUpTo, file.size());
    }
    for (int i = (int) Math.min(to, Math.max(from, trustedUpTo - bufferOffset)); i < to; i++) {
      if (buffer[i] == 0) {
        if (waitingFor <= bufferOffset + i) {
          waitingFor = Math.max(file.size(), bufferOffset + to);
          waitingSinceMillis = nowMillis;
        }
        return i;
      }
    }
    return to;
  }
}
