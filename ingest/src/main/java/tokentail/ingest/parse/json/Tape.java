package tokentail.ingest.parse.json;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The kept part of a document, packed so that a request takes about 100 bytes. An entry is a type,
 * a two-byte key and a body. The body of a string, array or object starts with where it ends.
 */
final class Tape {
  static final byte ABSENT = 0;
  static final byte TRUE = 1;
  static final byte FALSE = 2;
  static final byte INTEGER = 3;
  static final byte DECIMAL = 4;
  static final byte STRING = 5;
  static final byte ARRAY = 6;
  static final byte OBJECT = 7;
  private static final int HEAD = 3;

  // Small pages: a row of JSON Lines takes one, and a long document is never copied to grow.
  private static final int PAGE_BITS = 9;
  private static final int PAGE = 1 << PAGE_BITS;

  /** The top-level numbers, whatever their keys. */
  final Map<String, Double> numbers = new LinkedHashMap<>();

  private byte[][] pages = new byte[2][];
  private int size;

  int size() {
    return size;
  }

  void add(byte type, int key) {
    append(type, 1);
    append(key, 2);
  }

  void add(byte type, int key, long bits) {
    add(type, key);
    append(bits, Long.BYTES);
  }

  void addString(int key, byte[] utf8, int length) {
    int entry = open(STRING, key);
    for (int at = 0; at < length; ) {
      append(utf8[at++], 1); // This starts a new page when one is due.
      int count = Math.min(length - at, -size & (PAGE - 1));
      System.arraycopy(utf8, at, pages[(size - 1) >> PAGE_BITS], size & (PAGE - 1), count);
      size += count;
      at += count;
    }
    close(entry);
  }

  /** Appends an entry of another tape under a new key. An array or object becomes just true. */
  void addCopy(int key, Tape source, int entry) {
    byte type = source.type(entry);
    if (type == STRING) {
      byte[] text = source.string(entry);
      addString(key, text, text.length);
    } else if (type == INTEGER || type == DECIMAL) {
      add(type, key, source.bits(entry));
    } else {
      add(type > STRING ? TRUE : type, key);
    }
  }

  int open(byte type, int key) {
    int entry = size;
    add(type, key);
    append(0, Integer.BYTES);
    return entry;
  }

  void close(int entry) {
    for (int i = 0; i < Integer.BYTES; i++) {
      int at = entry + HEAD + i;
      pages[at >> PAGE_BITS][at & (PAGE - 1)] = (byte) (size >>> (Byte.SIZE * i));
    }
  }

  byte type(int entry) {
    return get(entry);
  }

  int key(int entry) {
    return (get(entry + 1) & 0xff) | (get(entry + 2) & 0xff) << Byte.SIZE;
  }

  long bits(int entry) {
    return read(entry + HEAD, Long.BYTES);
  }

  byte[] string(int entry) {
    int start = firstChild(entry);
    byte[] utf8 = new byte[next(entry) - start];
    for (int done = 0, count; done < utf8.length; done += count) {
      int at = start + done;
      count = Math.min(utf8.length - done, PAGE - (at & (PAGE - 1)));
      System.arraycopy(pages[at >> PAGE_BITS], at & (PAGE - 1), utf8, done, count);
    }
    return utf8;
  }

  int firstChild(int entry) {
    return entry + HEAD + Integer.BYTES;
  }

  /** The entry after this one and all that it holds. */
  int next(int entry) {
    byte type = type(entry);
    if (type >= STRING) {
      return (int) read(entry + HEAD, Integer.BYTES);
    }
    return entry + HEAD + (type >= INTEGER ? Long.BYTES : 0);
  }

  private void append(long value, int length) {
    int at = size & (PAGE - 1);
    if (at != 0 && at + length <= PAGE) {
      byte[] last = pages[size >> PAGE_BITS];
      for (int i = 0; i < length; i++) {
        last[at + i] = (byte) (value >>> (Byte.SIZE * i));
      }
      size += length;
      return;
    }
    for (int i = 0; i < length; i++, size++) {
      int page = size >> PAGE_BITS;
      if ((size & (PAGE - 1)) == 0) {
        pages = page < pages.length ? pages : Arrays.copyOf(pages, 2 * page);
        pages[page] = new byte[PAGE];
      }
      pages[page][size & (PAGE - 1)] = (byte) (value >>> (Byte.SIZE * i));
    }
  }

  private long read(int at, int length) {
    long value = 0;
    for (int i = 0; i < length; i++) {
      value |= (get(at + i) & 0xffL) << (Byte.SIZE * i);
    }
    return value;
  }

  private byte get(int at) {
    return pages[at >> PAGE_BITS][at & (PAGE - 1)];
  }
}
