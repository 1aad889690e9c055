package tokentail.ingest.parse.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.Names;

/**
 * Reads one JSON object from pieces of any size, keeping only what its {@link Schema} has.
 *
 * <p>It is written by hand to save memory, not time. Jackson's non-blocking parser buffers each
 * string whole, and a report can hold a prompt of any size: to pass over one of 32 MiB, Jackson
 * allocates 60 MB and this scanner 1.3 kB. In CPU time, it is 1.3 times as fast as Jackson on rows
 * with a prompt of 4 kB, and 0.7 times as fast on rows with none.
 *
 * <p>It also takes Python's NaN and Infinity, and a comma after the last item.
 */
public final class JsonScanner {
  /** How far the object has come. */
  public enum Status {
    UNFINISHED,
    DONE,
    BROKEN,
    TOO_DEEP,
    TOO_LARGE
  }

  private enum State {
    KEY,
    COLON,
    VALUE,
    COMMA,
    IN_KEY,
    IN_STRING,
    IN_WORD
  }

  public static final int DEEPEST = 200;
  private static final int LARGEST_TAPE = 32 * 1024 * 1024;
  private static final int LONGEST_TOKEN = 200;
  private static final Names KEYS = new Names(UnaryOperator.identity());

  private final TapeWriter out;
  private final Schema schema;
  private Status status = Status.UNFINISHED;
  private State state = State.VALUE;
  private byte[] token = new byte[64];
  private int length;
  private int wanted;
  private boolean escaped;
  private boolean atMargin;
  private boolean unindented;
  private boolean sawKey;

  public JsonScanner(Schema schema) {
    this.schema = schema;
    out = new TapeWriter(schema);
  }

  public Status status() {
    return status;
  }

  /** Whether it began as JSON does. A Python dict or a stray brace does not. */
  public boolean sawKey() {
    return sawKey;
  }

  /** About how much memory it takes, with the headers of its tape's pages and its open levels. */
  public long memoryBytes() {
    return out.tape.size() * 17L / 16
        + token.length
        + 64L * (out.depth() + out.tape.numbers.size());
  }

  public Json document() {
    return new Json(out.tape, 0, schema);
  }

