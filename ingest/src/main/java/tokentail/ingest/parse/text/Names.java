package tokentail.ingest.parse.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A fixed-size cache from bytes to strings, for the keys, paths and prefixes that line after line
 * repeats. Threads can share it: entries are immutable, and a lost write is only a miss.
 */
public final class Names {
  private static final int SLOT_BITS = 11;

  private static final class Entry {
    final byte[] bytes;
    final String name;

    Entry(byte[] bytes, String name) {
      this.bytes = bytes;
      this.name = name;
    }
  }

  private final @Nullable Entry[] slots = new Entry[1 << SLOT_BITS];
  private final UnaryOperator<String> naming;

  /** A cache of {@code naming} applied to the text. */
  public Names(UnaryOperator<String> naming) {
    this.naming = naming;
  }

  /** The name for a range, of which only the first 200 bytes count. */
  public String of(byte[] bytes, int from, int until) {
    int to = Math.min(until, from + Checked.LONGEST_TEXT);
    int slot = slot(bytes, from, to);
    for (int probe = 0; probe < 2; probe++) {
      Entry entry = slots[slot ^ probe];
      if (entry != null && Arrays.equals(entry.bytes, 0, entry.bytes.length, bytes, from, to)) {
        return entry.name;
      }
    }
    String name = naming.apply(new String(bytes, from, to - from, UTF_8));
    slots[slot ^ 1] = slots[slot];
    slots[slot] = new Entry(Arrays.copyOfRange(bytes, from, to), name);
    return name;
  }

  private static int slot(byte[] bytes, int from, int to) {
    long hash = 0;
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      hash = Long.rotateLeft(hash * 31, 17) + Bytes.word(bytes, at);
    }
    for (; at < to; at++) {
      hash = hash * 31 + bytes[at];
    }
    return (int) ((hash * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SLOT_BITS));
  }
}
