package tokentail.ingest.once;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** What one archive may expand to. */
final class Allowance {
  static final long MOST_BYTES = 8L << 30;
  static final int MOST_MEMBERS = 100_000;

  /** The names are held in memory. This is 160 characters for each of the most members. */
  static final long MOST_NAME_CHARS = 16_000_000;

  /** The archive is past a limit. */
  static final class Exceeded extends IOException {}

  private long left;

  Allowance(long most) {
    left = most;
  }

  void spend(long amount) throws Exceeded {
    if (amount > left) {
      left = -1;
      throw new Exceeded();
    }
    left -= amount;
  }

  void throwIfExceeded() throws Exceeded {
    spend(0);
  }

  boolean isExceeded() {
    return left < 0;
  }

  /** A stream whose bytes are spent as they are read. */
  InputStream meter(InputStream input) {
    return new ProxyInputStream(input) {
      @Override
      protected void afterRead(int count) throws IOException {
        spend(Math.max(0, count));
      }
    };
  }
}