  /**
   * Reads on, from the opening brace at first. Stops after the closing brace, after a line break,
   * or at a byte that cannot belong to the object, and returns the index of the first unread byte.
   */
  public int scan(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && status == Status.UNFINISHED) {
      if (state == State.IN_KEY || state == State.IN_STRING) {
        at = string(bytes, at, to);
      } else if (state == State.IN_WORD) {
        at = word(bytes, at, to);
      } else if (bytes[at] == '\n' || bytes[at] == '\r') {
        atMargin = true;
        return at + 1;
      } else {
        at += punctuation(bytes[at]) ? 1 : 0;
        atMargin = false;
      }
    }
    return at;
  }

  /** Takes a byte between tokens, and says whether it is used up. */
  private boolean punctuation(byte b) {
    switch (b) {
      case ' ', '\t', (byte) 0xC2, (byte) 0xA0 -> {} // A page's no-break space too.
      case ':' -> expect(State.COLON, State.VALUE);
      case ',' -> expect(State.COMMA, out.inArray() ? State.VALUE : State.KEY);
      case '{', '[' -> open(b == '[');
      case '}', ']' -> close(b == ']');
      case '"' -> {
        unindented |= atMargin;
        sawKey = true;
        length = 0;
        if (state == State.KEY) {
          wanted = out.wantsKeys() ? LONGEST_TOKEN : 0;
          state = State.IN_KEY;
        } else {
          wanted = out.wantedBytes();
          expect(State.VALUE, State.IN_STRING);
        }
      }
      default -> {
        length = 0;
        wanted = LONGEST_TOKEN;
        expect(State.VALUE, State.IN_WORD);
        return false;
      }
    }
    return status == Status.UNFINISHED || status == Status.DONE;
  }

  private void expect(State expected, State next) {
    status = state == expected ? status : Status.BROKEN;
    state = next;
  }

  private void open(boolean array) {
    // If a row of JSON Lines is cut off after a colon, the next row would pass for the value. So a
    // brace in the first column breaks the object, unless its keys are in the first column too.
    if (state != State.VALUE || (!array && atMargin && !unindented)) {
      status = Status.BROKEN;
    } else if (out.depth() == DEEPEST) {
      status = Status.TOO_DEEP;
    } else {
      out.open(array);
      state = array ? State.VALUE : State.KEY;
    }
  }

  private void close(boolean array) {
    if (array != out.inArray()
        || (state != State.COMMA && state != (array ? State.VALUE : State.KEY))) {
      status = Status.BROKEN;
    } else {
      out.close();
      valueEnded();
    }
  }

  private void valueEnded() {
    state = State.COMMA;
    if (out.depth() == 0) {
      status = Status.DONE;
    } else if (out.tape.size() > LARGEST_TAPE) {
      status = Status.TOO_LARGE;
    }
  }

  private int string(byte[] bytes, int from, int to) {
    int at = from;
    boolean afterBackslash = escaped;
    for (; at < to; at++) {
      at = afterBackslash ? at : Bytes.skipOrdinary(bytes, at, to - 1);
      byte b = bytes[at];
      if (b == '"' ? !afterBackslash : b <= '\r' && Bytes.endsLine(b)) {
        break;
      }
      afterBackslash = b == '\\' && !afterBackslash;
    }
    escaped = afterBackslash;
    keep(bytes, from, at);
    if (at == to) {
      return to;
    }
    if (bytes[at] != '"') {
      status = Status.BROKEN;
      return at;
    }
    int size = Escapes.decode(token, 0, length, token);
    if (state == State.IN_STRING) {
      out.string(token, size);
      valueEnded();
    } else {
      if (wanted > 0) {
        out.key(KEYS.of(token, 0, size));
      }
      state = State.COLON;
    }
    return at + 1;
  }

  /** Reads a number or a constant. */
  private int word(byte[] bytes, int from, int to) {
    int at = from;
    int limit = Math.min(to, from + LONGEST_TOKEN - length);
    while (at < limit
        && (Bytes.isWord(bytes[at]) || bytes[at] == '.' || bytes[at] == '-' || bytes[at] == '+')) {
      at++;
    }
    keep(bytes, from, at);
    if (at < to) {
      if (number() || constant()) {
        valueEnded();
      } else {
        status = Status.BROKEN;
      }
    }
    return at;
  }

  private boolean number() {
    Line text = new Line(token, 0, length, false);
    boolean negative = text.skip('-');
    long whole = text.integer();
    if (whole < 0) {
      return false;
    }
    if (length == 19 && !negative && token[0] < '9' && Bytes.isDigit(text.peek())) {
      whole = whole * 10 + text.integer(); // Nanoseconds since the epoch.
    }
    if (text.isEmpty()) {
      out.integer(negative ? -whole : whole);
      return true;
    }
    if (!out.wantsNumber() && text.skip('.') && text.integer() >= 0 && text.isEmpty()) {
      return true; // Unwanted decimals are most of a big report, so they are not converted.
    }
    text.moveTo(0);
    out.decimal(text.number());
    return text.isEmpty();
  }

  private boolean constant() {
    switch (new String(token, 0, length, ISO_8859_1)) {
      case "true" -> out.constant(Tape.TRUE);
      case "false" -> out.constant(Tape.FALSE);
      case "null", "NaN", "Infinity", "-Infinity" -> out.constant(Tape.ABSENT);
      default -> {
        return false;
      }
    }
    return true;
  }

  private void keep(byte[] bytes, int from, int to) {
    int count = Math.min(to - from, wanted - length);
    if (length + count > token.length) {
      token = Arrays.copyOf(token, 2 * (length + count));
    }
    System.arraycopy(bytes, from, token, length, count);
    length += count;
  }
}
