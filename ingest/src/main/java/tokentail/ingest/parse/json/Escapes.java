package tokentail.ingest.parse.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import tokentail.ingest.parse.text.Bytes;

/** Decodes the backslash escapes of a JSON string. */
public final class Escapes {
  private static final int UNICODE_LENGTH = 6;

  private Escapes() {}

  /** Writes the UTF-8 to the start of {@code into}, which may be the source. Returns its length. */
  public static int decode(byte[] bytes, int from, int to, byte[] into) {
    int at = Bytes.indexOf(bytes, from, to, '\\');
    int size = at - from;
    System.arraycopy(bytes, from, into, 0, size);
    while (at < to) {
      if (bytes[at] != '\\' || at + 1 == to) {
        into[size++] = bytes[at++];
        continue;
      }
      int code = unicode(bytes, at, to);
      if (code < 0) {
        int letter = "nrtbf".indexOf(bytes[at + 1]);
        into[size++] = letter < 0 ? bytes[at + 1] : (byte) "\n\r\t\b\f".charAt(letter);
        at += 2;
        continue;
      }
      at += UNICODE_LENGTH;
      int low = unicode(bytes, at, to);
      if (low >= 0 && Character.isSurrogatePair((char) code, (char) low)) {
        code = Character.toCodePoint((char) code, (char) low);
        at += UNICODE_LENGTH;
      }
      for (byte b : Character.toString(code).getBytes(UTF_8)) {
        into[size++] = b;
      }
    }
    return size;
  }

  private static int unicode(byte[] bytes, int at, int to) {
    if (at + UNICODE_LENGTH > to || bytes[at] != '\\' || bytes[at + 1] != 'u') {
      return -1;
    }
    int code = 0;
    for (int i = at + 2; i < at + UNICODE_LENGTH; i++) {
      if (!HexFormat.isHexDigit(bytes[i])) {
        return -1;
      }
      code = code * 16 + HexFormat.fromHexDigit(bytes[i]);
    }
    return code;
  }
}
