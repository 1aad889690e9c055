package tokentail.ingest.parse.text;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads dates and times as milliseconds since the epoch, or {@link #NONE}. */
public final class Dates {
  public static final long NONE = -1;
  static final long DAY = 86_400_000;
  private static final long MINUTE = 60_000;
  private static final long END_OF_9999 = 253_402_300_799_999L;

  private static final Pattern SERIAL = Pattern.compile("4\\d{4}(?:[.,]\\d+)?");
  private static final int SERIAL_OF_1970 = 25_569;

  private final ZoneId zone;
  private boolean zoned;
  private int lastOffsetMillis;
  private long previous = NONE;
  private long cachedMinute = Long.MIN_VALUE;
  private long cachedOffset;
  private long cachedRepeat;
  private int cachedDate = -1;
  private long cachedDay;

  public Dates(ZoneId zone) {
    this.zone = zone;
  }

  /** Seconds, milliseconds, microseconds or nanoseconds, told by size. Less is not a date. */
  public static long epoch(double value) {
    if (Double.isNaN(value) || value < 1e9) {
      return NONE;
    }
    double perMilli = value < 1e11 ? 1e-3 : value < 1e14 ? 1 : value < 1e17 ? 1e3 : 1e6;
    // Half a microsecond keeps a printed .253 from being read as .252999.
    return checked((long) (value / perMilli + 0.0005));
  }

  /** Reads {@code 2026-03-19 02:16:10}, also with T, slashes, a fraction or a zone. */
  public long read(Line line) {
    return read(line, null);
  }

  /** The same, where a stamp with no zone has this offset from UTC, if that is known. */
  public long read(Line line, @Nullable Integer offsetMillis) {
    int mark = line.peek(4);
    if ((mark != '-' && mark != '/') || line.peek(7) != mark) {
      return NONE;
    }
    int start = line.at();
    long day = day(digits(line, 0, 4), digits(line, 5, 2), digits(line, 8, 2));
    if (day == NONE) {
      return NONE;
    }
    line.moveTo(start + 10);
    long time = line.skip('T') || line.skip(" - ") || line.skip(' ') ? timeOfDay(line) : NONE;
    long millis = time == NONE ? NONE : withZone(day + time, line, offsetMillis);
    if (millis == NONE) {
      line.moveTo(start);
    }
    return millis;
  }

  /**
   * Reads a spreadsheet's date, such as 46100.5, which counts days since 1899-12-30 in local time.
   * Only the years 2022 to 2035 are taken, since other such numbers are more likely seconds.
   */
  public long serial(@Nullable String cell) {
    if (cell == null || !SERIAL.matcher(cell).matches()) {
      return NONE;
    }
    double days = Double.parseDouble(cell.replace(',', '.')) - SERIAL_OF_1970;
    int year = LocalDate.ofEpochDay((long) days).getYear();
    return year < 2022 || year > 2035 ? NONE : fromLocal(Math.round(days * DAY / 1000) * 1000);
  }

  /** Whether the last date read named its zone. */
  public boolean wasZoned() {
    return zoned;
  }

  /** The offset from UTC that the last date named, or null. */
  public @Nullable Integer lastOffsetMillis() {
    return zoned ? lastOffsetMillis : null;
  }

  /** A time of day on a date in UTC. */
  long utc(long year, long month, long dayOfMonth, long timeOfDay) {
    long day = day(year, month, dayOfMonth);
    return day == NONE ? NONE : day + timeOfDay;
  }

  /** A time of day on a date, in the log's zone. */
  public long local(long year, long month, long dayOfMonth, long timeOfDay) {
    long day = day(year, month, dayOfMonth);
    return day == NONE || timeOfDay == NONE ? NONE : fromLocal(day + timeOfDay);
  }

  /** Reads {@code 02:16:10}, with any fraction, as milliseconds since midnight. */
  public static long timeOfDay(Line line) {
    int hour = digits(line, 0, 2);
    int minute = digits(line, 3, 2);
    int second = digits(line, 6, 2);
    if ((hour | minute | second) < 0
        || line.peek(2) != ':'
        || line.peek(5) != ':'
        || hour > 23
        || minute > 59
        || second > 60) {
      return NONE;
    }
    long millis = ((hour * 60L + minute) * 60 + second) * 1000;
    int length = 8;
    if ((line.peek(8) == '.' || line.peek(8) == ',') && Bytes.isDigit(line.peek(9))) {
      int unit = 100;
      for (length = 9; Bytes.isDigit(line.peek(length)); length++, unit /= 10) {
        millis += (long) unit * (line.peek(length) - '0');
      }
    }
    line.moveTo(line.at() + length);
    return millis;
  }

  /** The time of the last line that had one. */
  long previous() {
    return previous;
  }

  void previous(long millis) {
    previous = millis;
  }

  LocalDate dateAt(long millis) {
    return LocalDate.ofInstant(Instant.ofEpochMilli(millis), zone);
  }

  /** The time if it is within the years 1970 to 9999, else {@link #NONE}. */
  public static long checked(long millis) {
    return millis >= 0 && millis <= END_OF_9999 ? millis : NONE;
  }

  private long withZone(long local, Line line, @Nullable Integer assumedOffset) {
    int sign = line.peek();
    zoned = true;
    lastOffsetMillis = 0;
    if (line.skip('Z')) {
      return checked(local);
    }
    int hours = sign == '+' || sign == '-' ? digits(line, 1, 2) : -1;
    if (hours < 0 || hours > 18) {
      zoned = false;
      return assumedOffset == null ? fromLocal(local) : checked(local - assumedOffset);
    }
    int minutesAt = line.peek(3) == ':' ? 4 : 3;
    int minutes = digits(line, minutesAt, 2);
    line.moveTo(line.at() + (minutes < 0 ? 3 : minutesAt + 2));
    long offset = (hours * 60L + Math.max(minutes, 0)) * MINUTE;
    lastOffsetMillis = (int) (sign == '+' ? offset : -offset);
    return checked(local - lastOffsetMillis);
  }

  private long fromLocal(long local) {
    if (local / MINUTE != cachedMinute) {
      cachedMinute = local / MINUTE;
      ZonedDateTime first =
          LocalDateTime.ofEpochSecond(cachedMinute * 60, 0, ZoneOffset.UTC).atZone(zone);
      long earlier = first.toEpochSecond() * 1000;
      long later = first.withLaterOffsetAtOverlap().toEpochSecond() * 1000;
      cachedOffset = cachedMinute * MINUTE - earlier;
      cachedRepeat = later - earlier;
    }
    // When clocks go back, an hour comes twice. This is its second turn if the first would lie
    // before the previous line. Lines of several processes may be a little out of order.
    long first = local - cachedOffset;
    return checked(first < previous - MINUTE ? first + cachedRepeat : first);
  }

  private long day(long year, long month, long dayOfMonth) {
    if (year < 1970
        || year > 9999
        || month < 1
        || month > 12
        || dayOfMonth < 1
        || dayOfMonth > 31) {
      return NONE;
    }
    int date = (int) (year * 10_000 + month * 100 + dayOfMonth);
    if (date != cachedDate) {
      if (dayOfMonth > Month.of((int) month).length(Year.isLeap(year))) {
        return NONE;
      }
      cachedDay = LocalDate.of((int) year, (int) month, (int) dayOfMonth).toEpochDay() * DAY;
      cachedDate = date;
    }
    return cachedDay;
  }

  private static int digits(Line line, int ahead, int count) {
    int value = 0;
    for (int i = ahead; i < ahead + count; i++) {
      int digit = line.peek(i);
      if (!Bytes.isDigit(digit)) {
        return -1;
      }
      value = value * 10 + digit - '0';
    }
    return value;
  }
}
