package tokentail.events;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON in the narrow form that {@link EventWriter} gives nearly every event: known keys, no
 * blanks, plain ASCII and short decimals. It gives up at anything else, valid or not, and leaves
 * that to Jackson. Records resemble the one before, so it first tries the same key and the same
 * text.
 *
 * <p>With it, reading a decode batch is 2.4 times as fast, in CPU time, as with Jackson's streaming
 * parser. The exporter does that for every event of the fleet.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals only index arrays in memory.
final class CompactScanner {
  private static final Field[] FIELDS = Field.values();
  private static final int EXACT_DIGITS = 15;
  private static final byte[] TRUE = {'t', 'r', 'u', 'e'};
  private static final byte[] FALSE = {'f', 'a', 'l', 's', 'e'};

  private final Field[] lastSuccessor = FIELDS.clone();
  private final byte[][] lastJson = new byte[FIELDS.length][0];
  private final @Nullable Object[] lastValue = new Object[FIELDS.length];
  private byte[] json = {};
  private int at;

  /** Puts each value in the slot of its field. After false, the slots hold rubbish. */
  boolean scan(byte[] record, @Nullable Object[] slots) {
    json = record;
    at = 0;
    if (!skip(EventWriter.START)) {
      return false;
    }
    slots[Field.V.ordinal()] = (long) EventWriter.VERSION;
    for (Field field = Field.V; !skip('}'); ) {
      field = keyAfter(field);
      Object value = field == null ? null : value(field.ordinal());
      if (field == null || value == null) {
        return false;
      }
      slots[field.ordinal()] = value;
    }
    return at == json.length;
  }

  private @Nullable Field keyAfter(Field previous) {
    Field likely = lastSuccessor[previous.ordinal()];
    if (skip(likely.prefix)) {
      return likely;
    }
    int initial = at + 2 < json.length ? json[at + 2] : 0;
    for (Field field : FIELDS) {
      if (field.prefix[2] == initial && skip(field.prefix)) {
        lastSuccessor[previous.ordinal()] = field;
        return field;
      }
    }
    return null;
  }

  private @Nullable Object value(int slot) {
    int first = peek();
    if (first == 't' || first == 'f') {
      return skip(first == 't' ? TRUE : FALSE) ? Boolean.valueOf(first == 't') : null;
    }
    if (first != '"' && first != '{') {
      return number();
    }
    if (lastValue[slot] == null || !skip(lastJson[slot])) {
      int start = at;
      lastValue[slot] = first == '"' ? string() : object();
      lastJson[slot] = Arrays.copyOfRange(json, start, at);
    }
    return lastValue[slot];
  }

  private @Nullable String string() {
    if (!skip('"')) {
      return null;
    }
    int end = at;
    while (end < json.length && json[end] >= ' ' && json[end] != '"' && json[end] != '\\') {
      end++;
    }
    String text = new String(json, at, end - at, StandardCharsets.ISO_8859_1);
    at = end;
    return skip('"') ? text : null;
  }

  private @Nullable Number number() {
    int start = at;
    long whole = digits(0);
    int point = at;
    if (point == start
        || point - start > EXACT_DIGITS
        || (json[start] == '0' && point > start + 1)) {
      return null;
    }
    if (!skip('.')) {
      return whole;
    }
    long all = digits(whole);
    int decimals = at - point - 1;
    if (decimals == 0 || at - start > EXACT_DIGITS) {
      return null;
    }
    long scale = 1;
    for (int i = 0; i < decimals; i++) {
      scale *= 10;
    }
    return (double) all / scale;
  }

  private long digits(long before) {
    long value = before;
    while (at < json.length && json[at] >= '0' && json[at] <= '9') {
      value = value * 10 + json[at++] - '0';
    }
    return value;
  }

  private @Nullable Map<String, Object> object() {
    Map<String, Object> members = new LinkedHashMap<>(4);
    do {
      at++;
      String key = string();
      Object value = key == null || !skip(':') ? null : peek() == '"' ? string() : number();
      if (key == null || value == null) {
        return null;
      }
      members.put(key, value instanceof Long count ? Double.valueOf(count.doubleValue()) : value);
    } while (peek() == ',');
    return skip('}') ? members : null;
  }

  private int peek() {
    return at < json.length ? json[at] : -1;
  }

  private boolean skip(char expected) {
    boolean found = peek() == expected;
    at += found ? 1 : 0;
    return found;
  }

  private boolean skip(byte[] expected) {
    int end = at + expected.length;
    boolean found =
        end <= json.length && Arrays.equals(json, at, end, expected, 0, expected.length);
    at = found ? end : at;
    return found;
  }
}
