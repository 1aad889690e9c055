package tokentail.ingest.tail.identify;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Tells a file's text from any other under whatever name, inode or compression. A hash of the head
 * is not enough, since logs share start-up banners, so this keeps checksums of the bytes before
 * {@code length} and before marks at doubling distances. The marks recognise a copy that stops
 * short of {@code length}, as when logrotate copies a file, the server adds a line, we read it, and
 * logrotate truncates the file.
 *
 * <p>It is stored as JSON in positions. Its components' names must stay, and a public method named
 * like a getter would be stored too.
 *
 * @param start the first byte that is not NUL: a writer that keeps its offset after a truncation
 *     leaves NULs before it
 * @param length the offset up to which the text is covered
 * @param marks checksums of the windows that end at {@code start} + 64, 128, 256 and so on
 * @param tail the checksum of the window that ends at {@code length}
 */
public record Fingerprint(long start, long length, List<Integer> marks, int tail) {
  public static final int WINDOW = 4096;
  private static final long FIRST_MARK = 64;
  private static final int HEAD_MARKS = 7;

  /** The fingerprint of the first few bytes of text, or null if there is none yet. */
  static @Nullable Fingerprint ofHead(ByteSource text) throws IOException {
    long start = text.skipZeros(0);
    byte[] head = new byte[WINDOW];
    int available = start < 0 ? 0 : text.read(start, head, WINDOW);
    int length = 0;
    // Zeros may yet turn into data on a network file system.
    while (length < available && head[length] != 0) {
      length++;
    }
    return length == 0
        ? null
        : new Fingerprint(start, start, List.of(), 0).extend(view(head, start), start + length);
  }

  /** The bytes of an array, at the offsets from which they were read. */
  public static ByteSource view(byte[] bytes, long readFrom) {
    return (offset, into, length) -> {
      System.arraycopy(bytes, (int) (offset - readFrom), into, 0, length);
      return length;
    };
  }

  /** Covers the text up to a greater length. It reads from one window before the old length. */
  Fingerprint extend(ByteSource text, long newLength) throws IOException {
    if (newLength <= length) {
      return this;
    }
    List<Integer> more = new ArrayList<>(marks);
    while (markOffset(more.size()) <= newLength) {
      more.add((int) checksum(text, markOffset(more.size())));
    }
    return new Fingerprint(
        start,
        newLength,
        more.size() == marks.size() ? marks : more,
        (int) checksum(text, newLength));
  }

  /** Whether the text begins with all that this covers. */
  boolean matches(ByteSource text) throws IOException {
    for (int mark = 0; mark < marks.size(); mark++) {
      if (!hasChecksum(text, markOffset(mark), marks.get(mark))) {
        return false;
      }
    }
    return hasChecksum(text, length, tail);
  }

  /** The check after every read, of head and tail alone, that a file was not truncated. */
  boolean stillMatches(ByteSource text) throws IOException {
    int head = Math.min(HEAD_MARKS, marks.size()) - 1;
    return hasChecksum(text, length, tail)
        && (head < 0 || hasChecksum(text, markOffset(head), marks.get(head)));
  }

  /** Whether this is more than a banner, so that a file which begins with it is the same log. */
  public boolean exceedsBanner() {
    return length - start >= 4 * WINDOW;
  }

  /** Whether the two agree at every mark that both have. */
  boolean agreesWith(Fingerprint other) {
    int shared = Math.min(marks.size(), other.marks.size());
    return start == other.start && marks.subList(0, shared).equals(other.marks.subList(0, shared));
  }

  private long markOffset(int mark) {
    return start + (FIRST_MARK << mark);
  }

  private boolean hasChecksum(ByteSource text, long end, int expected) throws IOException {
    return checksum(text, end) == Integer.toUnsignedLong(expected);
  }

  /** The checksum of the window before an offset, or -1 if the text does not reach it. */
  private long checksum(ByteSource text, long end) throws IOException {
    byte[] window = new byte[(int) Math.min(WINDOW, end - start)];
    if (text.read(end - window.length, window, window.length) < window.length) {
      return -1;
    }
    CRC32C crc = new CRC32C();
    crc.update(window);
    return crc.getValue();
  }
}
