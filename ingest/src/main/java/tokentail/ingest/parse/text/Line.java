package tokentail.ingest.parse.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Durations;

/**
 * A line of UTF-8, read from left to right without being copied. Literals are ASCII. A method that
 * finds nothing leaves the position where it was.
 */
public final class Line {
  /** The three bytes of UTF-8, one to a character. */
  public static final String BYTE_ORDER_MARK = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);

  private static final int LONGEST_EXCERPT = 64 * 1024;
  private static final int EXACT_DIGITS = 15;
  private static final double[] TENS = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22
  };

  private final byte[] bytes;
  private final boolean mayBeCut;
  private int at;
  private int end;

  public Line(byte[] bytes, int from, int to, boolean mayBeCut) {
    this.bytes = bytes;
    this.at = from;
    this.end = to;
    this.mayBeCut = mayBeCut;
  }

  public static Line of(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return new Line(bytes, 0, bytes.length, false);
  }

  /** A range of the same bytes, with a position of its own. */
  public Line part(int from, int to) {
    return new Line(bytes, from, to, mayBeCut && to == end);
  }

  public byte[] bytes() {
    return bytes;
  }

  public int at() {
    return at;
  }

  public int end() {
    return end;
  }

  /** True while the line's end has not been seen, so that its last value may be incomplete. */
  public boolean mayBeCut() {
    return mayBeCut;
  }

  public boolean isEmpty() {
    return at >= end;
  }

  public void moveTo(int position) {
    at = position;
  }

  public void endAt(int position) {
    end = position;
  }

  /** The next byte, or -1 at the end. */
  public int peek() {
    return peek(0);
  }

  public int peek(int ahead) {
    return at + ahead < end ? bytes[at + ahead] & 0xff : -1;
  }

  public boolean startsWith(String literal) {
    return holds(at, literal);
  }

  public boolean endsWith(String literal) {
    return end - literal.length() >= at && holds(end - literal.length(), literal);
  }

  public boolean skip(char c) {
    boolean found = at < end && bytes[at] == c;
    at += found ? 1 : 0;
    return found;
  }

  public boolean skip(String literal) {
    boolean found = holds(at, literal);
    at += found ? literal.length() : 0;
    return found;
  }

  /** Skips blanks, and says whether there were any. */
  public boolean skipSpaces() {
    int start = at;
    while (at < end && (bytes[at] == ' ' || bytes[at] == '\t')) {
      at++;
    }
    return at > start;
  }

  /** Skips letters, digits, underscores and the given marks, and says whether there were any. */
  public boolean skipWord(String marks) {
    int start = at;
    while (at < end && (Bytes.isWord(bytes[at]) || marks.indexOf(bytes[at] & 0xff) >= 0)) {
      at++;
    }
    return at > start;
  }

  /** Moves to just after the next occurrence. */
  public boolean skipPast(String literal) {
    int found = indexOf(literal, end - at);
    at = found < 0 ? at : found + literal.length();
    return found >= 0;
  }

  public boolean contains(String literal) {
    return indexOf(literal, end - at) >= 0;
  }

  /** The first occurrence that starts within so many bytes from here, or -1. */
  public int indexOf(String literal, int within) {
    int last = Math.min(end - literal.length(), at + within);
    char first = literal.charAt(0);
    for (int i = at; i <= last; i++) {
      i = Bytes.indexOf(bytes, i, last + 1, first);
      if (i <= last && holds(i, literal)) {
        return i;
      }
    }
    return -1;
  }

  /** The last occurrence in the rest of the line, or -1. */
  public int lastIndexOf(String literal) {
    char first = literal.charAt(0);
    for (int i = end - literal.length(); i >= at; i--) {
      if (bytes[i] == first && holds(i, literal)) {
        return i;
      }
    }
    return -1;
  }

  /** Skips the quoted string that starts here, in which a backslash escapes. False if unclosed. */
  public boolean skipQuoted() {
    byte quote = bytes[at];
    for (int i = at + 1; i < end; i += bytes[i] == '\\' ? 2 : 1) {
      if (bytes[i] == quote) {
        at = i + 1;
        return true;
      }
    }
    return false;
  }

  public void trimEnd() {
    while (end > at && (bytes[end - 1] & 0xff) <= ' ') {
      end--;
    }
  }

  /** Reads up to 18 digits, or gives -1. */
  public long integer() {
    int start = at;
    long value = 0;
    while (at < end && at - start < 18 && Bytes.isDigit(bytes[at])) {
      value = value * 10 + bytes[at++] - '0';
    }
    return at > start ? value : -1;
  }

  /** Reads a decimal number, or gives NaN. */
  public double number() {
    return number(0);
  }

  /** Reads a decimal number and moves its point left, which adds no rounding error. */
  public double number(int places) {
    int first = peek() == '-' ? at + 1 : at;
    int point = -1;
    long digits = 0;
    int i = first;
    for (; i < end; i++) {
      if (Bytes.isDigit(bytes[i])) {
        digits = digits * 10 + bytes[i] - '0';
      } else if (bytes[i] == '.' && point < 0 && digitAt(i + 1)) {
        point = i;
      } else {
        break;
      }
    }
    if (i == first) {
      return Double.NaN;
    }
    int start = at;
    at = afterExponent(i);
    int scale = places + (point < 0 ? 0 : i - point - 1);
    if (at == i && i - first <= EXACT_DIGITS && scale < TENS.length) {
      return (double) (first > start ? -digits : digits) / TENS[scale];
    }
    if (at - start > Checked.LONGEST_TEXT) {
      return Double.NaN;
    }
    String text = new String(bytes, start, at - start, ISO_8859_1);
    return NumberInput.parseDouble(text, true) / TENS[places];
  }

  /** Text to copy into an event: trimmed and cut to length, or null if blank. */
  public @Nullable String text(int from, int to) {
    return Checked.text(
        new String(bytes, from, Math.min(to - from, 4 * Checked.LONGEST_TEXT), UTF_8));
  }

  /** The start of the rest of the line, for a regular expression on a rare line. */
  public String excerpt() {
    return new String(bytes, at, Math.min(end - at, LONGEST_EXCERPT), UTF_8);
  }

  private int afterExponent(int from) {
    if (from + 1 >= end || (bytes[from] | 0x20) != 'e') {
      return from;
    }
    int i = bytes[from + 1] == '-' || bytes[from + 1] == '+' ? from + 2 : from + 1;
    if (!digitAt(i)) {
      return from;
    }
    while (digitAt(i)) {
      i++;
    }
    return i;
  }

  private boolean digitAt(int position) {
    return position < end && Bytes.isDigit(bytes[position]);
  }

  private boolean holds(int position, String literal) {
    int length = literal.length();
    if (length > end - position) {
      return false;
    }
    // Most tries fail at once, and entering the loop costs more than one comparison.
    if (bytes[position] != (byte) literal.charAt(0)) {
      return false;
    }
    for (int i = 1; i < length; i++) {
      if (bytes[position + i] != (byte) literal.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** Reads a duration such as {@code 38.4µs} or {@code 1m3s}. It is NaN if there is none. */
  public double seconds() {
    int start = at();
    while (Bytes.isDigit(peek())
        || peek() == '.'
        || (peek() >= 'a' && peek() <= 'z')
        || peek() > 0x7F) {
      moveTo(at() + 1);
    }
    return Durations.seconds(new String(bytes(), start, at() - start, UTF_8));
  }

  /** Passes over a byte-order mark, and returns whether there was one. */
  public boolean skipByteOrderMark() {
    return skip(BYTE_ORDER_MARK);
  }
}
