package tokentail.ingest.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Cuts journalctl's output into entries, holding at most one line of bounded length. */
final class EntryStream {
  private static final int LONGEST_LINE = 16 << 20;
  private static final int END_BYTES = 8 << 10;

  private final InputStream input;
  private final boolean user;
  private final byte[] buffer = new byte[64 << 10];
  private int from;
  private int to;

  EntryStream(InputStream input, boolean user) {
    this.input = input;
    this.user = user;
  }

  /** Null at the end. A line that the end cuts off is left for the next run. */
  @Nullable Entry next() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream(1024);
    boolean tooLong = false;
    while (true) {
      if (from == to) {
        from = 0;
        to = Math.max(0, input.read(buffer));
        if (to == 0) {
          return null;
        }
      }
      int end = from;
      while (end < to && buffer[end] != '\n') {
        end++;
      }
      boolean whole = end < to;
      int length = end - from + (whole ? 1 : 0);
      if (line.size() + length > (tooLong ? 2 * buffer.length : LONGEST_LINE)) {
        tooLong = true;
        line = ends(line.toByteArray());
      }
      line.write(buffer, from, length);
      from += length;
      if (whole) {
        return tooLong ? Entry.tooLong(line.toString(UTF_8)) : Entry.of(line.toByteArray(), user);
      }
    }
  }

  private static ByteArrayOutputStream ends(byte[] line) {
    ByteArrayOutputStream ends = new ByteArrayOutputStream();
    ends.write(line, 0, END_BYTES);
    ends.write(line, line.length - END_BYTES, END_BYTES);
    return ends;
  }
}
