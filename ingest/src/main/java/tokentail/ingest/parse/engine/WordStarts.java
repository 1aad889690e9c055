package tokentail.ingest.parse.engine;

import java.util.Arrays;
import tokentail.ingest.parse.text.Bytes;

/**
 * Finds the places in a line that are worth a closer look: a word that starts with one of some
 * pairs of letters, a number that may start a stamp, or a quotation mark. Most lines of a log are
 * searched to their end and have none, so this costs one look-up and one rare branch for a byte.
 */
final class WordStarts {
  /** The flags of a byte and the one after it. */
  private static final int QUOTE = 1;

  private static final int START = 2;
  private static final int WORD = 4;

  private final byte[] flags = new byte[1 << 16];

  /** Takes the pairs, parted by spaces. */
  WordStarts(String pairs) {
    for (int first = 0; first < 256; first++) {
      int flag = (first == '"' || first == '\'' ? QUOTE : 0) | (Bytes.isWord(first) ? WORD : 0);
      Arrays.fill(flags, first << 8, (first + 1) << 8, (byte) flag);
    }
    for (int first = '0'; first <= '9'; first++) {
      for (int second = '0'; second <= '9'; second++) {
        flags[first << 8 | second] |= START;
      }
    }
    for (String pair : pairs.split(" ", -1)) {
      flags[pair.charAt(0) << 8 | pair.charAt(1)] |= START;
    }
  }

  /** The first such place from {@code from} on, or {@code to}. The line begins at {@code start}. */
  int find(byte[] bytes, int start, int from, int to) {
    if (from >= to) {
      return to;
    }
    int wanted = from > start && Bytes.isWord(bytes[from - 1]) ? QUOTE : QUOTE | START;
    int pair = bytes[from] & 0xff;
    for (int at = from + 1; at < to; at++) {
      pair = (pair << 8 | (bytes[at] & 0xff)) & 0xffff;
      int found = flags[pair];
      if ((found & wanted) != 0) {
        return at - 1;
      }
      wanted = (QUOTE | START) ^ ((found & WORD) >> 1); // No word starts within a word.
    }
    return to;
  }
}
