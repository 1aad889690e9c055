package tokentail.ingest.parse.engine;

import java.util.Locale;
import java.util.regex.Pattern;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.Names;

/** Reads the {@code key: value} or {@code key = value} pairs of a statistics line, in any order. */
final class Pairs {
  /** No real line has so many, and naming a key that is not cached is slow. */
  private static final int MOST_PAIRS = 200;

  private static final Pattern BRACKETED = Pattern.compile("\\([^()]*\\)");
  private static final Pattern SEPARATORS = Pattern.compile("[^a-z0-9]+");
  private static final Pattern ENDS = Pattern.compile("^_|_$");
  private static final Names KEYS = new Names(Pairs::plainKey);

  private final Line line;
  private int count;
  private String key = "";
  private int valueStart;
  private double value;
  private boolean percent;

  Pairs(Line line) {
    this.line = line;
  }

  /** Moves to the next pair, and leaves the line just after its number. */
  boolean next() {
    byte[] bytes = line.bytes();
    int keyStart = line.at();
    for (int i = keyStart, end = line.end(); i < end; i++) {
      if (bytes[i] == ',') {
        keyStart = i + 1;
      } else if (bytes[i] == ':' || bytes[i] == '=') {
        key = KEYS.of(bytes, keyStart, i);
        line.moveTo(i + 1);
        line.skipSpaces();
        valueStart = line.at();
        value = line.number();
        percent = line.peek() == '%';
        if (percent) {
          line.moveTo(valueStart);
          value = line.number(2);
          line.skip('%');
        }
        return ++count <= MOST_PAIRS;
      }
    }
    return false;
  }

  /** The key in plain form: {@code #gen throughput (token/s)} is {@code gen_throughput}. */
  String key() {
    return key;
  }

  /** The number, as a ratio if it was a percentage, or NaN. */
  double value() {
    return value;
  }

  /** The ratio, or NaN if the value was not a percentage. */
  double ratio() {
    return percent ? value : Double.NaN;
  }

  /** The value as a duration with its unit, or NaN. */
  double seconds() {
    line.moveTo(valueStart);
    return line.seconds();
  }

  int valueStart() {
    return valueStart;
  }

  private static String plainKey(String key) {
    String words = BRACKETED.matcher(key.toLowerCase(Locale.ROOT)).replaceAll("");
    // Interned, so that a switch on the key compares references.
    return ENDS.matcher(SEPARATORS.matcher(words).replaceAll("_")).replaceAll("").intern();
  }
}
