package tokentail.ingest.parse.text;

import static tokentail.ingest.parse.text.Dates.DAY;
import static tokentail.ingest.parse.text.Dates.NONE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Completes stamps such as syslog's {@code Mar 11 09:12:05}, which lack the year and the zone. Both
 * come from the full stamps of the lines beside them, or else from the file's modification time and
 * the log's zone.
 */
final class YearlessStamps {
  private static final long MINUTE = 60_000;

  /** Every zone's offset from UTC is a multiple of this. */
  private static final long QUARTER_HOUR = 15 * MINUTE;

  /** This allows for a wrong time zone, which can also put New Year on the other side. */
  private static final long SLACK = 2 * DAY;

  private final Dates dates;

  /** Whether a line has had a full stamp, from which the years of later lines follow. */
  private boolean knowsYear;

  /** The offset from UTC, once a line has had both kinds of stamp. */
  private @Nullable Long offsetMillis;

  // The yearless stamp of the line in hand. The month is 0 if it has none.
  private long month;
  private long day;
  private long timeOfDay;

  YearlessStamps(Dates dates) {
    this.dates = dates;
  }

  void clear() {
    month = 0;
  }

  boolean knowsYear() {
    return knowsYear;
  }

  /** Takes the line's stamp, and gives its likeliest time. No line is later than its file. */
  long complete(long month, long day, long timeOfDay, long modifiedAt, boolean catchingUp) {
    this.month = month;
    this.day = day;
    this.timeOfDay = timeOfDay;
    long latest = modifiedAt + SLACK;
    if (knowsYear && catchingUp && dates.previous() != NONE) {
      long earliest = dates.previous() - SLACK;
      long guess = in(yearOf(earliest));
      guess = guess < earliest ? in(yearOf(earliest) + 1) : guess;
      if (guess != NONE && guess <= latest) {
        return guess;
      }
    }
    // February 29 can lie four years back.
    for (int year = yearOf(latest), back = 0; back <= 4; back++) {
      long guess = in(year - back);
      if (guess != NONE && guess <= latest) {
        return guess;
      }
    }
    return NONE;
  }

  /** Learns from the full stamp of the line in hand. */
  void learn(long millis) {
    knowsYear = true;
    for (int side = -1; month > 0 && side <= 1; side += 2) {
      long apart = dates.utc(yearOf(millis + side * DAY), month, day, timeOfDay) - millis;
      long offset = Math.round((double) apart / QUARTER_HOUR) * QUARTER_HOUR;
      if (Math.abs(offset) < DAY && Math.abs(apart - offset) < MINUTE) {
        offsetMillis = offset;
      }
    }
  }

  private long in(int year) {
    if (offsetMillis == null) {
      return dates.local(year, month, day, timeOfDay);
    }
    long asUtc = dates.utc(year, month, day, timeOfDay);
    return asUtc == NONE ? NONE : Dates.checked(asUtc - offsetMillis);
  }

  private static int yearOf(long millis) {
    return LocalDate.ofEpochDay(Math.floorDiv(millis, DAY)).getYear();
  }

  void save(ObjectNode state) {
    if (knowsYear) {
      state.put("knows_year", true);
    }
    if (offsetMillis != null) {
      state.put("utc_offset", offsetMillis);
    }
  }

  void restore(JsonNode state) {
    knowsYear = state.path("knows_year").asBoolean();
    offsetMillis = state.has("utc_offset") ? state.path("utc_offset").asLong() : null;
  }
}
