package tokentail.ingest.parse.text;

import static tokentail.ingest.parse.text.Dates.DAY;
import static tokentail.ingest.parse.text.Dates.NONE;

import java.time.LocalDate;
import java.time.ZoneId;

/** The time of the line being read: the best of the stamps that it carries, or an estimate. */
public final class LineTime {
  /** Where a stamp came from, least trusted first. */
  public enum Trust {
    UNKNOWN,
    /** It lacks the year or the whole date. */
    PARTIAL,
    /** It stands before the line, and names no zone. */
    LOCAL_WRAPPER,
    EPOCH_FIELD,
    LINE,
    TIMESTAMP_FIELD,
    /** A shipper's. A container runtime's stamp within the line is closer to the writer. */
    ENVELOPE,
    WRAPPER
  }

  private final Dates dates;
  private long modifiedAt;
  private LocalDate modifiedOn = LocalDate.EPOCH;
  private boolean catchingUp;
  private Trust trust = Trust.UNKNOWN;
  private long millis;

  public LineTime(ZoneId zone, long previous) {
    dates = new Dates(zone);
    dates.previous(previous);
  }

  public Dates dates() {
    return dates;
  }

  /** Sets what estimates go by. */
  public void reading(long modifiedAtMillis, boolean catchingUp) {
    modifiedAt = Math.max(0, Dates.checked(modifiedAtMillis));
    modifiedOn = dates.dateAt(modifiedAt);
    this.catchingUp = catchingUp;
  }

  /** Starts on a new line. */
  public void clear() {
    trust = Trust.UNKNOWN;
  }

  /** Takes a stamp unless the line has one as good, and says whether it was a stamp at all. */
  public boolean offer(Trust trust, long millis) {
    if (millis != NONE && trust.compareTo(this.trust) > 0) {
      this.trust = trust;
      this.millis = millis;
    }
    return millis != NONE;
  }

  /** Reads and offers a full date and time. */
  public boolean read(Trust trust, Line line) {
    return offer(trust, dates.read(line));
  }

  /** Offers a stamp with no year. A file's lines are not later than its modification. */
  public void offerWithoutYear(long month, long day, long timeOfDay) {
    // The slack is for a wrong time zone, which can also put New Year on the other side.
    boolean newYear = month == 1 && modifiedOn.getDayOfYear() >= 364;
    int year = modifiedOn.getYear() + (newYear ? 1 : 0);
    year -= !newYear && month > modifiedOn.getMonthValue() + 1 ? 1 : 0;
    for (int back = 0; back <= 4 && trust == Trust.UNKNOWN; back++) {
      long guess = dates.local(year - back, month, day, timeOfDay);
      offer(Trust.PARTIAL, guess > modifiedAt + 2 * DAY ? NONE : guess);
    }
  }

  /**
   * Offers a stamp with no date, such as 00:00:05. In a backlog, it is the first such time after
   * the line before. Otherwise it is the last before the file's modification. Each has an hour's
   * slack.
   */
  public void offerTimeOfDay(long timeOfDay) {
    boolean follows = catchingUp && dates.previous() != NONE;
    long latest = follows ? dates.previous() + DAY - DAY / 24 : modifiedAt + DAY / 24;
    LocalDate day = dates.dateAt(latest);
    for (int back = 0; back <= 1 && trust == Trust.UNKNOWN; back++, day = day.minusDays(1)) {
      long guess = dates.local(day.getYear(), day.getMonthValue(), day.getDayOfMonth(), timeOfDay);
      offer(Trust.PARTIAL, guess > latest ? NONE : guess);
    }
  }

  /** Keeps this line's stamp as the estimate for later lines that have none. */
  public void remember() {
    if (trust != Trust.UNKNOWN) {
      dates.previous(millis);
    }
  }

  /** Whether this line of a backlog has no stamp, and no line before it had one. */
  public boolean hasOnlyTheFilesTime() {
    return trust == Trust.UNKNOWN && catchingUp && dates.previous() == NONE;
  }

  /** Takes a later line's stamp as the estimate for the lines before it. */
  public void assumeBefore(long stamp) {
    dates.previous(stamp);
  }

  public long previous() {
    return dates.previous();
  }

  public Trust trust() {
    return trust;
  }

  public long millis() {
    if (trust != Trust.UNKNOWN) {
      return millis;
    }
    return catchingUp && dates.previous() != NONE ? dates.previous() : modifiedAt;
  }

  public boolean estimated() {
    return trust.compareTo(Trust.PARTIAL) <= 0;
  }
}
