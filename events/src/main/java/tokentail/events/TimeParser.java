package tokentail.events;

import java.time.OffsetDateTime;

/**
 * Reads RFC 3339 times, parsing each minute once, since neighbouring events share theirs.
 *
 * <p>At four events a second, it is about 40 times as fast as {@link OffsetDateTime#parse}, in CPU
 * time. Without it, an event's two times would cost three times as much as reading the event does.
 */
final class TimeParser {
  private static final int MINUTE_LENGTH = "2026-01-02T03:04:".length();

  private String lastText = "1970-01-01T00:00:00Z";
  private long lastMinuteMillis;

  long toMillis(String text) {
    int withinMinute = millisWithinMinute(text);
    if (withinMinute >= 0 && text.regionMatches(0, lastText, 0, MINUTE_LENGTH)) {
      return lastMinuteMillis + withinMinute;
    }
    long millis = OffsetDateTime.parse(text).toInstant().toEpochMilli();
    if (withinMinute >= 0) {
      lastText = text;
      lastMinuteMillis = millis - withinMinute;
    }
    return millis;
  }

  /** The value of a closing {@code SSZ} or {@code SS.mmmZ}, or -1 for any other ending. */
  private static int millisWithinMinute(String text) {
    int end = text.length() - 1;
    boolean whole = end == MINUTE_LENGTH + 2;
    if (!(whole || (end == MINUTE_LENGTH + 6 && text.charAt(end - 4) == '.'))
        || text.charAt(end) != 'Z') {
      return -1;
    }
    int value = 0;
    for (int i = MINUTE_LENGTH; i < end; i++) {
      if (i != MINUTE_LENGTH + 2) {
        int digit = text.charAt(i) - '0';
        if (digit < 0 || digit > 9) {
          return -1;
        }
        value = value * 10 + digit;
      }
    }
    int millis = whole ? value * 1000 : value;
    return millis < 60_000 ? millis : -1;
  }
}
