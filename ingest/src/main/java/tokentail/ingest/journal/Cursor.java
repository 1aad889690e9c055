package tokentail.ingest.journal;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * An entry's place, such as {@code s=54ac..;i=2;b=0123..;m=1e8480;t=66386b0aa9240;x=85d6..}: its
 * series and number, its boot and time since then, its time of day, and a hash.
 */
final class Cursor {
  private final String text;
  private final Map<String, String> parts = new HashMap<>();

  Cursor(String text) {
    this.text = text;
    for (String part : text.split(";", -1)) {
      int equals = part.indexOf('=');
      parts.put(part.substring(0, Math.max(0, equals)), part.substring(equals + 1));
    }
  }

  /** Orders entries as the journal does: by the most exact measure that both have. */
  int compare(Cursor other) {
    if (shares(other, "s") && !shares(other, "i")) {
      return compare(other, "i");
    }
    if (shares(other, "b") && !shares(other, "m")) {
      return compare(other, "m");
    }
    return compare(other, shares(other, "t") ? "x" : "t");
  }

  /** An entry gets a new series and number when it is copied, as from /run to /var. */
  boolean isSameEntry(Cursor other) {
    return shares(other, "s")
        ? shares(other, "i")
        : Stream.of("b", "m", "t", "x").allMatch(key -> shares(other, key));
  }

  private boolean shares(Cursor other, String key) {
    return Objects.equals(parts.get(key), other.parts.get(key));
  }

  private int compare(Cursor other, String key) {
    return Long.compareUnsigned(number(key), other.number(key));
  }

  private long number(String key) {
    return Long.parseUnsignedLong(parts.getOrDefault(key, "0"), 16);
  }

  long timeMillis() {
    return number("t") / 1000;
  }

  @Override
  public String toString() {
    return text;
  }
}
