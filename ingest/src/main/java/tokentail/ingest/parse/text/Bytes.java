package tokentail.ingest.parse.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.regex.Pattern;

/** The searches that touch every byte of a log, done eight bytes at a time. */
public final class Bytes {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final boolean[] WORD = table("\\w");

  private Bytes() {}

  /** The index of the first LF, CR or NUL, or {@code to}. */
  public static int lineEnd(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to) {
      if (at + Long.BYTES <= to) {
        long word = word(bytes, at);
        long low = (word - ONES * ('\r' + 1)) & ~word & HIGH_BITS;
        if (low == 0) {
          at += Long.BYTES;
          continue;
        }
        at += Long.numberOfTrailingZeros(low) / Byte.SIZE;
      }
      if (endsLine(bytes[at])) {
        return at;
      }
      at++;
    }
    return to;
  }

  /**
   * Moves towards the first quotation mark, backslash or control code, and never past that or
   * {@code to}. It can stop up to seven bytes short of {@code to}.
   */
  public static int skipOrdinary(byte[] bytes, int from, int to) {
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      long word = word(bytes, at);
      long quotes = word ^ (ONES * '"');
      long slashes = word ^ (ONES * '\\');
      long found = ((word - ONES * ' ') | (quotes - ONES) | (slashes - ONES)) & ~word & HIGH_BITS;
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    return at;
  }

  public static boolean endsLine(byte b) {
    return b == '\n' || b == '\r' || b == 0;
  }

  /** The index of the first byte that is not NUL, or {@code to}. */
  public static int skipZeros(byte[] bytes, int from, int to) {
    int at = from;
    while (at + Long.BYTES <= to && word(bytes, at) == 0) {
      at += Long.BYTES;
    }
    while (at < to && bytes[at] == 0) {
      at++;
    }
    return at;
  }

  /** Whether the range is ASCII without control codes. */
  public static boolean plain(byte[] bytes, int from, int to) {
    long odd = 0;
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      long word = word(bytes, at);
      odd |= (word - ONES * ' ') | word;
    }
    for (; at < to; at++) {
      odd |= bytes[at] - ' ';
    }
    return (odd & HIGH_BITS) == 0;
  }

  public static boolean isDigit(int b) {
    return b >= '0' && b <= '9';
  }

  /** Whether this is a letter, a digit or an underscore. */
  public static boolean isWord(int b) {
    return WORD[b & 0xff];
  }

  /** The index of the first such byte, or {@code to}. */
  public static int indexOf(byte[] bytes, int from, int to, char wanted) {
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      long word = word(bytes, at) ^ (ONES * wanted);
      long equal = (word - ONES) & ~word & HIGH_BITS;
      if (equal != 0) {
        return at + Long.numberOfTrailingZeros(equal) / Byte.SIZE;
      }
    }
    while (at < to && bytes[at] != wanted) {
      at++;
    }
    return at;
  }

  /** A table of the bytes that match a character class. */
  public static boolean[] table(String characterClass) {
    Pattern pattern = Pattern.compile(characterClass);
    boolean[] table = new boolean[256];
    for (int b = 0; b < table.length; b++) {
      table[b] = pattern.matcher(Character.toString(b)).matches();
    }
    return table;
  }

  static long word(byte[] bytes, int at) {
    return (long) WORDS.get(bytes, at);
  }
}
