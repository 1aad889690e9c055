package tokentail.ingest.parse;

import java.io.IOException;
import tokentail.ingest.parse.text.LineTime;

/** Reads on in a file, with a parser of its own, to learn how long its remaining lines took. */
public final class LookAhead {
  /** Of a longer rest, this much is read, and the time is scaled up. */
  private static final long MOST_BYTES = 64 << 20;

  /** Any time will do, as long as it is not before the uptimes that are taken from it. */
  private static final ReadTime ORIGIN = new ReadTime(0, 1L << 40, true);

  /** A file's text. */
  public interface Text {
    /** Fills the array, and returns less than its length only at the end of the text. */
    int read(long offset, byte[] into) throws IOException;

    /** The size on disk. The text of a compressed file is longer. */
    long size();
  }

  private LookAhead() {}

  /** The milliseconds that uptimes count from this offset to the end, or 0 if that is not known. */
  static long span(Text text, long from, ParserSettings settings) {
    LogParser parser = new LogParser(settings, ParserSink.NONE, null);
    parser.open(0, "", from);
    byte[] buffer = new byte[64 << 10];
    long done = 0;
    try {
      for (int length = buffer.length;
          length == buffer.length && done < MOST_BYTES;
          done += length) {
        length = text.read(from + done, buffer);
        parser.feedAll(buffer, 0, length, ORIGIN);
      }
    } catch (IOException e) {
      // The real reading meets the same fault, and reports it. The lines before it still count.
    }
    LineTime time = parser.time();
    double scale = done < MOST_BYTES ? 1 : Math.max(1, (double) (text.size() - from) / done);
    return time.hasSeenDates()
        ? 0
        : (long) (scale * Math.max(0, time.previous() - ORIGIN.modifiedAtMillis()));
  }
}
